"""A change's tests are paired once, for every rule."""

from tests.domain.change.edits import change_of

TEST = "def test_total():\n    assert total([2, 3]) == 5\n"
RUST = "#[test]\nfn a() { assert_eq!(a(), 7); }\n"


def places(change):
    return [tuple(test and test.path for test in (p.before, p.after)) for p in change.tests]


def test_a_test_that_moves_is_one_pair_until_a_border_parts_it():
    change = change_of({"test_a.py": TEST}, {"test_b.py": TEST})
    assert places(change) == [("test_a.py", "test_b.py")]
    assert places(change.within("test_b.py".__eq__)) == [(None, "test_b.py")]


def test_one_that_moves_out_of_collection_is_gone():
    change = change_of({"tests/test_a.py": TEST}, {"tests/old.py": TEST})
    assert places(change) == [("tests/test_a.py", None), (None, "tests/old.py")]


def test_a_source_file_is_a_changed_test_file_only_if_its_tests_changed():
    before = {"src/a.rs": RUST, "src/b.rs": RUST, "a_test.go": ""}
    after = {
        "src/a.rs": RUST.replace("7", "8"),
        "src/b.rs": f"//\n{RUST}",
        "test_a.py": "",
        "a.py": "",
    }
    assert change_of(before, after).changed_test_files == ("src/a.rs", "test_a.py")


def test_generated_source_is_not_parsed_but_no_test_can_hide_so():
    generated = f"# @generated\n{TEST}"
    change = change_of({}, {"a.py": generated, "test_a.py": generated})
    assert [path for path, file in change.files.items() if file.parsed] == ["test_a.py"]
