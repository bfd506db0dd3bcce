"""A change is divided into tests and source, even within one Rust file."""

import pytest

from tests.domain.change.edits import change_of
from upheld.domain.change.proof.split import SplitChange

SOURCE = "fn one() -> u8 { %s } // é\n"
TESTS = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { %s }\n}"


def split(old, new, path="src/a.rs"):
    return SplitChange("tree", change_of({path: old}, {path: new}))


def test_each_half_of_a_rust_file_is_undone_apart():
    change = split(SOURCE % 1 + TESTS % 1, SOURCE % 2 + TESTS % 2)
    assert change.without_source.rewritten == {"src/a.rs": f"{SOURCE % 1}{TESTS % 2}\n".encode()}
    assert change.without_tests.rewritten == {"src/a.rs": f"{SOURCE % 2}{TESTS % 1}\n".encode()}


def test_an_edit_to_the_tests_alone_is_none_to_the_source():
    change = split(SOURCE % 1 + TESTS % 1, SOURCE % 1 + TESTS % 2)
    assert (change.source, change.tests) == ([], ["src/a.rs"])


@pytest.mark.parametrize("new", ["#[cfg(test)]\nuse a::b;", (TESTS % 1)[:-1], b"cfg(test)\xff"])
def test_other_rust_is_left_whole(new):
    change = split("", new)
    assert (change.source, change.tests) == (["src/a.rs"], [])


def test_no_test_could_tell_that_a_file_of_declarations_is_loaded():
    assert split(None, "export const a: number", "a.d.ts").inert == {"a.d.ts"}
