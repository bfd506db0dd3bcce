import re

import pytest

from upheld.domain.change.trace.outline import (
    can_be_watched,
    is_only_types,
    statements_of,
    with_probes,
)


def outline(text, path="a.ts"):
    return statements_of(path, text.encode())


def probes(text, path="a.js"):
    """The probed text, with `P` for each probe and without what is put around the file."""
    probed = with_probes(path, text.encode()).decode()
    probed = re.sub(r"/\* eslint.*?\*/|\n/\* istanbul(?s:.*)", "", probed)
    return re.sub(r'typeof \w+==="function"&&\w+\(\d+,\d+\)', "P", probed)


@pytest.mark.parametrize(
    "text",
    [
        "'use strict'; import a from 'a'; export { a }; export * from 'b'",
        "type A = 1; export interface B { f(): void }; const enum C { D }; let e: A",
        "function f() {}; export const g = () => {}; exports.h = function () {}; class K {}",
        "declare const a = 1; declare module 'b' { const c = 1 }; namespace N { type A = 1 }",
    ],
)
def test_what_only_declares_is_no_statement(text):
    assert outline(text) == []


def test_statements_on_one_line_are_told_apart():
    found = outline("for (let i = 0; i < 1; i++) if (i) a(); else b(x => x)\nc()")
    assert [each.spot for each in found] == [*((1, order) for order in range(5)), (2, 0)]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("function total() { run() }", "total"),
        ("export const total = async () => run()", "total"),
        ("export default function () { run() }", "default"),
        ("exports.total = function () { run() }", "total"),
        ("module.exports = { total() { run() } }", "total"),
        ("Cart.prototype.add = function () { run() }", "Cart.add"),
        ("class Cart { add() { run() } }", "Cart.add"),
        ("class Cart { add = () => run() }", "Cart.add"),
        ("const cart = { add: () => run() }", "cart.add"),
        ("const Cart = memo(() => run())", "Cart"),
        ("app.get('/x', guard, (request) => { run() })", "app.get('/x')"),
        ("function total() { items.map(() => run()) }", "total"),
        ("function total() { const add = () => run() }", "add"),
    ],
)
@pytest.mark.parametrize("path", ["a.js", "a.ts"])
def test_a_function_is_named_as_a_person_knows_it(text, name, path):
    assert outline(text, path)[-1].function.name == name


def test_a_statements_words_are_its_own_without_layout():
    def words(text):
        return outline(text)[0].words

    assert words("if (a) b('x')") == words("if (a) { // why\n  c();\n}") != words("if (z) b('x')")
    assert words("on(() => { a() }, 1)") == words("on(() => b(), 1)") != words("on(() => b(), 2)")
    assert words("z = (a * b) + c") == words("z = a * b + c") != words("z = a * (b + c)")
    assert words("z = a.b") != words("z = a.b()")


def test_a_changed_default_changes_the_signature_and_a_changed_type_does_not():
    def signature(parameters):
        return outline(f"function f({parameters}) {{ run() }}")[0].function.signature

    assert signature("a: A = 1") == signature("a: B = 1") != signature("a: A = 2")


@pytest.mark.parametrize(
    ("text", "probed"),
    [
        ("'use strict'\na()", "'use strict';P;\na()"),
        ("#!/bin/node\na()", "#!/bin/node\nP;a()"),
        ("a() // why\n/** @type {B} */\nlet b = 1", "P;a();P; // why\n/** @type {B} */\nlet b = 1"),
        ("if (a) b() // why\nelse if (c) d", "P;if (a) {P;b()} // why\nelse {P;if (c) {P;d}}"),
        ("out: for (;;) continue out", "P;out: for (;;) {P;continue out}"),
        ("if (a) f = x => y => 1\nb", "P;if (a) {P;f = x => (P,y => (P,1))};P;\nb"),
        ("switch (a) { case 1: b; default: c }", "P;switch (a) { case 1:;P; b; default:;P; c }"),
        ("const A = () => <a>é{b(() => 1)}</a>", "const A = () => (P,<a>é{b(() => (P,1))}</a>)"),
    ],
)
def test_a_probe_changes_neither_meaning_nor_line(text, probed):
    assert probes(text) == probed


def test_a_file_keeps_its_mark_its_line_ends_and_its_encoding():
    content = b"\xef\xbb\xbfa('\xe9\xe9')\r\nb()\r\n"
    probed = with_probes("a.js", content)
    assert probed.startswith(b"\xef\xbb\xbf/*")
    assert re.search(rb"\(1,0\);a\('\xe9\xe9'\);typeof .*\(2,0\);\r\nb\(\)\r\n", probed)


def test_what_cannot_be_parsed_gets_no_probes():
    assert outline("if (a {") is None
    assert with_probes("a.ts", b"if (a {") is None


def test_a_file_of_declarations_is_not_watched():
    assert not can_be_watched("index.d.ts")


@pytest.mark.parametrize(
    ("text", "is_erased"),
    [
        ("import { A } from 'a'; export type B = A; interface C {}; export type { C }", True),
        ("declare global { var a: 1 } export {}", True),
        ("export type B = 1; export function f() {}", False),
        ("export * from 'a'", False),
        ("import 'a'", False),
    ],
)
def test_a_file_of_types_alone_is_not_there_to_be_loaded(text, is_erased):
    assert is_only_types("a.ts", text.encode()) is is_erased
