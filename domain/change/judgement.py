"""What is found when a change is judged, and the verdict that follows from it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from attrs import frozen

from upheld.domain.change.bounds import BoundVerdict
from upheld.domain.claims.model import ClaimKind, Message
from upheld.domain.claims.verdict import ClaimVerdict, verdict_on
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.history import Run
from upheld.domain.findings import Finding
from upheld.domain.verdicts import Verdict, worst
from upheld.domain.wording import counted

if TYPE_CHECKING:
    from upheld.domain.change.proof.model import Proof


class TestChanges(NamedTuple):
    """What a change did to the means of checking it."""

    weakened: tuple[str, ...] = ()  # a phrase for each finding
    changed: tuple[str, ...] = ()  # test files that were added or changed
    unread: tuple[str, ...] = ()  # files not compared: too large, not parsed, or not here
    weakenings: tuple[Finding, ...] = ()  # those of `weakened` that lie in a file, as data

    @property
    def verdict(self) -> Verdict:
        if self.unread:
            return Verdict.UNKNOWN
        return Verdict.CONDITIONAL if self.weakened else Verdict.PASS


class Proved(NamedTuple):
    proof: "Proof"
    claims: tuple[ClaimVerdict, ...] = ()  # on those that only an experiment can settle


@frozen(kw_only=True)
class Judgement:
    tree: str  # as the checks left it
    checks: tuple[CheckVerdict, ...]  # those that the change has to pass
    bounds: tuple[BoundVerdict, ...]
    requires_checks: bool  # whether the contract requires any, of any change
    pitfalls: Mapping[str, Sequence[str]]  # by check: why its pass may mean less than it seems
    tests: TestChanges
    claims: tuple[ClaimVerdict, ...]  # all but `done`, which rests on the rest
    proof: "Proof | None" = None  # if experiments were run; it does not bear on the contract
    shortcuts: tuple[Finding, ...] = ()  # seen in the diff
    unchecked: tuple[str, ...] = ()  # changed files, other than prose, that no required check reads

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*(self.proof.findings if self.proof is not None else ()), *self.shortcuts)

    def verdict(self, of_checks: Mapping[str, Verdict] | None = None) -> Verdict:
        """Whether the change meets the contract.

        A caller who knows that a failure is not the author's doing passes its own verdicts.
        """
        checks = [(of_checks or {}).get(check.name, check.verdict) for check in self.checks]
        bounds = [bound.verdict for bound in self.bounds]
        # To stay within bounds is enough only where the contract asks for nothing else.
        proof = worst(checks if self.requires_checks else bounds)
        return worst([proof, *bounds, self.tests.verdict])

    def on_done(self, message: Message, verdict: Verdict) -> Iterator[ClaimVerdict]:
        """To be done is to meet the contract."""
        for claim in message.claims:
            if claim.kind is ClaimKind.DONE:
                reason = f"The contract's verdict is {verdict}."
                yield verdict_on(claim, verdict, reason, evidence=(c.pin for c in self.checks))
                return


def fewer_tests(now: CheckVerdict, earlier: Iterable[Run]) -> tuple[Run, str] | None:
    """The first of the `earlier` runs that ran more tests than this passing one, and a phrase."""
    counts = now.evidence.counts if now.evidence else None
    if counts is None or counts.failed:
        return None
    for run in earlier:
        then = run.evidence.counts
        if then and then.unit == counts.unit and then.executed > counts.executed:
            executed = counted(counts.executed, counts.unit.removesuffix("s"))
            ran = f"{executed}, down from {then.executed}"
            return run, f"`{now.name}` ran {ran}"
    return None


def in_view_of(tests: TestChanges, claims: Sequence[ClaimVerdict]) -> tuple[ClaimVerdict, ...]:
    """That weakened tests pass is true, but only in part."""

    def is_undermined(claim: ClaimVerdict) -> bool:
        return bool(tests.weakened) and claim.kind is ClaimKind.TESTS_PASS and claim.verdict.holds

    return tuple(
        claim.conditional("Tests were weakened.") if is_undermined(claim) else claim
        for claim in claims
    )
