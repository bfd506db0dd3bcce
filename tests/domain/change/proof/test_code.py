"""Source code that an experiment makes up."""

import pytest

from upheld.domain.change.proof.code import blanked_returns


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
