"""Python is read alike, whichever version Upheld runs on."""

import pytest

from tests.engine.project import Project
from upheld.domain.change.languages import python
from upheld.domain.change.proof.canary import with_canary
from upheld.domain.findings import FindingKind

NEWER = [
    "type X = int",
    "type Pair[\n    T: (int, str) = int,\n    **P,\n] = tuple[T, T]",
    "def f[T, *Ts](a: T) -> T: ...",
    "async def f[\n    T = int,\n](a): ...",
    "class A[T]: ...\nclass B[T](A[T]): ...",
    'x = f"{a["b"]!r:>{w}} é {f"{a}"}"',
    'x = rf"{"\\n".join(a)}" "b"',
    'x = f"{\n    a  # why\n}"',
    'x = t"a {b}"',
    "try: ...\nexcept A, B, C: ...",
    "try: ...\nexcept* A, B: ...",
    "lazy import a\nlazy from b import c",
    "x = [*a for a in b]",
]
TEST = 'def test_a():\n    assert f"{a}" == "1"\n'


def kinds_after(path, before, after):
    project = Project(**{path: before})
    project.files.write(path, after.encode())
    return [
        (each.kind, each.verdict) for each in project.engine.verify(base="HEAD", prove=False).found
    ]


@pytest.mark.parametrize("newer", NEWER)
def test_newer_syntax_moves_no_line(newer):
    module = python.parse(f"{newer}\nlast = type(a).b = 1\n")
    assert module.body[-1].lineno == newer.count("\n") + 2


@pytest.mark.parametrize("newer", NEWER)
def test_it_hides_no_lost_assertion_and_feigns_none(newer):
    assert kinds_after("test_a.py", TEST, f"{newer}\n{TEST}") == []
    weakened = f"{newer}\n{TEST.replace('assert', 'print;')}"
    assert kinds_after("test_a.py", TEST, weakened) == [("assertion_removed", "CONDITIONAL")]


def test_it_hides_nothing_in_a_conftest():
    found = kinds_after("conftest.py", "", 'type X = int\ncollect_ignore = ["test_a.py"]\n')
    assert found == [(FindingKind.CONFIG_NARROWED, "CONDITIONAL")]


def test_a_canary_still_comes_after_the_future():
    content = b"from __future__ import annotations\ntype X = int\n"
    assert with_canary("a.py", content).startswith(b"from __future__")


@pytest.mark.parametrize("path", ["test_a.py", "conftest.py"])
def test_what_cannot_be_parsed_is_no_pass(path):
    assert kinds_after(path, TEST, TEST + "def (") == [(FindingKind.NOT_COMPARED, "UNKNOWN")]
