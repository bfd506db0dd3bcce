"""Claims about one part of a check that lints and tests, as `ruff check . && pytest` does."""

from collections.abc import Sequence

from upheld.domain.claims.model import CHECK_KINDS, Claim
from upheld.domain.claims.verdict import ClaimVerdict, verdict_on
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.run_line import jobs_of
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.record import Kind
from upheld.domain.verdicts import Verdict


def doing_the_job(claim: Claim, checks: Sequence[Check]) -> list[Check]:
    """Those with a step of the claim's kind, whatever their own kind is."""
    does_it = (check for check in checks if CHECK_KINDS[claim.kind] in jobs_of(check))
    return [c for c in does_it if all(tool in c.run.lower() for tool in claim.tools)]


def judge_part(
    claim: Claim, checks: Sequence[Check], results: Sequence[CheckVerdict]
) -> ClaimVerdict | None:
    """None unless each check that fails may have done so in a step of another kind."""
    kind, pins = CHECK_KINDS[claim.kind], [result.pin for result in results]
    failed = [(c, r) for c, r in zip(checks, results, strict=True) if r.verdict is Verdict.FAIL]
    if not failed or not all(_may_fail_elsewhere(kind, *each) for each in failed):
        return None
    names = ", ".join(f"`{check.name}`" for check, _ in failed)
    are_settled = all(result.is_settled for result in results)
    if are_settled and all(_got_past(kind, *each) for each in failed):
        return verdict_on(claim, Verdict.PASS, f"{names} fails only after that.", evidence=pins)
    reason = f"{names} fails, and has steps of other kinds too."
    return verdict_on(claim, Verdict.UNKNOWN, reason, evidence=pins)


def _may_fail_elsewhere(kind: Kind, check: Check, result: CheckVerdict) -> bool:
    jobs = jobs_of(check)
    if kind is Kind.TESTS:
        return not (_tests_fail(result) or {Kind.LINT, Kind.TYPES}.isdisjoint(jobs))
    return kind in jobs and (Kind.TESTS in jobs or check.kind is not kind)


def _got_past(kind: Kind, check: Check, result: CheckVerdict) -> bool:
    """Tests that failed were reached, so the steps before them passed."""
    jobs = jobs_of(check)
    return _tests_fail(result) and Kind.TESTS in jobs and kind not in jobs[jobs.index(Kind.TESTS) :]


def _tests_fail(result: CheckVerdict) -> bool:
    counts = result.evidence.counts if result.evidence else None
    return bool(counts and (counts.failed or counts.unfinished))
