"""Which contract a person has accepted for a work tree."""

from collections.abc import Iterable
from typing import Any

from upheld.domain.canonical import escaped
from upheld.domain.contracts.model import Contract
from upheld.domain.ledger.pins import Pin
from upheld.domain.trees import Checkout

ACCEPTANCE = "/upheld/acceptance"


def acceptance(contract: Contract, checkout: Checkout) -> dict[str, Any]:
    """The payload. It holds a digest and not the text, whose commands may carry secrets."""
    return {
        "contract": contract.digest,
        "checks": [check.name for check in contract.checks],
        "repository": checkout.repository,
        "worktree": escaped(checkout.worktree),
    }


def accepted_digest(newest_first: Iterable[Pin], own_key: str, checkout: Checkout) -> str | None:
    """The user's last choice in this work tree or, failing that, in any other of this clone.

    Nobody else's acceptance counts, and an altered pin does not revive the ones before it.
    """
    elsewhere = None
    for pin in newest_first:
        if not pin.is_intact():
            break
        if pin.key == own_key and pin.payload["repository"] == checkout.repository:
            if pin.payload["worktree"] == escaped(checkout.worktree):
                return str(pin.payload["contract"])
            elsewhere = elsewhere or pin.payload["contract"]
    return elsewhere
