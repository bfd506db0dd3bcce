"""Whether an edit to source can matter to a run."""

import pytest

from tests.domain.change.edits import file_change

EXAMPLE = b"package a\nfunc Example() {\n\tshow()\n\t// Output:\n\t// 1\n}\n"
RUST_SOURCE = b"fn one() -> u8 { 1 }\n"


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
    assert not file_change(path, old, new).alters_code


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", b"if a:\n  b()\n  c()", b"if a:\n  b()\nc()"),
        ("a.py", b"class A:\n  b = 1\n  c = 2", b"class A:\n  b = 1\nc = 2"),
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
    assert file_change(path, old, new).alters_code


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        ("a/__init__.py", b'"""A package."""\n', True),
        ("a.ts", b"import { B } from './b'\nexport interface A { b: B }\ntype C = A", True),
        ("a.ts", b"export type { A } from './a'", True),
        ("a.ts", b"export enum A { B }", False),
        ("a.ts", b"export * from './b'", False),
        ("a.py", b"A = 1", False),
    ],
)
def test_a_file_of_types_or_comments_does_nothing(path, content, expected):
    assert file_change(path, None, content).code[1].does_nothing is expected


def test_comments_and_strings_are_placed_by_characters():
    text = "let é = '😀'; // ü\nlet b = 'x';"
    prose = file_change("a.js", None, text).parsed[1].prose
    assert [text[a:b] for a, b in (*prose.strings, *prose.comments)] == ["'😀'", "'x'", "// ü"]
