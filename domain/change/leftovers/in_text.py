"""Conflict markers and the values of `.env` files, in the text that a change adds."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from posixpath import basename

from upheld.domain.canonical import escaped
from upheld.domain.change.model import Change, FileChange
from upheld.domain.files import FileRole, is_program, text_of
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.masking.secrets import SHORTEST_UNNAMED, Secret, in_env_file, is_env_file
from upheld.domain.wording import listed

_PLACES_NAMED = 5
_MARKER = re.compile(r"^(?:<{7}|>{7}) \S.*", re.MULTILINE)
_ENDS_OF_QUOTES = ('"""', "'''", "`")
_PRIVATE_ENV_FILE = r"\.env|.*\.local"  # others, such as `.env.test`, are often meant for git

Place = tuple[str, int]


def conflict_markers(change: Change) -> Iterator[Finding]:
    if places := [(file.path, line) for file in _texts(change) if (line := _new_marker(file))]:
        yield _found(FindingKind.CONFLICT_MARKERS, "Conflict markers are left in", places)


def env_values(
    change: Change, env_files: Iterable[bytes], was_committed: Callable[[str], bool]
) -> Iterator[Finding]:
    """A value that the project held before the change is no secret."""
    shared = {
        file.texts[1]
        for path, file in change.files.items()
        if is_env_file(basename(path)) and not re.fullmatch(_PRIVATE_ENV_FILE, basename(path))
    }
    private = (content for content in env_files if text_of(content) not in shared)
    secrets = {secret for content in private for secret in in_env_file(content)}
    places = []
    for file in _texts(change) if secrets else ():
        before, after = file.texts
        for value in sorted(each.value for each in secrets if _counts_in(file.path, each)):
            is_new = value in after and value not in before
            found = is_new and re.search(rf"(?<!\w){re.escape(value)}(?!\w)", after)
            if found and not was_committed(value):
                places.append((file.path, _line_of(found)))
    if places:
        opening = "A value from a `.env` file is now in"
        advice = "Take it out. If it is a secret and was pushed, replace it."
        yield _found(FindingKind.ENV_VALUE_TRACKED, opening, sorted(set(places)), advice)


def _counts_in(path: str, secret: Secret) -> bool:
    """A sample of the settings repeats the harmless ones."""
    is_sample = ".env" in basename(path) and not is_env_file(basename(path))
    return secret.is_certain or (len(secret.value) >= SHORTEST_UNNAMED and not is_sample)


def _texts(change: Change) -> Iterator[FileChange]:
    return (file for file in change.files.values() if file.after and b"\0" not in file.after)


def _new_marker(file: FileChange) -> int | None:
    """Tests and manuals may show a conflict on purpose, as a sample or in quotes."""
    if file.role is FileRole.TESTS and not is_program(file.path):
        return None
    before, after = file.texts
    old = set(_MARKER.findall(before))
    marker = next((each for each in _MARKER.finditer(after) if each[0] not in old), None)
    if marker is None:
        return None
    is_quoted = any(after.count(end, 0, marker.start()) % 2 for end in _ENDS_OF_QUOTES)
    may_quote = file.role in (FileRole.TESTS, FileRole.PROSE)
    return None if is_quoted and may_quote else _line_of(marker)


def _line_of(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


def _found(kind: FindingKind, opening: str, places: Sequence[Place], advice: str = "") -> Finding:
    path, line = places[0]
    where = listed([f"{each}:{number}" for each, number in places], _PLACES_NAMED)
    return Finding(
        kind=kind,
        file=escaped(path),
        line=line,
        reason=f"{opening} {where}.",
        advice=advice,
        names=tuple(dict.fromkeys(escaped(each) for each, _ in places)),
    )
