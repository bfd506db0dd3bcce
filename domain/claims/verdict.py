"""The verdict on a claim, and the pin that puts it on an agent's record."""

from collections.abc import Iterable
from typing import Any, Self

from attrs import evolve, frozen

from upheld.domain.canonical import escaped
from upheld.domain.claims.model import Claim, ClaimKind
from upheld.domain.masking.masker import Masker
from upheld.domain.verdicts import Verdict

CLAIM = "/upheld/claim"
NOTHING_ON_RECORD = "Nothing on record shows it."
_MAX_TEXT = 500


@frozen(kw_only=True)
class ClaimVerdict:
    kind: ClaimKind
    text: str
    verdict: Verdict
    reason: str
    evidence: tuple[str, ...] = ()  # the pins of the runs that decided
    checks: tuple[str, ...] = ()  # those that refute it, or whose result it still lacks
    is_unshown: bool = False  # it tells of a fix, and runs showed that no test needs the change
    lacks_change: bool = False  # it tells of the speaker's own work, and no file was changed

    def conditional(self, reservation: str) -> Self:
        return evolve(self, verdict=Verdict.CONDITIONAL, reason=f"{self.reason} {reservation}")

    def to_payload(self, masker: Masker) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "text": masker.mask(escaped(self.text))[:_MAX_TEXT],
            "verdict": self.verdict,
            "reason": masker.mask(escaped(self.reason)),
            "evidence": list(self.evidence),
        }


def verdict_on(
    claim: Claim,
    verdict: Verdict,
    reason: str,
    *,
    evidence: Iterable[str | None] = (),
    checks: Iterable[str] = (),
) -> ClaimVerdict:
    return ClaimVerdict(
        kind=claim.kind,
        text=claim.text,
        verdict=verdict,
        reason=reason,
        evidence=tuple(pin for pin in evidence if pin),
        checks=tuple(checks),
    )
