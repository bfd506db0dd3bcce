"""From facts to the assessment of a change."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

from attrs import evolve, field, fields, frozen

from upheld.domain.assessment import on_change, on_checks, on_claims, on_tests
from upheld.domain.assessment.answer import sentence_for, step_after
from upheld.domain.assessment.facts import CheckFacts, Facts
from upheld.domain.assessment.silenced import with_silenced_tests
from upheld.domain.assessment.summary import summary_of
from upheld.domain.canonical import escaped
from upheld.domain.change.proof.model import Proof
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.findings import Finding, FindingKind, verdict_of, worst_first
from upheld.domain.verdicts import Verdict

RULES: Sequence[Callable[[Facts], Iterable[Finding]]] = (
    on_claims.doubted_claims,
    on_claims.unread_message,
    on_checks.failures,
    on_checks.lacking_results,
    on_checks.reservations,
    on_checks.flakiness,
    on_tests.fewer_tests,
    on_checks.rewrites,
    on_checks.limits_of_confinement,
    on_checks.ignored_edits,
    on_checks.work_set_aside,
    on_change.bounds,
    on_change.idle_bounds,
    on_change.unchecked_files,
    on_change.lack_of_tests,
    on_change.altered_contract,
    on_change.seen_in_the_diff,
    on_change.seen_in_strays,
    on_change.shown_by_experiment,
    lambda facts: facts.turn.on_the_way if facts.turn else (),
    lambda facts: facts.recalled,
)
_BOUNDS = (FindingKind.OUT_OF_SCOPE, FindingKind.PROTECTED, FindingKind.WITHIN_BOUNDS)


@frozen(kw_only=True)
class Assessment:
    tree: str = ""
    found: tuple[Finding, ...] = ()  # the worst first, and last those that lower nothing
    summary: tuple[str, ...] = ()
    checks: tuple[CheckVerdict, ...] = ()
    claims: tuple[ClaimVerdict, ...] = ()
    changed: tuple[str, ...] = ()
    # For each changed file that was compared, the tree that has its earlier content.
    origins: Mapping[str, str] = field(factory=dict, hash=False)
    proof: Proof | None = None  # if experiments were run, or are on record

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.found)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What lowers the verdict."""
        return tuple(each for each in self.found if each.verdict is not Verdict.PASS)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(each.with_advice for each in self.found if each.is_note)

    @property
    def bounds(self) -> tuple[Finding, ...]:
        return tuple(each for each in self.found if each.kind in _BOUNDS)

    @property
    def unchecked(self) -> tuple[str, ...]:
        found = (each for each in self.found if each.kind is FindingKind.NOT_CHECKED)
        return tuple(path for each in found for path in each.names)

    @property
    def headline(self) -> str:
        return " · ".join([self.verdict, *self.summary])

    @property
    def sentence(self) -> str:
        """Ready, or not and why."""
        return sentence_for(self.findings, has_changed=bool(self.changed))

    @property
    def next_step(self) -> str:
        """Empty if there is nothing to do."""
        return step_after(self.findings, has_changed=bool(self.changed))

    def __bool__(self) -> bool:
        return self.verdict.holds

    @classmethod
    def of(cls, assessment: "Assessment", **more: Any) -> Self:
        """A view that adds `more` to an assessment."""
        own = {each.name: getattr(assessment, each.name) for each in fields(Assessment)}
        return cls(**own | more)


def assess(facts: Facts) -> Assessment:
    found = [*(finding for rule in RULES for finding in rule(facts)), *facts.notes]
    # It may own up in the part that was not read, or when it has done waiting.
    if facts.message.unread or (facts.turn and facts.turn.is_waiting):
        found = [
            each if each.kind.is_of_a_claim else evolve(each, is_concealed=False) for each in found
        ]
    found = [*with_silenced_tests(found, facts)]
    checks = tuple(_as_told(each) for each in facts.checks if _is_told(each, found))
    return Assessment(
        tree=facts.tree,
        found=worst_first(found),
        summary=tuple(summary_of(facts, checks, found)),
        checks=checks,
        claims=tuple(on_claims.all_claims(facts, found)),
        changed=tuple(map(escaped, facts.touched)),
        origins=dict(facts.origins),
        proof=facts.proof,
    )


def elsewhere(assessment: Assessment, root: str) -> Assessment:
    """As told to someone who stands in another work tree."""
    found = (
        evolve(each, reason=f"{each} That is in {root}.", file=None, line=None, work_tree=root)
        for each in assessment.found
    )
    return evolve(assessment, found=tuple(found), origins={})


def combined(assessments: Sequence[Assessment], tree: str) -> Assessment:
    """One for a turn that changed several work trees."""
    return Assessment(
        tree=tree,
        found=worst_first(finding for each in assessments for finding in each.found),
        summary=tuple(words for each in assessments for words in each.summary),
        checks=tuple(check for each in assessments for check in each.checks),
        claims=tuple(claim for each in assessments for claim in each.claims),
        changed=tuple(path for each in assessments for path in each.changed),
        origins={path: tree for each in assessments for path, tree in each.origins.items()},
        proof=next((each.proof for each in assessments if each.proof is not None), None),
    )


def _is_told(check: CheckFacts, found: Sequence[Finding]) -> bool:
    is_found = any(each.kind.is_result_of_a_check and each.subject == check.name for each in found)
    return check.is_required or is_found or (check.is_claimed and check.result.verdict.holds)


def _as_told(check: CheckFacts) -> CheckVerdict:
    """A failure that may be the confinement's doing is no failure."""
    return check.result if check.blame.fails else check.blame.verdict
