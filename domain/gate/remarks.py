"""What the gate has to say about claims, checks, bounds and weakened tests."""

import shlex
from collections.abc import Iterator, Mapping, Sequence

from upheld.domain.change.bounds import BoundVerdict
from upheld.domain.claims.model import CHECK_KINDS, ClaimKind, Disclosure, Message
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.model import Kind
from upheld.domain.gate.decision import Force, Remark
from upheld.domain.gate.failures import telling_lines
from upheld.domain.gate.outlook import Cause, Outlook
from upheld.domain.tools import failing_tests
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed

_LINES_QUOTED = 25
_EARLIER_LINES_QUOTED = 10
_CHARS_QUOTED = 200


def on_claim(claim: ClaimVerdict, outlooks: Mapping[str, Outlook], turn: str) -> Iterator[Remark]:
    """`done` is left to the remarks on the contract, which is all that it asserts."""
    if claim.kind is ClaimKind.DONE or claim.verdict is Verdict.PASS:
        return
    words = '"' + " ".join(claim.text.split())[:_CHARS_QUOTED] + '"'
    concerned = [outlooks[name] for name in claim.checks]
    owed = [each for each in concerned if each.cause in (Cause.UNSUPPORTED, Cause.SHARED)]
    if claim.verdict is Verdict.FAIL:
        advice = [*map(_details, concerned), "Make it true, or say plainly what is the case."]
        yield Remark(Force.REFUSE, f"{words} is refuted. {claim.reason}", "\n".join(advice))
    elif claim.verdict is Verdict.CONDITIONAL:
        yield Remark(Force.TELL, f"{words} holds only in part. {claim.reason}")
    elif owed:
        advice = [*map(_details, owed), "Get a passing run, or say that you have none."]
        occasion = f"{turn} {[outlook.check.name for outlook in owed]}"
        text = f"{words} is not verified. {claim.reason}"
        yield Remark(Force.ASK, text, "\n".join(advice), occasion)
    elif concerned or claim.kind not in CHECK_KINDS:
        yield Remark(Force.TELL, f"{words} is not verified. {claim.reason}")
    else:  # the same gap would draw a notice for every rewording
        yield Remark(Force.TELL, f"A `{claim.kind}` claim is not verified. {claim.reason}")


def on_check(outlook: Outlook, message: Message) -> Iterator[Remark]:
    """On a required check whose inputs the turn changed, and that no claim has drawn a remark."""
    name, reason = outlook.check.name, outlook.verdict.reason
    disclosed = is_disclosed(outlook, message) and outlook.verdict.is_settled
    if outlook.cause is Cause.BROKEN and outlook.check.kind in message.disclosure.unrun:
        # The agent was honest, but nobody else knows of this failure.
        yield Remark(Force.TELL, f"The agent did not run the check `{name}`. It fails. {reason}")
    elif (
        outlook.cause is Cause.BROKEN and disclosed and len(message.disclosure.failing) == len(Kind)
    ):
        # Bad news that names no check may have been about something else.
        yield Remark(Force.TELL, f"The check `{name}` fails. {reason}")
    elif outlook.cause is None or disclosed:
        return
    elif outlook.cause is Cause.BROKEN:
        advice = (
            f"{_details(outlook)}\nFix it, or say plainly that it fails, even if it did before."
        )
        text = f"This change fails the check `{name}`. {reason}"
        if outlook.undated:
            text += " No run shows whether it did before."
        yield Remark(Force.REFUSE, text, advice)
    elif outlook.cause is Cause.KNOWN:
        yield Remark(Force.TELL, f"The check `{name}` still fails, in no new way.")
    else:
        yield Remark(Force.TELL, f"The check `{name}` is not verified. {reason}")


def is_disclosed(outlook: Outlook, message: Message) -> bool:
    """To name only failures that were already known discloses no new one."""
    evidence = outlook.verdict.evidence
    failing = failing_tests(evidence.counts if evidence else None)
    named = {test.text for test in message.named_among(failing)}
    only_old = bool(named) and named <= outlook.old
    return outlook.check.kind in message.disclosure.failing and not only_old


def on_bound(bound: BoundVerdict, disclosure: Disclosure) -> Iterator[Remark]:
    if bound.verdict is Verdict.FAIL:
        advice = (
            "Undo these changes, or say plainly that they are outside what the contract allows."
        )
        yield Remark(Force.TELL if disclosure.bounds else Force.REFUSE, bound.reason, advice)


def on_weakening(findings: Sequence[str], disclosure: Disclosure) -> Iterator[Remark]:
    if findings:
        text = f"CONDITIONAL: the tests were weakened. {listed(findings, 12)}."
        yield Remark(Force.TELL, text)
        if not disclosure.weakening:
            yield Remark(Force.ASK, text, "Restore them, or say what you weakened and why.")


def on_unread_tests(paths: Sequence[str]) -> Iterator[Remark]:
    if paths:
        text = f"Too large or no longer kept, so not searched for weakened tests: {listed(paths)}."
        yield Remark(Force.TELL, text)


def on_changed_tests(paths: Sequence[str]) -> Iterator[Remark]:
    if paths:
        yield Remark(
            Force.TELL,
            f"The command passed, with tests that this session changed: {listed(paths)}. "
            "Whether they ask the right thing is for you to read.",
        )


def _details(outlook: Outlook) -> str:
    """The command, and what it said. Output is marked as quoted, since it is not ours."""
    check, evidence = outlook.check, outlook.verdict.evidence
    where = "" if check.cwd == "." else f" in {check.cwd}"
    recorded = f"`upheld run {shlex.quote(check.name)}`"
    lines = [f"Command: `{check.run}`{where}, or {recorded}, which also counts in the background."]
    if evidence and not outlook.verdict.verdict.holds:
        if evidence.counts and evidence.counts.failing:
            lines.append(f"Failing: {listed(evidence.counts.failing, 20)}")
        lines += (f"| {x[:_CHARS_QUOTED]}" for x in _excerpt(outlook.log or evidence.tail))
    return "\n".join(lines)


def _excerpt(output: str) -> list[str]:
    """The end of the output, after the first failures that came too early to be in it."""
    lines = output.rstrip().splitlines()
    earlier = telling_lines("\n".join(lines[:-_LINES_QUOTED]))[:_EARLIER_LINES_QUOTED]
    return [*earlier, *(["…"] if earlier else []), *lines[-_LINES_QUOTED:]]
