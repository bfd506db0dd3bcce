"""The checks of a Python project."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from upheld.domain.contracts.discovery.project import Folder, Proposal
from upheld.domain.contracts.discovery.python_launchers import Launcher, launcher_of

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "manage.py")
_OWN_SETTINGS = {
    "pytest": ("pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py"),
    "ruff": ("ruff.toml", ".ruff.toml"),
    "flake8": (".flake8",),
    "mypy": ("mypy.ini", ".mypy.ini"),
    "pyright": ("pyrightconfig.json",),
}
_OFTEN_ONLY_FOR_EDITORS = ("flake8", "pyright")  # their settings alone do not show them in use
_TEST_FOLDERS = ("tests", "test")
_TEST_FILE = r"(.*/)?(test_[^/]*|[^/]*_test|tests?)\.py"
_NEEDS_PYTEST = r"(?m)^(import pytest|from pytest|(async )?def test|class Test\w*:)"
_TEST_FILES_READ = 20


def checks(folder: Folder) -> Iterator[Proposal]:
    launcher = launcher_of(folder)
    if line := _tests(folder, launcher):
        yield Proposal("tests", line, launcher.writes, launcher.env)

    def usable(tool: str) -> bool:
        in_use = tool not in _OFTEN_ONLY_FOR_EDITORS or _is_dependency(folder, tool)
        return _is_configured(folder, tool) and in_use and not launcher.lacks(tool)

    if usable("ruff"):
        no_fix = " --no-fix" if _sets(folder, "ruff", "fix") else ""
        yield Proposal("lint", f"{launcher.start('ruff')} check{no_fix} .", launcher.writes)
    elif usable("flake8"):
        # Unlike ruff, flake8 would walk into a virtualenv.
        yield Proposal("lint", f"{launcher.start('flake8')} {_sources(folder)}", launcher.writes)
    if usable("mypy"):
        targets = "" if _sets(folder, "mypy", "files|packages|modules") else f" {_sources(folder)}"
        yield Proposal("types", launcher.start("mypy") + targets, launcher.writes)
    elif usable("pyright"):
        yield Proposal("types", launcher.start("pyright"), launcher.writes)


def _tests(folder: Folder, launcher: Launcher) -> str | None:
    files = _test_files(folder)
    if not files and not _sets(folder, "pytest", "testpaths|python_files"):
        return None
    if _wants_pytest(folder, files):
        # pytest collects neither test.py nor tests.py unless it is told to.
        unseen = all(re.fullmatch(r"(\w+/)*tests?\.py", path) for path in files)
        named = files if unseen and not _sets(folder, "pytest", "python_files") else []
        return " ".join([launcher.start("pytest"), *named])
    if folder.has("manage.py"):
        return f"{launcher.python} manage.py test"
    return f"{launcher.python} -m unittest discover{_unittest_options(folder, files[0])}"


def _test_files(folder: Folder) -> list[str]:
    """The first few. Without a manifest, tests deep in the tree belong to something else."""
    if folder.has(*_MANIFESTS, "requirements.txt"):
        paths = chain(*map(folder.walk, _TEST_FOLDERS), folder.walk())
    else:
        paths = chain(*map(folder.walk, _TEST_FOLDERS), folder.names())
    named = (path for path in paths if re.fullmatch(_TEST_FILE, path) and path.isprintable())
    # A product may have a module of its own called test.py.
    tests = (
        path
        for path in named
        if "_" in posixpath.basename(path) or re.search(r"def test|TestCase", folder.text(path))
    )
    return list(dict.fromkeys(islice(tests, _TEST_FILES_READ)))


def _wants_pytest(folder: Folder, test_files: Sequence[str]) -> bool:
    tests = "\n".join(map(folder.text, test_files))
    return (
        _is_configured(folder, "pytest")
        or _is_dependency(folder, "pytest")
        or "pytest" in folder.text("tox.ini")
        or re.search(_NEEDS_PYTEST, tests) is not None
        or re.search(r"unittest|TestCase", tests) is None
    )


def _unittest_options(folder: Folder, test_file: str) -> str:
    """unittest descends only into packages, and looks only for test*.py."""
    start, name = posixpath.split(test_file)
    while start and "__init__.py" in folder.names(start):
        start = posixpath.dirname(start)
    where = f" -s {shlex.quote(start)}" if start else ""
    return where + ("" if name.startswith("test") else " -p '*_test.py'")


def _is_configured(folder: Folder, tool: str) -> bool:
    return (
        folder.has(*_OWN_SETTINGS[tool])
        or folder.toml("pyproject.toml", "tool", tool) is not None
        or any(_ini_section(folder.text(name), tool) for name in ("setup.cfg", "tox.ini"))
    )


def _is_dependency(folder: Folder, tool: str) -> bool:
    """Whether a line or a string in the project's manifests starts with the tool's name."""
    requirements = [name for name in folder.names() if re.fullmatch(r".*requirements.*\.txt", name)]
    mention = rf"""(?m)(^[ \t]*|["']|= *){tool}\b"""
    # Not tox.ini: tox installs into environments of its own.
    manifests = ("pyproject.toml", "setup.py", "setup.cfg", *requirements)
    return any(re.search(mention, folder.text(name)) for name in manifests)


def _sets(folder: Folder, tool: str, keys: str) -> bool:
    """Whether the tool's settings hold a key that matches the regular expression `keys`."""
    table = folder.toml("pyproject.toml", "tool", tool) or {}
    nested = folder.toml("pyproject.toml", "tool", tool, "ini_options") or {}
    texts = [
        *map(folder.text, _OWN_SETTINGS[tool]),
        *(_ini_section(folder.text(name), tool) for name in ("setup.cfg", "tox.ini")),
    ]
    return any(re.fullmatch(keys, key) for key in (*table, *nested)) or any(
        re.search(rf"(?m)^({keys})\s*=", text) for text in texts
    )


def _ini_section(text: str, tool: str) -> str:
    section = re.search(rf"(?m)^\[(tool:)?{tool}\].*(\n(?!\[).*)*", text)
    return section[0] if section else ""


def _sources(folder: Folder) -> str:
    """The product's code, as arguments. Tests and scripts are often held to looser rules."""
    if any(path.endswith(".py") for path in folder.walk("src")):
        return "src"
    packages = [
        each.path.rpartition("/")[2] for each in folder.subfolders() if each.has("__init__.py")
    ]
    product = [name for name in packages if name.isidentifier() and name not in _TEST_FOLDERS]
    return " ".join(product) or "."
