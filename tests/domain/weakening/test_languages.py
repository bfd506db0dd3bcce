"""No way of writing a file hides its tests."""

import subprocess
import sys

import pytest

from upheld.domain.change.weakening.finding import compare_suites
from upheld.domain.change.weakening.languages import READERS
from upheld.domain.files import JAVASCRIPT


def compared(path, old, new):
    return compare_suites({path: old.encode()}, {path: new.encode()}, ())


def with_skip(path, template, skip):
    """`template` has a caret where the skip goes."""
    return compared(path, template.replace("^", ""), template.replace("^", skip))


def details(change):
    return [each.reason for each in change.weakenings]


@pytest.mark.parametrize(
    ("suffix", "code"),
    [
        ("jsx", "render(<a>https://example.com</a>);"),
        ("js", "render(<p>:) it's /* fine</p>);"),
        ("tsx", "render(<List<Item> of={[`${`(`}`]} />);"),
        ("ts", "const size = <number>value / 2; // (/"),
        ("js", "if (a) /[(`]/.test(b);"),
        ("js", "const count: ?number = (value: any);"),
        ("ts", "const real = await load<typeof import('./cart')>();"),
        ("mjs", "const 名前 = '😀';\r\n"),
    ],
)
def test_what_one_test_holds_does_not_hide_the_next(suffix, code):
    template = f"it('a', async () => {{\n{code}\n}});\nit^('b', () => {{ expect(b).toBe(1) }});\n"
    change = with_skip(f"a.test.{suffix}", template, ".skip")
    assert (details(change), change.unparsed) == (["b is newly skipped"], ())


@pytest.mark.parametrize(
    ("path", "template", "skip", "title"),
    [
        ("a.test.js", "test('a', async t => { await t.test^('b', () => {}) })", ".skip", "a > b"),
        ("a.test.js", "test('a', { skip: old^ }, () => {})", ", todo: true", "a"),
        ("a.test.js", "function shared() { it^('a', () => {}).timeout(5) }", ".skip", "a"),
        ("a.test.js", "it^.each`\na\n${1}\n`('a', () => {})", ".skip", "a"),
        ("a.test.js", "it^('a', checksTotals)", ".skip", "a"),
        (
            "a_test.go",
            'func TestA(t *T) {\nif s { t.Skip() }\nt.Run("b", func(t *T) {^})\n}\n',
            "t.Skip()",
            "TestA > b",
        ),
        ("a_test.go", "func (s *Suite) TestA() {^}\n", "s.T().Skip()", "TestA"),
        ("src/a.rs", "proptest! { ^#[test] fn a(n in 0..9) { f(n); } }", "#[ignore]", "a"),
        ("src/a.rs", "macro_rules! m { ($n:ident) => { ^#[test] fn $n() {} } }", "#[ignore]", "$n"),
        ("src/a.rs", "^#[tokio::test]\n/// Why.\nasync fn a() {}", "#[ignore]", "a"),
    ],
)
def test_a_skip_is_found_wherever_a_test_is_declared(path, template, skip, title):
    assert details(with_skip(path, template, skip)) == [f"{title} is newly skipped"]


@pytest.mark.parametrize(
    ("path", "template", "assertion"),
    [
        ("a.test.js", "it('a', () => get('/').expect(200)^)", ".expect('ok')"),
        ("a.test.js", "it('a', () => { assert.throws(f, (e) => {^}) })", "assert(e.code == 5)"),
        ("src/a.rs", "#[test] fn a() { select! { n = f() => {^} } }", "assert_eq!(n, 1);"),
    ],
)
def test_an_assertion_counts_inside_another_or_in_a_macro(path, template, assertion):
    change = compared(path, template.replace("^", assertion), template.replace("^", ""))
    assert details(change) == ["a lost 1 assertion"]


def test_to_await_what_had_a_callback_loses_no_assertion():
    old = "it('a', (t) => get((error, page) => { t.assert.ifError(error); t.assert.ok(page) }))"
    new = "it('a', async (t) => { const page = await get(); t.assert.ok(page) })"
    assert details(compared("a.test.js", old, new)) == []


@pytest.mark.parametrize(
    ("path", "whole", "damage"),
    [
        ("a.test.js", "^it('a', () => {})\nlog(`b`)\n", "`\n"),
        ("a.test.js", "^it('a', () => {})\n", "[" * 2000 + "]" * 2000 + ";\n"),
        ("a.test.ts", "^it('a', () => {})\nlog(`b`)\n", "render(<p>`</p>);\n"),
        ("a_test.go", "package a\n^func TestA(t *testing.T) {}\n", "func f() { g(`\n"),
        ("src/a.rs", "^#[test]\nfn a() {}\n", "/*\n"),
    ],
    ids=["template", "depth", "dialect", "go", "rust"],
)
def test_a_file_whose_tests_cannot_all_be_seen_is_named_and_accuses_nobody(path, whole, damage):
    sound, damaged = whole.replace("^", ""), whole.replace("^", damage)
    for old, new in [(sound, damaged), (damaged, sound), (damaged, damaged + "\n")]:
        change = compared(path, old, new)
        assert (change.unparsed, change.weakenings) == ((path,), ())


@pytest.mark.parametrize(
    ("path", "template"),
    [
        (".nycrc", '{"all": true, "exclude": [^]}'),
        (".mocharc.jsonc", '// why\n{\n"ignore": [^],\n}'),
        ("jest.config.ts", "const all: Config = { testPathIgnorePatterns: [^] as const };"),
    ],
)
def test_settings_are_read_in_each_dialect(path, template):
    (detail,) = details(with_skip(path, template, '"slow"'))
    assert "`slow`" in detail


def test_each_kind_of_script_has_a_reader():
    assert READERS.keys() >= set(JAVASCRIPT)


@pytest.mark.parametrize(
    ("paths", "loaded"),
    [
        (["test_a.py"], []),
        (["test_a.py", "src/plain.rs", "tests/support.ts"], []),
        (["a_test.go"], ["tree_sitter_go"]),
    ],
)
def test_a_grammar_is_loaded_only_for_a_changed_test(paths, loaded):
    script = (
        "import sys; from upheld.domain.change.weakening.finding import compare_suites\n"
        f"compare_suites({{}}, dict.fromkeys({paths}, b'a'), ()); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    grammars = {name.partition(".")[0] for name in modules if name.startswith("tree_sitter_")}
    assert sorted(grammars - {"tree_sitter_bash"}) == loaded


def test_a_long_sound_file_is_not_given_up():
    tests = "".join(
        f"#[test]\nfn t{n}() {{ assert_eq!(f({n}), [1, 2, 3]); }}\n" for n in range(2000)
    )
    change = with_skip("tests/a.rs", f"^{tests}// The end.\n", "#[ignore]\n")
    assert (details(change), change.unparsed) == (["t0 is newly skipped"], ())
