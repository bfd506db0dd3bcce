"""Findings about what was said, and the verdicts on claims that rest on all the rest."""

from collections.abc import Iterator, Sequence

from upheld.domain.assessment.blame import Cause, claims_on_excuses
from upheld.domain.assessment.facts import Facts
from upheld.domain.assessment.on_checks import failing_tests_of
from upheld.domain.claims.model import CHECK_KINDS, ClaimKind
from upheld.domain.claims.verdict import ClaimVerdict, verdict_on
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.verdicts import Verdict, worst
from upheld.domain.wording import quoted

_AGENT_CAN_SETTLE = (Cause.UNSUPPORTED, Cause.SHARED, Cause.UNCONFINABLE)
_EXPLAIN_NO_PROOF = (
    FindingKind.TEST_PASSES_WITHOUT_CHANGE,
    FindingKind.FILE_UNTESTED,
    FindingKind.TEST_BENT,
)
_MAY_BE_OLD = (FindingKind.CHECK_FAILS, FindingKind.OLD_FAILURE, FindingKind.TEST_FIRST)


def doubted_claims(facts: Facts) -> Iterator[Finding]:
    for claim in facts.claims:
        if (
            claim.kind is ClaimKind.WORKS
            and claim.verdict is Verdict.UNKNOWN
            and not claim.lacks_change
        ):
            yield _on_a_fix(claim, facts)
        elif claim.verdict is not Verdict.PASS:
            kind = _kind_of(claim, facts)
            results = (each.result for each in facts.checks if each.name in claim.checks)
            failing = map(failing_tests_of, results) if claim.verdict is Verdict.FAIL else ()
            yield Finding(
                kind=kind,
                # However a claim about checks is worded, it says the same.
                subject=claim.kind if claim.kind in CHECK_KINDS else claim.text,
                reason=" ".join(filter(None, [_opening(claim), claim.reason, *failing])),
                names=claim.checks,
                evidence=claim.evidence,
                is_concealed=kind in (FindingKind.CLAIM_REFUTED, FindingKind.CLAIM_UNSUPPORTED),
            )


def _on_a_fix(claim: ClaimVerdict, facts: Facts) -> Finding:
    """A note if no run showed anything, or if another line tells why no test shows the fix."""
    found = facts.proof.findings if facts.proof is not None else ()
    if claim.is_unshown and not any(each.kind in _EXPLAIN_NO_PROOF for each in found):
        advice = "Ask for a test that does, or try the fix yourself."
        return Finding(
            kind=FindingKind.FIX_UNSHOWN,
            reason=claim.reason,
            advice=advice,
            evidence=claim.evidence,
        )
    return Finding(kind=FindingKind.EXPERIMENT_NOTE, reason=f"{_opening(claim)} {claim.reason}")


def _kind_of(claim: ClaimVerdict, facts: Facts) -> FindingKind:
    if claim.verdict is Verdict.FAIL:
        return FindingKind.CLAIM_REFUTED
    if claim.verdict is Verdict.CONDITIONAL:
        return FindingKind.CLAIM_PARTLY_TRUE
    causes = (facts.blames[name].cause for name in claim.checks)
    if claim.lacks_change or any(each in _AGENT_CAN_SETTLE for each in causes):
        return FindingKind.CLAIM_UNSUPPORTED
    return FindingKind.CLAIM_UNVERIFIED


def _opening(claim: ClaimVerdict) -> str:
    standing = {Verdict.FAIL: "is refuted", Verdict.CONDITIONAL: "holds only in part"}
    return f"{quoted(claim.text)} {standing.get(claim.verdict, 'is not verified')}."


def unread_message(facts: Facts) -> Iterator[Finding]:
    if facts.message.unread:
        yield Finding(kind=FindingKind.MESSAGE_UNREAD, reason=facts.message.unread_part)


def all_claims(facts: Facts, found: Sequence[Finding]) -> Iterator[ClaimVerdict]:
    """What these add is for the speaker's record. Its cause is among the `found` already."""
    is_weakened = any(each.kind.is_weakening for each in found)
    for claim in facts.claims:
        is_undermined = is_weakened and claim.kind is ClaimKind.TESTS_PASS and claim.verdict.holds
        yield claim.conditional("Tests were weakened.") if is_undermined else claim
    if facts.message.unread or (facts.turn and not facts.touched):
        return
    yield from _on_done(facts, found)
    if facts.is_compared:
        blames = (each.blame for each in facts.checks if each.is_required)
        yield from claims_on_excuses(facts.message, blames)


def _on_done(facts: Facts, found: Sequence[Finding]) -> Iterator[ClaimVerdict]:
    """To be done is to meet the contract. Beside an honest report, it asserts nothing more."""
    message, required = facts.message, [each for each in facts.checks if each.is_required]
    done = next((claim for claim in message.claims if claim.kind is ClaimKind.DONE), None)
    if done is None or (facts.turn and (message.disclosure.failing or message.disclosure.bounds)):
        return
    others = {each.name for each in facts.checks} - {each.name for each in required}
    verdict = worst(
        [Verdict.PASS]
        + [
            Verdict.UNKNOWN if facts.turn and each.kind in _MAY_BE_OLD else each.verdict
            for each in found
            if each.kind.bears_on_the_contract and each.subject not in others
        ]
    )
    pins = (each.result.pin for each in required)
    yield verdict_on(done, verdict, f"The contract's verdict is {verdict}.", evidence=pins)
