import pytest

from upheld.domain.evidence.places import file_of_failure

PATHS = {"a_test.go", "e2e/a_test.go", "e2e/b_test.go", "web/test/a.js", "test/a.js", "x/c", "y/c"}


@pytest.mark.parametrize(
    ("place", "test", "cwd", "file"),
    [
        ("a_test.go:3", "example.com/shop/e2e.TestA", ".", "e2e/a_test.go"),
        ("a_test.go:3", "example.com/shop.TestA", ".", "a_test.go"),
        ("b_test.go:3", "TestB", ".", "e2e/b_test.go"),
        ("test/a.js:3", "adds", "web", "web/test/a.js"),
        ("/ci/shop/web/test/a.js:3", "adds", "web", "web/test/a.js"),
        ("file:///ci/shop/test/a.js:3", "adds", ".", "test/a.js"),
        ("/usr/lib/other.js:3", "adds", ".", None),
        ("c:3", "adds", ".", None),
        ("test/a.js", "adds", ".", None),
    ],
)
def test_a_failure_is_put_on_a_file_that_is_there(place, test, cwd, file):
    assert file_of_failure(place, test, cwd, PATHS) == file
