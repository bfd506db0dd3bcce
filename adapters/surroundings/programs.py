"""Where a check's programs lead, and which packages a Python among them sees.

It goes by how they lie on disk. To ask them would run a project's code outside any confinement.
"""

import os
import re
from collections.abc import Collection, Iterator
from glob import escape
from shutil import which

from upheld.adapters.surroundings.folders import content_of, short_digest, status_of, within
from upheld.adapters.surroundings.packages import linked_projects, site_packages, virtualenv
from upheld.domain.surroundings.stamp import Part, PartKind

_SHEBANG = re.compile(rb"#! ?(?:\S*/env +(?:-\S+ +)*)?(\S+)")
_IMPORT_PATHS = ("PYTHONPATH", "NODE_PATH")


def program_parts(
    root: str, names: Collection[str], folder: str, search_path: str
) -> Iterator[Part]:
    def find(name: str) -> str | None:
        typed = os.path.normpath(os.path.join(root, folder, name)) if "/" in name else name
        return which(typed, path=search_path)

    for name in names:
        if (program := find(name)) is None:
            continue
        shebang = _SHEBANG.match(content_of(program, 256))
        interpreter = find(os.fsdecode(shebang[1])) if shebang else None
        files = [*filter(None, (program, interpreter))]
        packages = [part for file in files for part in _packages_of(root, file)]
        facts = [*(_identity(root, file) for file in files), *(part.name for part in packages)]
        yield Part(PartKind.PROGRAM, os.path.basename(name), short_digest(facts))
        yield from packages
    paths = (path for name in _IMPORT_PATHS for path in os.environ.get(name, "").split(os.pathsep))
    yield from linked_projects(root, paths)


def _identity(root: str, file: str) -> object:
    """In the work tree, the fingerprint or a list of packages vouches for its content."""
    real = os.path.realpath(file)
    status = status_of(real) if within(root, real) == real else None
    return within(root, real), status and (status.st_size, status.st_mtime)


def _packages_of(root: str, file: str) -> Iterator[Part]:
    folder = os.path.realpath(os.path.dirname(file))
    prefix = os.path.dirname(folder)
    if os.path.basename(folder) == "shims":  # a version manager picks one of these at each start
        for versions in ("versions/*", "installs/python/*"):
            yield from site_packages(root, f"{escape(prefix)}/{versions}", is_deep=False)
    elif os.path.isfile(f"{prefix}/pyvenv.cfg"):
        yield from virtualenv(root, prefix)
    elif os.path.basename(file).startswith("python"):
        prefix = os.path.dirname(os.path.dirname(os.path.realpath(file)))
        for each in (prefix, f"{prefix}/local", os.path.expanduser("~/.local")):
            yield from site_packages(root, escape(each), is_deep=False)
