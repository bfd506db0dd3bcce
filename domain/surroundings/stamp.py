"""The stamp of one run's surroundings, and how it differs from the present."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, Self

from attrs import asdict, frozen

from upheld.domain.canonical import escaped
from upheld.domain.surroundings.variables import Variables

_UNKNOWN = "?"  # the digest of what changed between a run's end and its stamp; it equals nothing
_FILE_CLOCK_LAG = 0.01  # seconds by which a file's times may be behind the clock


class PartKind(StrEnum):
    PROGRAM = "program"
    PACKAGES = "packages"
    IGNORED_CODE = "ignored code"
    IGNORED_DATA = "ignored data"
    ENV_FILE = "env file"
    BYTES = "bytes"  # of a file in the tree, before git's filters
    TOP_FOLDER = "top folder"  # it has no digest: only its time tells that a file went


@frozen
class Part:
    """One thing on disk. A path is from the root, if it lies in the work tree."""

    kind: PartKind
    name: str
    digest: str  # empty if there is nothing to compare
    changed_at: float = 0  # in seconds since 1970
    is_deep: bool = False  # it is a folder, and its digest does not cover what lies far down

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.name}"


@frozen
class Span:
    """When a run went on, in seconds since 1970."""

    began: float
    ended: float

    def holds(self, part: Part) -> bool:
        return self.began - _FILE_CLOCK_LAG <= part.changed_at <= self.ended


@frozen(kw_only=True)
class Stamp:
    ended: float
    search_path: str  # the PATH, by which its programs were found
    variables: Variables
    digests: Mapping[str, str]  # by the key of each part
    touched: Sequence[str] = ()  # inputs written meanwhile
    is_disturbed: bool = False  # some of those are not the check's own habit

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        return cls(**{**fields, "variables": Variables(**fields["variables"])})

    def names_of(self, kind: PartKind) -> list[str]:
        return [name for each, name in map(split_key, self.digests) if each is kind]

    def differing(self, now: Iterable[Part]) -> list[str]:
        """The keys of the parts that came, went or changed."""
        present = {part.key: part.digest for part in now if part.digest}
        return sorted({key for key, _ in present.items() ^ self.digests.items()})


def digests_at(ended: float, parts: Iterable[Part]) -> dict[str, str]:
    """An agent's run is stamped when its whole line has ended, and the line may go on to write."""
    digests = {part.key: _UNKNOWN if part.changed_at > ended else part.digest for part in parts}
    return {key: digest for key, digest in digests.items() if digest}


def split_key(key: str) -> tuple[PartKind, str]:
    kind, _, name = key.partition(":")
    return PartKind(kind), name


def in_words(keys: Iterable[str]) -> Iterator[str]:
    """They may be signed and synced, so they hold no path outside the work tree."""
    for kind, name in map(split_key, keys):
        if kind is PartKind.PROGRAM:
            yield f"the program `{escaped(name)}`"
        elif kind is PartKind.PACKAGES:
            yield "the installed packages"
        elif kind is PartKind.BYTES:
            yield f"the line ends or other filtered bytes of {escaped(name)}"
        elif kind is PartKind.TOP_FOLDER:
            yield "the ignored files"
        else:
            yield f"the ignored {escaped(name)}"
