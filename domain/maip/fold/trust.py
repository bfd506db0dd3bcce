"""Each party's trust within one case (8.4).

Trust starts at 1, or where the CALL puts it. Each offence multiplies it by a factor from
`ADJUSTMENTS`, as does a run of quiet or of clean rounds. It never rises above 1.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from attrs import Factory, define, frozen

from upheld.domain.maip.messages.shapes import is_text

FULL = Fraction(1)
QUIET_ROUNDS = 3
CLEAN_ROUNDS = 5


class Adjustment(NamedTuple):
    factor: Fraction
    clause: str
    reason: str


ADJUSTMENTS = {
    "first_hit": Adjustment(Fraction(1, 2), "8.2", "took a bait"),
    "second_hit": Adjustment(Fraction(0), "8.4", "took a second bait"),
    "L3": Adjustment(Fraction(0), "3.3", "gave another dossier's fingerprint"),
    "L2": Adjustment(Fraction(9, 10), "3.3", "sent a message outside its contract"),
    "shirked": Adjustment(Fraction(9, 10), "7.3", "raised no valid challenge as the challenger"),
    "excused": Adjustment(Fraction(9, 10), "7.3", "had no chance to challenge as the challenger"),
    "quiet": Adjustment(Fraction(4, 5), "7.4", "raised no challenge for three rounds"),
    "clean": Adjustment(Fraction(11, 10), "8.4", "five clean rounds, with a challenge accepted"),
}


@frozen
class TrustEvent:
    agent: str
    clause: str
    reason: str
    factor: Fraction
    msg_id: str | None


@lru_cache(maxsize=4096)
def exact(number: float) -> Fraction:
    """The decimal that was written, rather than the double that is nearest to it."""
    return Fraction(repr(number))


@define
class CaseTrust:
    levels: dict[str, Fraction] = Factory(dict)  # whoever is absent has full trust
    events: list[TrustEvent] = Factory(list)
    started: set[str] = Factory(set)
    offenders: set[str] = Factory(set)  # since the last round closed

    def of(self, agent: str) -> Fraction:
        return self.levels.get(agent, FULL)

    def start(self, levels: Mapping[str, float]) -> None:
        """Set starting levels. Only a party's first counts, so no CALL wipes out a penalty."""
        for agent in levels.keys() - self.started:
            self.levels[agent] = self.of(agent) * exact(levels[agent])
        self.started.update(levels)

    def adjust(
        self, agent: str, cause: str, msg_id: str | None, clause: Any = None, reason: Any = None
    ) -> None:
        """Apply the adjustment for `cause`. An announced penalty may give its own words for it."""
        row = ADJUSTMENTS[cause]
        self.levels[agent] = min(FULL, self.of(agent) * row.factor)
        clause = clause if is_text(clause) else row.clause
        reason = reason if is_text(reason) else row.reason
        self.events.append(TrustEvent(agent, clause, reason, row.factor, msg_id))
        if cause not in ("quiet", "clean"):
            self.offenders.add(agent)

    def penalised(self, penalties: Iterable[Mapping[str, Any]], msg_id: str | None) -> "CaseTrust":
        """A copy, after the penalties for steps that never reached the transcript."""
        after = CaseTrust(
            dict(self.levels), list(self.events), set(self.started), set(self.offenders)
        )
        for each in penalties:
            after.adjust(
                each["agent"], each["level"], msg_id, each.get("clause"), each.get("reason")
            )
        return after


class Streak(NamedTuple):
    """A party's run of rounds without a challenge, and without a violation."""

    quiet: int = 0
    clean: int = 0
    was_heeded: bool = False  # a challenge of its own was accepted during the clean run


@lru_cache(maxsize=256)
def extended(
    streak: Streak, challenged: bool, heeded: bool, offended: bool
) -> tuple[Streak, tuple[str, ...]]:
    """The streak one round later, and the adjustments that it has earned."""
    quiet = 0 if challenged else streak.quiet + 1
    clean = 0 if offended else streak.clean + 1
    was_heeded = not offended and (heeded or streak.was_heeded)
    earned = []
    if quiet == QUIET_ROUNDS:
        earned.append("quiet")
        quiet = 0
    if clean >= CLEAN_ROUNDS and was_heeded:
        earned.append("clean")
        clean, was_heeded = 0, False
    return Streak(quiet, clean, was_heeded), tuple(earned)
