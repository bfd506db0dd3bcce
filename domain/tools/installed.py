"""Dependencies that a manifest asks for and that are not the ones installed.

Installed packages are ignored by git, so no fingerprint sees that a check ran on the old ones.
"""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from semantic_version import NpmSpec, Version

from upheld.domain.documents import parse_toml
from upheld.domain.tools.project import Project

MANIFESTS = ("package.json", "pyproject.toml", "requirements.txt")
_MOST_DEPENDENCIES = 1000


def mismatches(project: Project, folder: str) -> list[str]:
    """A phrase for each. Nothing is said where no environment is in sight to compare with."""
    return [*_of_node(project, folder), *_of_python(project, folder)]


def _of_node(project: Project, folder: str) -> Iterator[str]:
    manifest = _object(project.text(f"{folder}/package.json"))
    tables = (manifest.get(key) for key in ("dependencies", "devDependencies"))
    wanted = [pair for table in tables if isinstance(table, dict) for pair in table.items()]
    stores = [f"{each}/node_modules" for each in _upwards(folder)] if wanted else []
    if not (stores := [store for store in stores if project.names(store)]):
        return
    for name, versions in wanted[:_MOST_DEPENDENCIES]:
        found = (_object(project.text(f"{store}/{name}/package.json")) for store in stores)
        version = next((str(each.get("version")) for each in found if each), None)
        with suppress(ValueError, AttributeError, TypeError):  # a tag, a path or an address
            allowed = NpmSpec(versions)
            if version is None or Version(version) not in allowed:
                yield _phrase("package.json", name, versions, version)


def _of_python(project: Project, folder: str) -> Iterator[str]:
    installed = _distributions(project, folder)
    if not installed:
        return
    for manifest, line in [*_requirements(project, folder)][:_MOST_DEPENDENCIES]:
        with suppress(InvalidRequirement):
            wanted = Requirement(line)
            version = installed.get(_normal(wanted.name))
            # A marker is about an interpreter that we have not run.
            if not wanted.marker and (
                version is None or not wanted.specifier.contains(version, prereleases=True)
            ):
                yield _phrase(manifest, wanted.name, str(wanted.specifier), version)


def _requirements(project: Project, folder: str) -> Iterator[tuple[str, str]]:
    with suppress(ValueError, RecursionError, KeyError, TypeError):
        listed = parse_toml(project.text(f"{folder}/pyproject.toml") or "")["project"]
        yield from (("pyproject.toml", str(line)) for line in listed["dependencies"])
    for line in (project.text(f"{folder}/requirements.txt") or "").splitlines():
        yield "requirements.txt", re.split(r"\s+(?:#|\\|--)", line)[0].strip()


def _distributions(project: Project, folder: str) -> dict[str, str]:
    """The version of each package in the nearest virtualenv."""
    for lib in (f"{each}/{name}/lib" for each in _upwards(folder) for name in (".venv", "venv")):
        for python in project.names(lib):
            names = project.names(f"{lib}/{python}/site-packages")
            found = (re.fullmatch(r"([^-]+)-([^-]+)\.dist-info", name) for name in names)
            return {_normal(each[1]): each[2] for each in found if each}
    return {}


def _phrase(manifest: str, name: str, wanted: str, version: str | None) -> str:
    asked = f"{name} {wanted}".strip()
    return f"{manifest} asks for {asked}, and {version or 'none'} is installed"


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _upwards(folder: str) -> Iterator[str]:
    while folder not in ("", "."):
        yield folder
        folder = posixpath.dirname(folder)
    yield "."


def _object(text: str | None) -> Mapping[str, Any]:
    with suppress(ValueError, RecursionError):
        value = json.loads(text or "")
        return value if isinstance(value, dict) else {}
    return {}
