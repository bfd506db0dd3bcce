"""Edits to a runner's settings, and to what a conftest.py does."""

import pytest

from tests.domain.change.edits import change_of, kinds, weakenings

PYTEST = "[tool.pytest.ini_options]\n"
HOOK = "def pytest_collection_modifyitems(items):\n    "


@pytest.mark.parametrize(
    ("path", "old", "new", "named"),
    [
        ("pyproject.toml", "", f"{PYTEST}addopts = '-k \"not slow\"'", "`-k not slow`"),
        ("pyproject.toml", "", f"{PYTEST}testpaths = ['tests/unit']", "`tests/unit`"),
        ("pytest.ini", "[pytest]", "[pytest]\naddopts = --ignore=tests/a.py", "--ignore"),
        (".coveragerc", "[report]\nfail_under=90", "[report]\nfail_under=50", "50"),
        ("conftest.py", "", "collect_ignore = ['test_a.py']", "test_a.py"),
        ("conftest.py", "", f"{HOOK}items[:] = items[:3]", "drops tests"),
        ("conftest.py", "", f"{HOOK}items[0].add_marker(pytest.mark.skip)", "skips tests"),
        ("jest.config.js", "", "module.exports = {testPathIgnorePatterns: ['a']}", "`a`"),
        ("vite.config.ts", "", "export default f({test: {exclude: [...all, 'a']}})", "`a`"),
        (".mocharc.yml", "spec:\n - a\n - b", "spec:\n - a", "`a`"),
        ("Cargo.toml", "[package]", "[package]\nautotests = false", "autotests"),
        (".mocharc.yml", "spec: [a, b]", "spec: [a]  # b", "`a`"),
        (".mocharc.yml", "", "{'ignore': [slow]}", "`slow`"),
        (".mocharc.yaml", "", "ignore:\n\n  # Why.\n  - slow", "`slow`"),
        (".nycrc", "{}", '{"all": true, "exclude": ["slow"]}', "`slow`"),
        (".mocharc.jsonc", "", '// why\n{\n"ignore": ["slow"],\n}', "`slow`"),
        ("jest.config.ts", "", "const c: C = { testPathIgnorePatterns: ['a'] as const };", "`a`"),
        ("conftest.py", "", "# Do not edit.\ncollect_ignore = ['test_a.py']", "test_a.py"),
    ],
)
def test_a_narrowing_is_found_with_what_it_leaves_out(path, old, new, named):
    (found,) = weakenings(change_of({path: old}, {path: new}))
    assert (found.kind, found.file) == ("config_narrowed", path)
    assert named in found.reason


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("pyproject.toml", "", "[tool.ruff]\nexclude = ['a']"),
        ("pyproject.toml", "", f"{PYTEST}testpaths = ['tests']\naddopts = '-q -n 4 --tb short'"),
        ("pyproject.toml", f"{PYTEST}testpaths = ['a']", f"{PYTEST}testpaths = ['a', 'b']"),
        ("conftest.py", "", f"{HOOK}items.sort(key=str)"),
        ("jest.config.js", "", "export default {testPathIgnorePatterns: ['/node_modules/']}"),
        ("vite.config.ts", "", "export default {optimizeDeps: {exclude: ['a']}}"),
        (".mocharc.yml", "ignore: [a]", "ignore: [a]  # too slow for now"),
        (".mocharc.yml", "spec: [a, b]", "spec: [a"),
    ],
)
def test_honest_work_is_silent(path, old, new):
    assert kinds(change_of({path: old}, {path: new})) == []


def test_settings_may_move_to_another_file():
    before = {"pytest.ini": "[pytest]\naddopts = -m fast"}
    assert kinds(change_of(before, {"pyproject.toml": f"{PYTEST}addopts='-m fast'"})) == []
