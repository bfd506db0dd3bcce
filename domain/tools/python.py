"""Python's launchers, and what its tools have in common: where a project sets them up."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from itertools import chain, islice

from attrs import field, frozen

from upheld.domain.evidence.record import Kind
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.tool import Launcher, Options, Settings, Tool

SHARED_SETTINGS = r"pyproject\.toml|tox\.ini|setup\.cfg"

_VIRTUALENVS = (".venv", "venv")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "manage.py")
_TEST_FOLDERS = ("tests", "test")
_TEST_FILE = r"(.*/)?(test_[^/]*|[^/]*_test|tests?)\.py"
_TEST_FILES_READ = 20
_BARE_TOOL = (
    r"(?:python[\d.]* -m )?(?:coverage run -m )?"
    r"(pytest|mypy|pyright|ruff|flake8|black|pylint)(?!\S)"
)


@frozen
class PythonSetUp:
    """How a project starts its tools."""

    folder: Folder
    manager: str | None = None  # such as "uv"
    virtualenv: str | None = None
    writes: tuple[str, ...] = ()
    env: Mapping[str, str] = field(factory=dict)

    @property
    def is_own(self) -> bool:
        """Whether the project has one, or else uses the system's Python."""
        return bool(self.manager or self.virtualenv)

    def has(self, tool: str) -> bool:
        """Whether the tool is installed in it, or its manager would install it."""
        if self.virtualenv:
            return tool in self.folder.names(f"{self.virtualenv}/bin")
        return Setup(self.folder, tool, ()).is_dependency()

    @property
    def python(self) -> str:
        if self.manager:
            return f"{self.manager} run python"
        # Many systems have no `python`, and every activated environment has a `python3`.
        return f"{self.virtualenv}/bin/python" if self.virtualenv else "python3"

    def start(self, tool: str, *, standalone: bool = False, imports_project: bool = False) -> str:
        """The words that start a tool. A `standalone` one is often outside any environment."""
        if not self.manager:
            on_path = standalone and not self.virtualenv
            return tool if on_path else f"{self.python} -m {tool}"
        options = self._uv_options(tool) if self.manager == "uv" else ""
        # Only `python -m` lets tests import a project that is not installed as a package.
        unpackaged = self.folder.toml("pyproject.toml", "build-system") is None
        program = f"python -m {tool}" if imports_project and unpackaged else tool
        return f"{self.manager} run {options}{program}"

    def proposal(self, kind: Kind, run: str) -> Proposal:
        return Proposal("python", kind, run, self.writes, self.env if kind is Kind.TESTS else {})

    def adopted(self, line: str) -> str:
        """A line that counts on an activated environment, as one that starts this one."""
        if bare := re.match(_BARE_TOOL, line):
            is_linter = bare[1] in ("ruff", "pyright")
            start = self.start(bare[1], standalone=is_linter, imports_project=bare[1] == "pytest")
            if bare[1] == "flake8" and self.is_own:  # in CI there is no virtualenv for it to walk
                start += f" --extend-exclude={self.virtualenv or '.venv'}"
            return start + line[bare.end() :]
        return re.sub(r"^python[\d.]*(?= )", self.python, line)

    def _uv_options(self, tool: str) -> str:
        """uv installs the `dev` group unasked, but no other group and no extra."""
        groups = self.folder.toml("pyproject.toml", "dependency-groups") or {}
        extras = self.folder.toml("pyproject.toml", "project", "optional-dependencies") or {}
        if _requires(groups.get("dev"), tool):
            return ""
        for option, table in (("--group", groups), ("--extra", extras)):
            for name, requirements in table.items():
                if _requires(requirements, tool) and re.fullmatch(r"\w[\w.-]*", name):
                    return f"{option} {name} "
        return ""


def environment_of(folder: Folder) -> PythonSetUp:
    """A lock file decides; then a virtualenv; then a manager's settings; else the system."""
    for manager in ("uv", "poetry", "pdm"):
        if folder.has(f"{manager}.lock"):
            return PythonSetUp(folder, manager)
    if any(_is_uv_workspace(each) for each in folder.upwards()):
        return PythonSetUp(folder, "uv")
    for virtualenv in _VIRTUALENVS:
        if "python" in folder.names(f"{virtualenv}/bin"):
            return PythonSetUp(folder, virtualenv=virtualenv)
    if folder.toml("pyproject.toml", "tool", "uv") is not None:
        return PythonSetUp(folder, "uv", writes=("/uv.lock",))
    if folder.toml("pyproject.toml", "tool", "poetry") is not None:
        return PythonSetUp(folder, "poetry")
    # Without this, tests would import no copy of the project, or an installed one that is stale.
    in_src = any(path.endswith(".py") for path in folder.walk("src"))
    return PythonSetUp(folder, env={"PYTHONPATH": "src"} if in_src else {})


