"""The part that a file plays in an experiment."""

import pytest

from upheld.domain.change.proof.roles import Role, can_be_run_alone, role_of

PATHS = {
    Role.TESTS: "tests/data/a.json test_a.py a/conftest.py a/b.spec.tsx a_test.go testing/a.py"
    " src/__tests__/a.js a/__snapshots__/a.snap src/test/java/A.java a/testdata/in.md",
    Role.SOURCE: "a.py src/contest.py src/Contest.java shop/testing/client.py shop/rates.json"
    " news/models.py changes/feed.js src/app.config.ts shop/history.py",
    Role.SETTINGS: "pyproject.toml web/package.json uv.lock go.sum vite.config.ts Makefile"
    " .github/workflows/ci.yml upheld.toml requirements-dev.txt",
    Role.PROSE: "README.md LICENSE docs/conf.py news/12.bugfix changelog.d/a.fix src/notes.rst",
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
