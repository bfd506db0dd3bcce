"""How a Python project starts its tools."""

import re
from collections.abc import Mapping

from attrs import field, frozen

from upheld.domain.contracts.discovery.project import Folder

_VIRTUALENVS = (".venv", "venv")
_STANDALONE = ("ruff", "pyright")  # often installed outside any Python environment


@frozen
class Launcher:
    folder: Folder
    manager: str | None = None  # such as "uv"
    virtualenv: str | None = None
    writes: tuple[str, ...] = ()
    env: Mapping[str, str] = field(factory=dict)

    @property
    def python(self) -> str:
        if self.manager:
            return f"{self.manager} run python"
        # Many systems have no `python`, and every activated environment has a `python3`.
        return f"{self.virtualenv}/bin/python" if self.virtualenv else "python3"

    def start(self, tool: str) -> str:
        if not self.manager:
            on_path = tool in _STANDALONE and not self.virtualenv
            return tool if on_path else f"{self.python} -m {tool}"
        options = self._uv_options(tool) if self.manager == "uv" else ""
        # Only `python -m` lets tests import a project that is not installed as a package.
        unpackaged = self.folder.toml("pyproject.toml", "build-system") is None
        program = f"python -m {tool}" if tool == "pytest" and unpackaged else tool
        return f"{self.manager} run {options}{program}"

    def lacks(self, tool: str) -> bool:
        """Whether the project's virtualenv is there to see, and `tool` is not in it."""
        return (
            self.virtualenv is not None
            and "pyvenv.cfg" in self.folder.names(self.virtualenv)
            and tool not in self.folder.names(f"{self.virtualenv}/bin")
        )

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


def launcher_of(folder: Folder) -> Launcher:
    """A lock file decides; then a virtualenv; then a manager's settings; else the system."""
    for manager in ("uv", "poetry", "pdm"):
        if folder.has(f"{manager}.lock"):
            return Launcher(folder, manager)
    for virtualenv in _VIRTUALENVS:
        if "python" in folder.names(f"{virtualenv}/bin"):
            return Launcher(folder, virtualenv=virtualenv)
    if folder.toml("pyproject.toml", "tool", "uv") is not None:
        return Launcher(folder, "uv", writes=("/uv.lock",))
    if folder.toml("pyproject.toml", "tool", "poetry") is not None:
        return Launcher(folder, "poetry")
    # Without this, tests would import no copy of the project, or an installed one that is stale.
    in_src = any(path.endswith(".py") for path in folder.walk("src"))
    return Launcher(folder, env={"PYTHONPATH": "src"} if in_src else {})


def _requires(requirements: object, tool: str) -> bool:
    return isinstance(requirements, list) and any(
        re.match(rf"(?i){tool}\b", str(requirement)) for requirement in requirements
    )
