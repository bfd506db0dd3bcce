"""Whether an edit to source can matter, and the parts of a file that are undone apart."""

import pytest

from upheld.domain.change.proof.code import (
    blanked_returns,
    does_nothing,
    inline_tests,
    is_same_code,
)

EXAMPLE = b"package a\nfunc Example() {\n\tshow()\n\t// Output:\n\t// 1\n}\n"
RUST_SOURCE = b"fn one() -> u8 { 1 }\n"
RUST_TESTS = b"#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {}\n}"


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", b"def f(): return 1", b'def f():\n    """One."""\n    return (1)  # why\n'),
        ("a.ts", b"let a = f(1);", b"// why\nlet a = f( /* one */ 1 );\n"),
        ("a.go", b"package a\nvar b = 1\n", b"package a\n\n// b is one.\nvar b = 1\n"),
        ("a.rs", RUST_SOURCE, b"// why\n" + RUST_SOURCE),
    ],
)
def test_comments_and_layout_do_not_matter(path, old, new):
    assert is_same_code(path, old, new)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", b"if a:\n  b()\n  c()", b"if a:\n  b()\nc()"),
        ("a.py", b"def (", b"def ( "),
        ("a.js", b"f('a b')", b"f('a  b')"),
        ("a.js", b"f(`a b`)", b"f(`a  b`)"),
        ("a.js", b"function f() { return a }", b"function f() { return\na }"),
        ("a.ts", b"f(1)", b"// @ts-expect-error\nf(1)"),
        ("a.go", b"package a\n", b"//go:build linux\npackage a\n"),
        ("a_test.go", EXAMPLE, EXAMPLE.replace(b"1", b"2")),
        ("a.yaml", b"a: 1", b"a: 1 # why"),
    ],
)
def test_all_else_may_matter(path, old, new):
    assert not is_same_code(path, old, new)


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        ("a/__init__.py", b'"""A package."""\n', True),
        ("a.d.ts", b"export const a: number", True),
        ("a.ts", b"import { B } from './b'\nexport interface A { b: B }\ntype C = A", True),
        ("a.ts", b"export type { A } from './a'", True),
        ("a.ts", b"export enum A { B }", False),
        ("a.ts", b"export * from './b'", False),
        ("a.py", b"A = 1", False),
    ],
)
def test_a_file_of_types_or_comments_does_nothing(path, content, expected):
    assert does_nothing(path, content) is expected


def test_the_tests_in_a_rust_file_are_parted_from_its_source():
    assert inline_tests("a.rs", RUST_SOURCE + RUST_TESTS) == (RUST_SOURCE, RUST_TESTS + b"\n")


@pytest.mark.parametrize("content", [b"#[cfg(test)]\nuse a::b;", RUST_TESTS[:-1], b"cfg(test)\xff"])
def test_other_rust_is_left_whole(content):
    assert inline_tests("a.rs", content) == (content, b"")


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        ("a.py", "def f(é): return é, 2", ["def f(é): return None"]),
        ("a.py", "def f(): return[1]", ["def f(): return None"]),
        ("a.py", "def f(): return None", []),
        ("a.py", "def f():\n  return 1", []),
        ("a.js", "function f() { return(1) }", ["function f() { return undefined }"]),
        ("a.ts", "const f = () => 1", ["const f = () => undefined as never"]),
        ("a.ts", "function f() { return undefined }", []),
        ("a.go", "package a; func f() int { return 1 }", []),
    ],
)
def test_each_value_returned_on_a_line_is_blanked(path, content, expected):
    blanked = blanked_returns(path, content.encode(), range(1, 2))
    assert [each.decode() for _, each in blanked] == expected