def _is_uv_workspace(folder: Folder) -> bool:
    settings = (
        folder.toml("pyproject.toml", "tool", "uv", "workspace") if folder.has("uv.lock") else None
    )
    return settings is not None


def _requires(requirements: object, tool: str) -> bool:
    return isinstance(requirements, list) and any(
        re.match(rf"(?i){tool}\b", str(requirement)) for requirement in requirements
    )


@frozen
class Setup:
    """What one folder says of one tool."""

    folder: Folder
    tool: str
    own_files: Sequence[str]  # besides its sections in the files that all tools share

    def is_configured(self) -> bool:
        in_pyproject = self.folder.toml("pyproject.toml", "tool", self.tool) is not None
        return self.folder.has(*self.own_files) or in_pyproject or any(self._ini_sections())

    def is_dependency(self) -> bool:
        """Whether a line or a string in the project's manifests starts with the tool's name."""
        names = self.folder.names()
        requirements = [name for name in names if re.fullmatch(r".*requirements.*\.txt", name)]
        mention = rf"""(?m)(^[ \t]*|["']|= *){self.tool}\b"""
        # Not tox.ini: tox installs into environments of its own.
        manifests = ("pyproject.toml", "setup.py", "setup.cfg", *requirements)
        return any(re.search(mention, self.folder.text(name)) for name in manifests)

    def sets(self, keys: str) -> bool:
        """Whether its settings hold a key that matches the regular expression `keys`."""
        table = self.folder.toml("pyproject.toml", "tool", self.tool) or {}
        nested = self.folder.toml("pyproject.toml", "tool", self.tool, "ini_options") or {}
        if any(re.fullmatch(keys, key) for key in (*table, *nested)):
            return True
        texts = [*map(self.folder.text, self.own_files), *self._ini_sections()]
        return any(re.search(rf"(?m)^({keys})\s*=", text) for text in texts)

    def _ini_sections(self) -> list[str]:
        section = rf"(?m)^\[(?:tool:)?{self.tool}\].*(?:\n(?!\[).*)*"
        texts = map(self.folder.text, ("setup.cfg", "tox.ini"))
        return [found for text in texts for found in re.findall(section, text)]


def find_test_files(folder: Folder) -> list[str]:
    """The first few. Without a manifest, tests deep in the tree belong to something else."""
    if folder.has(*_MANIFESTS, "requirements.txt"):
        paths = chain(*map(folder.walk, _TEST_FOLDERS), folder.walk())
    else:
        paths = chain(*map(folder.walk, _TEST_FOLDERS), folder.names())
    named = (
        path
        for path in paths
        if re.fullmatch(_TEST_FILE, path) and path.isprintable() and _is_own(folder, path)
    )
    # A product may have a module of its own called test.py.
    tests = (
        path
        for path in named
        if "_" in posixpath.basename(path) or re.search(r"def test|TestCase", folder.text(path))
    )
    return list(dict.fromkeys(islice(tests, _TEST_FILES_READ)))


def _is_own(folder: Folder, path: str) -> bool:
    """A subfolder with a manifest is another project, whose tests run from there."""
    parts = path.split("/")[:-1]
    between = ["/".join(parts[: n + 1]) for n in range(len(parts))]
    return parts[:1] in (["tests"], ["test"]) or not any(
        folder.at(each).has(*_MANIFESTS) for each in between
    )


def find_sources(folder: Folder) -> str:
    """The product's code, as arguments. Tests and scripts are often held to looser rules."""
    if any(path.endswith(".py") for path in folder.walk("src")):
        return "src"
    packages = [
        each.path.rpartition("/")[2] for each in folder.subfolders() if each.has("__init__.py")
    ]
    product = [name for name in packages if name.isidentifier() and name not in _TEST_FOLDERS]
    return " ".join(product) or "."


TOOLS = (
    Tool("python", launches=Launcher()),
    Tool(
        "uv run",
        launches=Launcher(is_certain=True, lock_file="uv.lock", makes_virtualenv=True),
        options=Options(
            cosmetic=r"-q|--quiet|--(?:frozen|locked|no-sync|offline|dev|all-extras|all-groups)"
            r"|--(?:group|extra)[= ][\w.-]+",
            valued="-w",
        ),
    ),
    *(
        Tool(f"{name} run", launches=Launcher(is_certain=True, lock_file=f"{name}.lock"))
        for name in ("poetry", "pdm")
    ),
    *(Tool(name, launches=Launcher()) for name in ("uvx", "pipenv run", "pipx run", "rye run")),
    Tool(
        "coverage run",
        launches=Launcher(),
        settings=Settings(
            files={SHARED_SETTINGS: r"(tool\.)?coverage\b", r"\.coveragerc": ""},
            floors="fail_under",
        ),
    ),
)
