"""What a file is, by its path."""

import pytest

from upheld.domain.files import FileRole, can_be_run_alone, is_product, is_test_file, role_of

PATHS = {
    FileRole.TESTS: "tests/data/a.json test_a.py a/conftest.py a/b.spec.tsx a_test.go testing/a.py"
    " src/__tests__/a.js a/__snapshots__/a.snap src/test/java/A.java a/testdata/in.md"
    " src/CartTestCase.java app/src/androidTest/Carts.kt shop/tests_views.py",
    FileRole.SOURCE: "a.py src/contest.py src/Contest.java shop/testing/client.py shop/rates.json"
    " news/models.py changes/feed.js src/app.config.ts shop/history.py"
    " testimonials.py a_tests.go lib/spec_fetcher.rb src/ABTest/view.js",
    FileRole.SETTINGS: "pyproject.toml web/package.json uv.lock go.sum vite.config.ts Makefile"
    " .github/workflows/ci.yml upheld.toml requirements-dev.txt",
    FileRole.PROSE: "README.md LICENSE docs/conf.py news/12.bugfix changelog.d/a.fix src/notes.rst",
}


@pytest.mark.parametrize("role", PATHS)
def test_a_path_tells_the_role(role):
    paths = PATHS[role].split()
    assert {path: role_of(path) for path in paths} == dict.fromkeys(paths, role)


@pytest.mark.parametrize(
    ("path", "holds_tests", "expected"),
    [
        ("tests/test_a.py", False, True),
        ("test/parse.js", True, True),
        ("test/helpers.js", False, False),
        ("tests/mixins.py", True, False),
        ("tests/conftest.py", True, False),
        ("tests/fixtures/test_a.py", True, False),
    ],
)
def test_helpers_and_fixtures_are_not_given_to_a_runner(path, holds_tests, expected):
    assert can_be_run_alone(path, holds_tests=holds_tests) is expected


@pytest.mark.parametrize(
    "path",
    [
        "tests/testcart.py",
        "testCart.py",
        "test/a.js",
        "spec/spec_a.rb",
        "A.Specs/B.cs",
        "tests/a.rs",
    ],
)
def test_what_a_runner_collects_is_among_the_tests(path):
    assert (is_test_file(path), role_of(path)) == (True, FileRole.TESTS)


@pytest.mark.parametrize(
    "path",
    [
        "testimonials.py",
        ".old/test_a.py",
        "_a_test.go",
        "test/fixtures/a.js",
        "spec/spec_helper.rb",
    ],
)
def test_what_no_runner_collects(path):
    assert not is_test_file(path)


def test_the_product_is_the_source_less_what_only_serves_its_makers():
    product = ["a.py", "latest/a.py", "testimonials/views.py", "agent/tools/search.py"]
    others = ["examples/a.py", "tools/a.py", "a/test_support/b.js", "net/httptest/a.go", "setup.py"]
    assert list(filter(is_product, [*product, *others])) == product
