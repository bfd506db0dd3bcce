"""Claims about some tests only. Failures elsewhere do not refute them."""

import re
from collections.abc import Collection, Iterable, Sequence
from posixpath import basename

from upheld.domain.claims.model import CHECK_KINDS, Claim, Message
from upheld.domain.claims.verdict import ClaimVerdict, verdict_on
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.ids import TestId, Versions
from upheld.domain.evidence.record import Evidence, Kind
from upheld.domain.tools import failing_tests
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed

_SAYS_NOTHING = frozenset({"test", "tests", "spec", "py", "js", "ts", "jsx", "tsx", "go", "rs"})


def passed_counts(evidence: Evidence | None) -> tuple[int, ...]:
    """The numbers by which a run's tests may fairly be counted: without the skipped, and with."""
    counts = evidence.counts if evidence else None
    if counts is None or counts.unit != "tests":
        return ()
    return counts.passed, counts.passed + counts.skipped


def judge_beside_new_tests(
    claim: Claim, checks: Sequence[CheckVerdict], changed: Collection[str], versions: Versions
) -> ClaimVerdict | None:
    """ "The other tests pass" holds where only tests that its speaker wrote fail."""
    failing = _failing(checks)
    runs = [check.evidence for check in checks if check.evidence and check.evidence.counts]
    if not (claim.is_of_the_rest and failing and not claim.names and len(runs) == len(checks)):
        return None
    new = {
        test
        for run in runs
        for test in failing_tests(run.counts)
        for path in changed
        if test.is_among(path, run.cwd, versions) and test.name not in versions(path)[0]
    }
    counts = [run.counts for run in runs if run.counts]
    passed = sum(each.passed for each in counts)
    is_all = len(new) == sum(each.failed for each in counts) and all(c.is_settled for c in checks)
    if not (is_all and passed >= (claim.count or 1)):
        return None
    reason = f"Only new tests fail: {listed([test.text for test in failing])}."
    return verdict_on(claim, Verdict.PASS, reason, evidence=(check.pin for check in checks))


def is_about_a_subset(
    claim: Claim, checks: Sequence[CheckVerdict], runs: Sequence[Run], message: Message
) -> bool:
    """Whether it says so, or the rest of the message or a run of the agent's shows it."""
    if claim.subset or claim.whole:
        return claim.subset
    kind, disclosure, failing = CHECK_KINDS[claim.kind], message.disclosure, _failing(checks)
    owns_up = kind in disclosure.failing and disclosure.says_which
    passing = [run for run in runs if run.outcome.verdict.holds]
    if kind in disclosure.unrun and not passing:
        return False  # leaving some tests out explains no failure among the rest
    if owns_up and (passing or any(map(message.mentions.names, failing))):
        return True
    if owns_up and kind is not Kind.TESTS:  # a linter's findings have no names to look for
        return True
    return any(claim.count in passed_counts(run.evidence) for run in passing)


def judge_subset(
    claim: Claim,
    checks: Sequence[CheckVerdict],
    runs: Sequence[Run],
    message: Message,
    changed: Collection[str],
    versions: Versions,
) -> ClaimVerdict:
    """The first of these that applies decides:

    1. it counts more tests than have passed at all;
    2. the newest run that was aimed at the subset passed;
    3. some fresh run has a failure within the subset;
    4. every check that could hold it passed, but for tests that the message excepts;
    5. a run that may have been aimed at it passed.
    """
    aimed = next((run for run in runs if _is_aimed(claim, run)), None)
    passing = [run for run in runs if run.outcome.verdict.holds]
    evidence = [(run.pin.id, run.evidence) for run in runs]
    evidence += [(c.pin or "", c.evidence) for c in checks if c.evidence and not c.flaky]
    most = [max(passed_counts(each), default=None) for _, each in evidence]
    all_passed = all(check.verdict.holds for check in checks)
    countable = (aimed or all_passed) and None not in most
    if countable and (claim.count or 0) > sum(filter(None, most)):  # 1
        reason = f"Fewer than {claim.count:,} tests passed in all fresh runs together."
        return verdict_on(claim, Verdict.FAIL, reason, evidence=(pin for pin, _ in evidence))
    if aimed and aimed in passing:  # 2
        return _by_run(claim, Verdict.PASS if claim.subset else Verdict.CONDITIONAL, aimed)
    named = message.mentions.named_among(_failing(checks)) if claim.is_of_the_rest else []
    excepted = {test.text for test in named}
    for pin, each in evidence:  # 3
        within = _failures_within(claim, each, changed, versions)
        if within := [test for test in within if test not in excepted]:
            reason = f"`{each.command}` has failures among them: {listed(within)}."
            return verdict_on(claim, Verdict.FAIL, reason, evidence=[pin])
    if aimed and _refutes_unnamed(claim, aimed):
        return _by_run(claim, Verdict.FAIL, aimed)
    if all_passed:  # 4
        reason = f"The whole of {listed([check.name for check in checks])} passed."
        return verdict_on(claim, Verdict.PASS, reason, evidence=(check.pin for check in checks))
    lacking = [check.name for check in checks if not check.is_settled]
    failing = _failing(checks)
    if (
        failing
        and not lacking
        and not claim.names
        and message.mentions.named_among(failing) == failing
    ):
        reason = f"Only {listed([test.text for test in failing])} failed, as it says."
        return verdict_on(claim, Verdict.PASS, reason, evidence=(check.pin for check in checks))
    if passing:  # 5
        return _by_run(claim, Verdict.CONDITIONAL, passing[0], lacking)
    return verdict_on(claim, Verdict.UNKNOWN, "No fresh run is of just those.", checks=lacking)


def _failing(checks: Sequence[CheckVerdict]) -> list[TestId]:
    counted = (check.evidence.counts for check in checks if check.evidence)
    return [test for counts in counted for test in failing_tests(counts)]


def _is_aimed(claim: Claim, run: Run) -> bool:
    if claim.names:
        return _mentions(run.evidence.command, claim.names)
    return claim.count is None or claim.count in passed_counts(run.evidence)


def _refutes_unnamed(claim: Claim, run: Run) -> bool:
    """A run of just the subset failed, and nothing shows its failures to lie elsewhere."""
    counts = run.evidence.counts
    placed = bool(claim.names and counts and counts.failing)
    return claim.subset and run.outcome.verdict is Verdict.FAIL and not placed


def _failures_within(
    claim: Claim, evidence: Evidence, changed: Collection[str], versions: Versions
) -> list[str]:
    failing = failing_tests(evidence.counts)
    if claim.names:
        return [test.text for test in failing if _mentions(test.text, claim.names)]
    if not claim.subset:
        return []
    # "The new tests" are those that the session wrote.
    return [
        test.text
        for test in failing
        if any(test.is_among(path, evidence.cwd, versions) for path in changed)
    ]


def _mentions(text: str, names: Iterable[str]) -> bool:
    """Whether a name's words stand together in the text, however either is punctuated."""
    spaced = _words(text)
    sought = (_words(basename(name.rstrip("/"))) for name in names)
    return any(words.strip() and words in spaced for words in sought)


def _words(text: str) -> str:
    words = map(str.lower, re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+", text))
    return f" {' '.join(word for word in words if word not in _SAYS_NOTHING)} "


def _by_run(claim: Claim, verdict: Verdict, run: Run, lacking: Sequence[str] = ()) -> ClaimVerdict:
    reason = f"It rests on `{run.evidence.command}` alone. {run.outcome.reason}"
    return verdict_on(claim, verdict, reason, evidence=[run.pin.id], checks=lacking)
