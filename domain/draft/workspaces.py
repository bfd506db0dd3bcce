"""The packages of a workspace of npm, pnpm, Yarn, Bun or uv, and what each depends on."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice

from attrs import evolve, frozen

from upheld.domain.draft.ci_files import read_yaml, texts_in
from upheld.domain.draft.text import literal_pattern
from upheld.domain.files import JAVASCRIPT
from upheld.domain.tools.project import Folder

MAX_PACKAGES = 200
_MOST_FILES_READ = 2000  # of one package
_PATH_UPWARDS = r"(?<![\w./])(?:\./)?\.\./[\w@./-]+"
_IMPORTED = r"""\b(?:from|import|require)[ (]+["']?((?:@[\w.-]+/)?[\w-]+)"""
_NODE_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


@frozen
class Package:
    ecosystem: str
    name: str
    folder: Folder
    depends_on: frozenset[str]  # names, of any package


def packages_of(root: Folder) -> list[Package]:
    declared = (root.json("package.json") or {}).get("workspaces")
    node = texts_in(declared.get("packages") if isinstance(declared, dict) else declared)
    node += texts_in(read_yaml(root, "pnpm-workspace.yaml").get("packages"))
    uv = root.toml("pyproject.toml", "tool", "uv", "workspace") or {}
    python = texts_in(uv.get("members")) + [f"!{each}" for each in texts_in(uv.get("exclude"))]
    packages = [
        *map(_node_package, _members(root, node, "package.json")),
        *map(_python_package, _members(root, python, "pyproject.toml")),
    ][:MAX_PACKAGES]
    return [
        evolve(each, depends_on=each.depends_on.union(_reached_by(each, packages)))
        for each in packages
    ]


def _reached_by(package: Package, packages: Sequence[Package]) -> Iterator[str]:
    """The packages that its code names. A workspace lets it load them without declaring them."""
    folder = package.folder
    sources = [*islice(filter(_may_name_packages, folder.walk()), _MOST_FILES_READ + 1)]
    if len(sources) > _MOST_FILES_READ:  # the rest may name any of them
        yield from (each.name for each in packages if each.ecosystem == package.ecosystem)
        return
    paths, names = set(), set()
    for source in sources:
        text, beside = folder.text(source), folder.at(posixpath.dirname(source))
        for path in re.findall(_PATH_UPWARDS, text):  # from the file, or from where tests start
            paths |= {f"{beside.path_of(path)}/", f"{folder.path_of(path)}/"}
        names.update(re.findall(_IMPORTED, text))
    names.update([*map(_normalised, names)])
    for each in packages:
        if each.name in names or any(path.startswith(f"{each.folder.path}/") for path in paths):
            yield each.name


def _may_name_packages(path: str) -> bool:
    return path.endswith((*JAVASCRIPT, ".py", ".vue", ".svelte", "package.json", "tsconfig.json"))


def with_dependencies(package: Package, packages: Sequence[Package]) -> list[Package]:
    reached = [package]
    for each in reached:  # grows as it goes
        reached += [p for p in packages if p.name in each.depends_on and p not in reached]
    return reached


def inputs_of(package: Package, packages: Sequence[Package], root: Folder) -> tuple[str, ...]:
    """Leaves out the packages that it does not use. What lies in no package may serve them all."""
    used = [each.folder.path for each in with_dependencies(package, packages)]
    paths = {each.folder.path for each in packages if each.ecosystem == package.ecosystem}
    left_out: dict[str, None] = {}
    for path in sorted(paths.difference(used)):
        parent = posixpath.dirname(path)
        is_shelf = parent and all(each.path in paths for each in root.at(parent).subfolders())
        left_out[f"{literal_pattern(parent)}/*" if is_shelf else literal_pattern(path)] = None
    if not left_out:
        return ()
    return (*(f"!{each}/**" for each in left_out), *(f"{literal_pattern(p)}/**" for p in used))


def _members(root: Folder, globs: Sequence[str], manifest: str) -> list[Folder]:
    excluded = [glob[1:].removeprefix("./") for glob in globs if glob.startswith("!")]
    found = {
        folder.path: folder
        for glob in globs
        if not glob.startswith("!")
        for folder in _matching(root, posixpath.normpath(glob).split("/")[:8])
        if folder.has(manifest) and not any(fnmatchcase(folder.path, each) for each in excluded)
    }
    return [found[path] for path in sorted(found) if path != "."]


def _matching(folder: Folder, parts: Sequence[str]) -> Iterator[Folder]:
    if not parts:
        yield folder
        return
    if parts[0] == "**":
        yield from _matching(folder, parts[1:])
    for child in folder.subfolders():
        if parts[0] == "**" and child.path.count("/") < 4:
            yield from _matching(child, parts)
        elif fnmatchcase(posixpath.basename(child.path), parts[0]):
            yield from _matching(child, parts[1:])


def _node_package(folder: Folder) -> Package:
    needs = {name for key in _NODE_DEPENDENCIES for name in folder.json("package.json", key) or {}}
    name = str((folder.json("package.json") or {}).get("name"))
    return Package("node", name, folder, frozenset(needs))


def _python_package(folder: Folder) -> Package:
    """A requirement may stand in any of several tables, so each string's first word counts."""
    words = re.findall(r"""["']([\w.-]+)""", folder.text("pyproject.toml"))
    name = str((folder.toml("pyproject.toml", "project") or {}).get("name"))
    return Package("python", _normalised(name), folder, frozenset(map(_normalised, words)))


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
