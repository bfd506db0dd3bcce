"""Changed files that no check reads, of which a pass says nothing."""

from collections.abc import Collection, Iterable, Sequence
from posixpath import commonpath, dirname

from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Check
from upheld.domain.files import is_only_prose


def uncovered(checks: Sequence[Check], paths: Iterable[str]) -> list[str]:
    """Prose is never among them, but a program in the manual's folder is."""
    return [
        path
        for path in sorted(paths)
        if not any(depends_on_any(check, [path]) for check in checks) and not is_only_prose(path)
    ]


def as_folders(paths: Collection[str]) -> list[str]:
    """For a short line: several files in one top folder are told as the folder that holds them."""
    by_top: dict[str, list[str]] = {}
    for path in paths:
        by_top.setdefault(path.partition("/")[0], []).append(path)
    return [
        files[0] if len(files) == 1 else f"{commonpath([dirname(each) for each in files])}/"
        for files in by_top.values()
    ]
