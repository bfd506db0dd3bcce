"""The keys that a user believes, and for what.

Trust comes from the user's own pins alone, never from a chain of others.
"""

from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from typing import Any

from attrs import frozen

from upheld.domain.errors import IdentityError
from upheld.domain.ledger.pins import Pin
from upheld.domain.trust.identities import Identity

TRUST = "/upheld/trust"


class Purpose(StrEnum):
    EVIDENCE = "evidence"  # its runs decide verdicts
    CLAIMS = "claims"  # its judgements of agents' claims enter their record
    RULINGS = "rulings"  # it is a human's, and has the last word on a review


# That a key is a human's must be said in so many words.
DEFAULT_PURPOSES = (Purpose.EVIDENCE, Purpose.CLAIMS)


@frozen
class Grant:
    """All that one key is trusted for. With no purposes, it has been revoked."""

    identity: Identity
    purposes: tuple[str, ...]

    def to_payload(self) -> dict[str, Any]:
        return {"key": self.identity.key, "name": self.identity.name, "for": list(self.purposes)}


@frozen
class Trust:
    grants: Mapping[str, Grant]  # by key

    def believed(self, purpose: Purpose | None = None) -> frozenset[str]:
        """The keys trusted for `purpose`, or for anything."""
        return frozenset(
            key
            for key, grant in self.grants.items()
            if (purpose in grant.purposes if purpose else grant.purposes)
        )

    def with_team(self, keys: Mapping[str, str]) -> "Trust":
        """Also the evidence of a base commit's keys, apart from any that the user has revoked."""
        grants = dict(self.grants)
        for name, key in keys.items():
            held = grants.get(key, Grant(Identity(name, key), (Purpose.EVIDENCE,)))
            purposes = {*held.purposes, Purpose.EVIDENCE} if held.purposes else set()
            grants[key] = Grant(held.identity, tuple(sorted(purposes)))
        return Trust(grants)

    def name_of(self, key: str) -> str | None:
        return self.grants[key].identity.name if key in self.grants else None

    def purposes_of(self, key: str) -> Collection[str]:
        return self.grants[key].purposes if key in self.grants else ()


def trust_of(user: Identity, newest_first: Iterable[Pin]) -> Trust:
    """The user's last word on each key. Their own is trusted until they say otherwise."""
    grants: dict[str, Grant] = {}
    for pin in newest_first:
        if not pin.is_intact():
            break  # it may have revoked any grant before it
        if pin.key == user.key:
            identity = Identity(pin.payload["name"], pin.payload["key"])
            grants.setdefault(identity.key, Grant(identity, tuple(pin.payload["for"])))
    return Trust({user.key: Grant(user, DEFAULT_PURPOSES)} | grants)


def locked_out(name: str, passphrase: str | None) -> IdentityError:
    """Why a protected key did not sign."""
    if passphrase is None:
        return IdentityError(f"{name!r} signs only with its passphrase. Act as another identity.")
    return IdentityError(f"That passphrase does not open the key of {name!r}. Try again.")
