"""One account of each pin, however often and in whatever order it was sighted."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from upheld.domain.errors import InputError
from upheld.domain.handoff.fields import normal_id, normal_identity
from upheld.domain.handoff.sightings import Sighting
from upheld.domain.handoff.values import payload_value

_Fact = TypeVar("_Fact")


class Version(NamedTuple):
    """What one readable sighting says that the pin is."""

    creator: str | None
    path: str
    value: Any


class Account(NamedTuple):
    pin_id: str
    paths: frozenset[str]
    versions: tuple[Version, ...]  # none if unreadable, several if the sightings disagree
    confirmed: bool
    modified: bool
    revoked: bool
    height: int | None
    link: tuple[str, int] | None  # its writer, and its place in that writer's chain

    @property
    def version(self) -> Version | None:
        """The version that every sighting agrees on."""
        return self.versions[0] if len(self.versions) == 1 else None


def by_pin(sightings: Iterable[Sighting]) -> dict[str, list[Sighting]]:
    groups = defaultdict(list)
    for sighting in sightings:
        groups[normal_id(sighting.pin_id)].append(sighting)
    return dict(groups)


def account_of(pin_id: str, sightings: Sequence[Sighting]) -> Account:
    # A forged copy of a signed pin is unconfirmed, and must not put the real one in dispute.
    believed = [each for each in sightings if each.confirmed] or sightings
    links = {(each.writer, each.seq) for each in believed if each.writer and each.seq is not None}
    return Account(
        pin_id=pin_id,
        paths=frozenset(each.path for each in believed if each.path),
        versions=_versions(believed),
        confirmed=believed[0].confirmed,
        modified=any(each.modified for each in sightings),
        revoked=any(each.revoked for each in sightings),
        height=_undisputed({each.height for each in believed if each.height is not None}),
        link=_undisputed(links),
    )


def _versions(sightings: Iterable[Sighting]) -> tuple[Version, ...]:
    distinct = {}
    for sighting in sightings:
        if not sighting.readable:
            continue
        try:
            value = payload_value(sighting.payload)
        except InputError:
            continue
        version = Version(normal_identity(sighting.creator), sighting.path, value)
        # Compared as text, since Python takes `true` for 1, and NaN for unlike itself.
        distinct[json.dumps(version, sort_keys=True)] = version
    return tuple(distinct.values())


def _undisputed(facts: Collection[_Fact]) -> _Fact | None:
    return next(iter(facts)) if len(facts) == 1 else None
