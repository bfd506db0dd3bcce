"""Changed files that no check reads, of which a pass says nothing."""

from collections.abc import Collection, Iterable, Sequence
from posixpath import commonpath, dirname

from upheld.domain.change.proof.roles import Role, declares_dependencies, role_of
from upheld.domain.change.weakening.paths import JAVASCRIPT
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Check

_PROGRAMS = (".py", ".go", ".rs", ".sh", ".vue", ".svelte", *JAVASCRIPT)


def uncovered(checks: Sequence[Check], paths: Iterable[str]) -> list[str]:
    """Prose is never among them, but a program in the manual's folder is."""
    return [
        path
        for path in sorted(paths)
        if not any(depends_on_any(check, [path]) for check in checks)
        and (role_of(path) is not Role.PROSE or path.endswith(_PROGRAMS))
    ]


def is_code(path: str) -> bool:
    return role_of(path) in (Role.SOURCE, Role.TESTS) or declares_dependencies(path)


def as_folders(paths: Collection[str]) -> list[str]:
    """For a short line: several files in one top folder are told as the folder that holds them."""
    by_top: dict[str, list[str]] = {}
    for path in paths:
        by_top.setdefault(path.partition("/")[0], []).append(path)
    return [
        files[0] if len(files) == 1 else f"{commonpath([dirname(each) for each in files])}/"
        for files in by_top.values()
    ]
