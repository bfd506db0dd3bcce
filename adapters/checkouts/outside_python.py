"""A Python environment that lies outside the project, and so is not copied.

An editable install there leads to the user's own files. The same folders of the copy are put
before them on PYTHONPATH. A check that installs would point that environment at the copy for good.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from upheld.adapters.checkouts.relocation import Relocation
from upheld.adapters.confinement.trial import enclosed
from upheld.adapters.confinement.walls import around_work_tree
from upheld.adapters.process import ProcessGroup
from upheld.domain.errors import CheckoutError
from upheld.domain.evidence.commands import Command
from upheld.domain.files import PYTHON_MANIFESTS

# These find their environment by the project's path, and would make a new one for the copy.
_MANAGERS = {
    "poetry": ("poetry.lock", ("env", "info", "--path")),
    "pipenv": ("Pipfile.lock", ("--venv",)),
}
_SITE_FOLDERS = "import site; print(*site.getsitepackages(), site.getusersitepackages(), sep='\\n')"
_EDITABLE_FILES = ("*.pth", "*.egg-link", "_*editable_*.py")
_INSTALLS = (
    r"\b(?:pip3?|poetry|pipenv|pdm|flit|uv) +(?:-\S+ +)*(?:install|sync)\b|setup\.py +develop"
)
_SECONDS_TO_ANSWER = 30


class OutsidePython:
    """What one command would use, if it were run in the work tree with this `environment`."""

    def __init__(self, root: str, command: Command, environment: Mapping[str, str]) -> None:
        self._root = Path(root)
        self._folder = self._root / command.cwd
        self._line = command.line
        self._confinement = command.confinement
        self._environment = environment
        self._managed = self._managed_environment()
        every_site = dict.fromkeys(self._site_folders())
        sites = [site for site in every_site if self._is_outside(site)]
        self._has_none_inside = len(sites) == len(every_site)
        self._is_used = bool(sites)
        files = (file for site in sites for name in _EDITABLE_FILES for file in site.glob(name))
        contents = {file: file.read_bytes() for file in files if file.is_file()}
        self._editable = {
            file: content for file, content in contents.items() if os.fsencode(root) in content
        }

    def variables(self, relocation: Relocation) -> dict[str, str]:
        would_install_outside = self._editable or (self._is_used and self._has_none_inside)
        if would_install_outside and re.search(_INSTALLS, self._line):
            raise CheckoutError(
                "The check installs packages, and its Python environment lies outside the "
                "project. Take the install out of its `run`, or keep the environment in `.venv`."
            )
        could_write_there = self._is_used and not self._confinement
        variables = {"PYTHONDONTWRITEBYTECODE": "1"} if could_write_there else {}
        if self._managed and self._is_outside(self._managed):
            variables["VIRTUAL_ENV"] = str(self._managed)
        if folders := list(self._imported_folders()):
            paths = filter(None, [self._environment.get("PYTHONPATH"), *folders])
            variables["PYTHONPATH"] = relocation.of_text(os.pathsep.join(paths))
        return variables

    def restore(self) -> None:
        """An install inside a script cannot be seen beforehand."""
        altered = [
            file
            for file, content in self._editable.items()
            if not file.is_file() or file.read_bytes() != content
        ]
        for file in altered:
            file.write_bytes(self._editable[file])
        if altered:
            raise CheckoutError(
                f"The check reinstalled the project in {altered[0].parent}. Upheld has pointed "
                "that back at your files. Take the install out of the check, or keep the "
                "environment in `.venv`."
            )

    def _imported_folders(self) -> Iterator[str]:
        """A `.pth` file lists folders to import from. A finder maps each package to its folder."""
        for file, content in self._editable.items():
            text = os.fsdecode(content)
            if file.suffix == ".py":
                packages = re.findall(r"""['"](\w+)['"][:,] ['"](/[^'"]+)['"]""", text)
                paths = [os.path.dirname(path) for _, path in packages]
            else:
                paths = [line for line in text.splitlines() if line.startswith("/")]
            yield from (path for path in paths if Path(path).is_relative_to(self._root))

    def _site_folders(self) -> Iterator[Path]:
        variables = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT")
        on_path = self._environment.get("PATH", "").split(os.pathsep)
        prefixes = [
            *filter(None, (self._managed, *map(self._environment.get, variables))),
            *re.findall(r"""([^\s'"=]+)/bin/[\w.-]+""", self._line),
            *(os.path.dirname(each) for each in on_path if os.path.isfile(f"{each}/../pyvenv.cfg")),
            ".venv",
        ]
        found = [
            site.resolve()
            for prefix in prefixes
            for site in (self._folder / os.path.expanduser(prefix)).glob("lib/*/site-packages")
        ]
        yield from found
        if not found and any((self._folder / name).exists() for name in PYTHON_MANIFESTS):
            yield from map(Path, self._ask("python3", "-I", "-c", _SITE_FOLDERS))

    def _managed_environment(self) -> Path | None:
        """A lock file gives away a manager that the line calls through `make` or a script."""
        for name, (lock_file, question) in _MANAGERS.items():
            if launcher := re.search(rf"([^\s'\"]*\b{name}) +run\b", self._line):
                return next(map(Path, self._ask(launcher[1], *question)), None)
            if (self._folder / lock_file).exists() and "VIRTUAL_ENV" not in self._environment:
                return next(map(Path, self._ask(name, *question)), None)
        return None

    def _ask(self, *argv: str) -> list[str]:
        """The paths that a program prints in the work tree. None if it is not there.

        The program may be the project's own, so it is confined as the command will be.
        """
        output, command = bytearray(), ([*argv], {**self._environment})
        with suppress(OSError), ExitStack() as stack:
            if self._confinement:
                reading = self._confinement._replace(writes_project=False)
                walls = around_work_tree(reading, str(self._root), None)
                command = stack.enter_context(enclosed(["/usr/bin/env", *argv], command[1], walls))
            with ProcessGroup(
                *command, str(self._folder), output.extend, lambda _: None
            ) as process:
                process.wait(_SECONDS_TO_ANSWER)
        return [line for line in os.fsdecode(bytes(output)).splitlines() if line.startswith("/")]

    def _is_outside(self, folder: Path) -> bool:
        return not folder.resolve().is_relative_to(self._root)
