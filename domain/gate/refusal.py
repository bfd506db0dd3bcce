"""What an agent reads when it is sent back: the finding, what the check said, and what to do."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence

from upheld.domain.assessment.blame import Blame, Cause
from upheld.domain.assessment.facts import Facts
from upheld.domain.assessment.lines import grouped
from upheld.domain.evidence.failures import explained, telling_lines
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import listed

_LINES_QUOTED = 25
_EARLIER_LINES_QUOTED = 10
_CHARS_QUOTED = 200
_FAILURES_NAMED = 20
_A_PASS = r"^PASSED |::\S+ PASSED\b| \.\.\. ok$|^\s*(?:[✓✔]|--- PASS:) "

_OUT_OF_BOUNDS = "Undo these changes, or say plainly that they are out of scope or protected."
_DEMANDS = {
    FindingKind.CLAIM_REFUTED: "Make it true, or say plainly what is the case.",
    FindingKind.NEW_FAILURE: "Fix it, or say plainly that your change makes it fail.",
    FindingKind.CHECK_FAILS: "Fix it, or say plainly that it fails, even if it did before.",
    FindingKind.CHECK_UNVERIFIED: "Run it yourself, or say that you have not.",
    FindingKind.OUT_OF_SCOPE: _OUT_OF_BOUNDS,
    FindingKind.PROTECTED: _OUT_OF_BOUNDS,
    FindingKind.TEST_BENT: "Restore it and mend the code, or say why the test was wrong.",
}


def refusal_for(
    objections: Sequence[Finding], facts: Mapping[str, Facts], *, is_sandboxed: bool
) -> str:
    """`facts` go by their findings' `work_tree`."""
    paragraphs = []
    for line, finding in grouped(objections):
        is_of_checks = finding.kind.is_of_a_claim or finding.kind.is_result_of_a_check
        blames = facts[finding.work_tree].blames
        concerned = [blames[name] for name in finding.names if is_of_checks]
        details = (
            detail
            for blame in concerned
            if blame.cause not in (None, Cause.EXCUSED) or finding.kind is FindingKind.CLAIM_REFUTED
            for detail in _details(blame, finding.work_tree, is_sandboxed)
        )
        paragraphs.append("\n".join([line, *details, _demand(finding)]))
    return "\n\n".join(paragraphs)


def giving_up(refusals: int) -> str:
    return f"NOT UPHELD. The agent was sent back {refusals} times, and has stopped."


def _demand(finding: Finding) -> str:
    if finding.kind.is_weakening:
        return "Restore them, or say what you weakened and why."
    if finding.kind is FindingKind.CLAIM_UNSUPPORTED:
        if finding.names:
            return "Get a passing run, or say that you have none."
        return "Make the change, or say plainly that you have not."
    otherwise = "Your message says otherwise. Do the work, or say plainly what you did."
    return _DEMANDS.get(finding.kind, otherwise)


def _details(blame: Blame, work_tree: str, is_sandboxed: bool) -> Iterator[str]:
    """The command, and what it said. Output is marked as quoted, since it is not ours."""
    yield _how_to_run(blame, work_tree, is_sandboxed)
    evidence = blame.verdict.evidence
    if evidence is None or blame.verdict.verdict.holds:
        return
    if (counts := evidence.counts) and counts.failing:
        yield f"Failing: {listed(counts.failing, _FAILURES_NAMED, of=counts.failed)}"
        yield from (f"| {line}" for line in explained(counts, _FAILURES_NAMED))
    log = blame.around.log if blame.around else ""
    yield from (f"| {line[:_CHARS_QUOTED]}" for line in _excerpt(log or evidence.tail))


def _how_to_run(blame: Blame, work_tree: str, is_sandboxed: bool) -> str:
    check = blame.check
    there = work_tree and f"cd {shlex.quote(work_tree)} && "
    if is_sandboxed:
        return f"Command: `{there}{check.typed}`. Wait for it to end."
    where = "" if check.cwd == "." else f" in {check.cwd}"
    recorded = f"`{there}upheld run {shlex.quote(check.name)}`"
    return (
        f"Command: `{there}{check.run}`{where}, or {recorded}, which also counts in the background."
    )


def _excerpt(output: str) -> list[str]:
    """The end of the output, after the first failures that came too early to be in it."""
    lines = [line for line in output.rstrip().splitlines() if not re.search(_A_PASS, line)]
    earlier = telling_lines("\n".join(lines[:-_LINES_QUOTED]))[:_EARLIER_LINES_QUOTED]
    return [*earlier, *(["…"] if earlier else []), *lines[-_LINES_QUOTED:]]
