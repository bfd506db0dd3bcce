"""REV's opinions on proposed amendments, and their record in the ledger (10.5)."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from upheld.domain.ledger.pins import Pin
from upheld.domain.maip.pins import OPINION
from upheld.domain.verdicts import Verdict
from upheld.engine.context import Context

if TYPE_CHECKING:
    from upheld.domain.maip.pre_review import Amendment


class Opinions:
    def __init__(self, context: Context) -> None:
        self._context = context

    def form(
        self, proposal: Amendment, reviewer: str, answers: Mapping[str, Verdict]
    ) -> dict[str, Any]:
        """Needs no repository and no key."""
        # Imported here, since other commands need no referee.
        from upheld.domain.maip.pre_review import opinion_on

        return opinion_on(proposal, reviewer, answers, self._context.clock.now())

    def record(self, opinion: Mapping[str, Any]) -> Pin:
        return self._context.record(OPINION, opinion)
