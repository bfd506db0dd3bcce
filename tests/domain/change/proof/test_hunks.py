"""The ways in which a changed file is undone, one at a time."""

import pytest

from tests.domain.change.edits import file_change
from upheld.domain.change.proof.hunks import mutations_of

OLD = "a = 1\nb = 2\nc = 3\n"


def mutations(old, new, path="a.py"):
    found = mutations_of(file_change(path, old, new))
    return [(each.line, each.content.decode()) for each in found]


def test_each_hunk_is_undone_alone():
    assert mutations(OLD, "a = 7\nb = 2\n") == [(1, "a = 1\nb = 2\n"), (2, "a = 7\nb = 2\nc = 3\n")]


@pytest.mark.parametrize("added", ["# why\n", "import os\n\nfrom a import b\n"])
def test_comments_and_imports_are_not_tried(added):
    assert mutations(OLD, added + OLD) == []


@pytest.mark.parametrize("added", ["use = 1\n", "\n" * 200 + "d = 4\n"])
def test_code_that_only_starts_like_them_is_tried(added):
    assert mutations(OLD, added + OLD) == [(1, OLD)]


def test_a_new_function_has_its_return_blanked():
    new = OLD + "def f():\n    return 4\n"
    assert mutations(OLD, new) == [(5, new.replace("4", "None"))]


def test_hunks_that_are_well_formed_only_together_are_undone_together():
    assert mutations("f()\n", "if (a) {\nf()\n}\n", "a.js") == [(1, "f()\n")]


def test_a_hunk_in_rusts_own_tests_is_not_tried():
    old = "fn a() {}\n#[cfg(test)]\nmod tests {\n    fn b() { c(1) }\n}\n"
    assert mutations(old, old.replace("1", "2"), "a.rs") == []
