"""Claims that checks pass, judged against fresh runs."""

from collections.abc import Collection, Iterable, Sequence

from attrs import evolve

from upheld.domain.claims.model import CHECK_KINDS, Claim, Message
from upheld.domain.claims.reading.commands import read_command
from upheld.domain.claims.subsets import (
    is_about_a_subset,
    judge_beside_new_tests,
    judge_subset,
    passed_counts,
)
from upheld.domain.claims.verdict import NOTHING_ON_RECORD, ClaimVerdict, verdict_on
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Check, Contract
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.ids import Versions
from upheld.domain.verdicts import Verdict, worst
from upheld.domain.wording import listed


def covered_by(claim: Claim, contract: Contract, changed: Collection[str]) -> list[Check]:
    """The checks of the claim's kind whose inputs changed, or all of that kind if none did."""
    of_kind = [check for check in contract.checks if check.kind is CHECK_KINDS.get(claim.kind)]
    named = (
        [check for check in of_kind if check.name in claim.names]
        or [check for check in of_kind if any(tool in check.run.lower() for tool in claim.tools)]
        or of_kind
    )
    return [check for check in named if len(named) > 1 and depends_on_any(check, changed)] or named


def judge_check_claim(
    claim: Claim,
    checks: Sequence[CheckVerdict],
    runs: Sequence[Run],
    message: Message,
    changed: Collection[str],
    versions: Versions,
) -> ClaimVerdict:
    """Judge by the `checks` that the claim covers, and by other fresh `runs`, newest first."""
    kind = CHECK_KINDS[claim.kind]
    if not checks:
        return verdict_on(claim, Verdict.UNKNOWN, f"The contract has no check of kind `{kind}`.")
    if claim.names and not runs and _names_the_checks(claim, checks):
        claim = evolve(claim, subset=False, names=())
    whole = _judge_whole(claim, checks, runs)
    if of_the_rest := judge_beside_new_tests(claim, checks, changed, versions):
        return of_the_rest
    if not whole.verdict.holds and is_about_a_subset(claim, checks, runs, message):
        return judge_subset(claim, checks, runs, message, changed, versions)
    if claim.whole and not claim.subset and whole.verdict is Verdict.PASS:
        return _in_view_of_other_runs(whole, runs)
    return whole


def _in_view_of_other_runs(verdict: ClaimVerdict, runs: Sequence[Run]) -> ClaimVerdict:
    """The checks may leave some tests out. A run in which none passed may be mistyped."""
    for run in runs:
        counts = run.evidence.counts
        if counts and counts.failing and counts.passed:
            failing = listed(counts.failing, 3, of=counts.failed)
            return verdict.conditional(f"But `{run.evidence.command}` fails: {failing}.")
    return verdict


def judge_by_all(claim: Claim, checks: Sequence[CheckVerdict]) -> ClaimVerdict:
    """On "all checks pass", or on a script that is one of the contract's checks."""
    if not checks:
        return verdict_on(claim, Verdict.UNKNOWN, "The contract requires no check.")
    return _judge_whole(claim, checks, ())


def is_script_of(claim: Claim, command: str) -> bool:
    def words(line: str) -> list[str]:
        return [word.removeprefix("./") for word in line.split() if word not in ("sh", "bash")]

    return words(claim.names[0]) == words(command)


def judge_script(claim: Claim, runs: Iterable[Run]) -> ClaimVerdict:
    """By its newest run among the fresh `runs`."""
    for run in runs:
        if is_script_of(claim, run.evidence.command):
            return verdict_on(claim, run.outcome.verdict, run.outcome.reason, evidence=[run.pin.id])
    return verdict_on(claim, Verdict.UNKNOWN, NOTHING_ON_RECORD)


def is_upheld_by(verdict: ClaimVerdict, results: Sequence[CheckVerdict]) -> bool:
    """Whether it holds on these checks' runs alone, and on no run of its own."""
    return verdict.verdict.holds and set(verdict.evidence) <= {result.pin for result in results}


def in_view_of_unchecked(
    claim: Claim,
    verdict: ClaimVerdict,
    checks: Sequence[Check],
    results: Sequence[CheckVerdict],
    unchecked: Sequence[str],
) -> ClaimVerdict:
    """The passing checks uphold nothing about changed code that none of them reads.

    A claim that names those very checks, or that another run has settled, stands.
    """
    own_words = " ".join(f"{check.name} {check.run} {check.cwd}".lower() for check in checks)
    named = [word.lower() for word in claim.names or claim.tools]
    is_about_them = bool(named) and all(word in own_words for word in named)
    if not (unchecked and is_upheld_by(verdict, results)) or is_about_them:
        return verdict
    reason = f"{verdict.reason} But no check of the tests covers {listed(unchecked)}."
    return evolve(verdict, verdict=Verdict.UNKNOWN, reason=reason)


def _names_the_checks(claim: Claim, checks: Sequence[CheckVerdict]) -> bool:
    """Whether what seems to pick out a subset is their name, or just what their commands cover."""
    if set(claim.names) <= {"unit", *(check.name for check in checks)}:
        return True
    commands = [
        read_command(check.evidence.command) if check.evidence else None for check in checks
    ]
    return all(command and command.narrowed == claim.names for command in commands)


def _judge_whole(claim: Claim, checks: Sequence[CheckVerdict], runs: Sequence[Run]) -> ClaimVerdict:
    """A claim about every test needs that:

    1. no check that it covers fails, unless the same inputs have also passed;
    2. each of them has a fresh pass;
    3. a stated count is that of some fresh run, or of all the checks together; a count of the
       existing tests, or of "the two tests", may be lower.
    """
    if failed := [c for c in checks if c.verdict is Verdict.FAIL and not c.flaky]:  # 1
        return _by_checks(claim, Verdict.FAIL, failed)
    if lacking := [check for check in checks if not check.verdict.holds]:  # 2
        return _by_checks(claim, Verdict.UNKNOWN, lacking)
    verdict = worst(check.verdict for check in checks)
    stated = [passed_counts(check.evidence) for check in checks]
    totals = {sum(reading) for reading in zip(*stated, strict=False)}
    possible = totals.union(*stated, *(passed_counts(run.evidence) for run in runs))
    is_within = claim.counts_some and (claim.count or 0) <= max(possible, default=0)
    if claim.count is None or claim.count in possible or is_within:  # 3
        return _by_checks(claim, verdict, checks)
    if not all(stated):
        return _by_checks(claim, Verdict.CONDITIONAL, checks, "Its output gave no count.")
    return _by_checks(claim, Verdict.FAIL, checks, f"No fresh run passed {claim.count:,} tests.")


def _by_checks(
    claim: Claim, verdict: Verdict, checks: Sequence[CheckVerdict], remark: str = ""
) -> ClaimVerdict:
    reasons = [
        f"{c.name}: {c.reason}" + (" The same inputs have passed and failed." if c.flaky else "")
        for c in checks
    ]
    return verdict_on(
        claim,
        verdict,
        " ".join([*reasons, remark]).strip(),
        evidence=(check.pin for check in checks),
        checks=() if verdict.holds else (check.name for check in checks),
    )
