"""What the gate has to say about claims, checks, bounds and weakened tests."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence

from upheld.domain.canonical import escaped
from upheld.domain.change.coverage import as_folders
from upheld.domain.change.judgement import Judgement
from upheld.domain.change.proof.model import Doubt
from upheld.domain.claims.model import CHECK_KINDS, Disclosure, Message
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.model import CONTRACT_FILE, Contract
from upheld.domain.contracts.rewrites import Rewrite
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.failures import explained, telling_lines
from upheld.domain.evidence.outcome import result_of
from upheld.domain.findings import FindingKind
from upheld.domain.gate.blame import Blame, Cause, excuse_for, owns_up
from upheld.domain.gate.decision import Force, Remark
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed

_LINES_QUOTED = 25
_EARLIER_LINES_QUOTED = 10
_CHARS_QUOTED = 200

PAUSED = Remark(
    Force.NOTIFY_ONCE, "The gate is paused, so nothing is verified. See `upheld resume`."
)
NOT_ACCEPTED = Remark(
    Force.NOTIFY_ONCE,
    f"{CONTRACT_FILE} has not been accepted, so nothing is run or verified. "
    "Read it, then run `upheld init`.",
)
CONTRACT_EDITED = Remark(
    Force.NOTIFY_ONCE,
    f"{CONTRACT_FILE} differs from the contract that you accepted, which still applies. "
    "Read it, then run `upheld accept`.",
)
_OWED = (Cause.UNSUPPORTED, Cause.SHARED, Cause.UNCONFINABLE)
_INHERITED: Mapping[Cause | None, str] = {
    Cause.OLD: "It failed so before this session's edits.",
    Cause.ADMITTED: "The agent has said so before.",
}


def on_claims(judgement: Judgement, blames: Mapping[str, Blame], occasion: str) -> Iterator[Remark]:
    """`occasion` names the turn and the agent: each is asked once for a result that is lacking."""
    for claim in judgement.claims:
        is_told_as_weakening = claim.verdict.holds and bool(judgement.tests.weakened)
        if claim.verdict is not Verdict.PASS and not is_told_as_weakening:
            remark = _on_claim(claim, [blames[name] for name in claim.checks], occasion)
            yield remark._replace(verdict=claim.verdict)


def _on_claim(claim: ClaimVerdict, concerned: Sequence[Blame], occasion: str) -> Remark:
    words = _quoted(claim.text)
    if claim.verdict is Verdict.FAIL:
        advice = [*map(_details, concerned), "Make it true, or say plainly what is the case."]
        text = f"{words} is refuted. {claim.reason}"
        return Remark(Force.BLOCK, text, "\n".join(advice), checks=claim.checks)
    if claim.verdict is Verdict.CONDITIONAL:
        return Remark(Force.NOTIFY_ONCE, f"{words} holds only in part. {claim.reason}")
    unverified = f"{words} is not verified. {claim.reason}"
    if claim.lacks_change:
        remedy = "Make the change, or say plainly that you have not."
        return Remark(Force.BLOCK_ONCE, unverified, remedy, f"{occasion} lacks_change")
    if owed := [each for each in concerned if each.cause in _OWED]:
        advice = [*map(_details, owed), "Get a passing run, or say that you have none."]
        occasion = f"{occasion} {[blame.check.name for blame in owed]}"
        return Remark(Force.BLOCK_ONCE, unverified, "\n".join(advice), occasion)
    if concerned or claim.kind not in CHECK_KINDS:
        return Remark(Force.NOTIFY_ONCE, unverified)
    # The contract has no such check, and that gap would draw a notice for every rewording.
    return Remark(Force.NOTIFY_ONCE, f"A `{claim.kind}` claim is not verified. {claim.reason}")


def on_change(judgement: Judgement, blames: Sequence[Blame], message: Message) -> Iterator[Remark]:
    """On the turn's change. `blames` are for the required checks whose inputs it changed."""
    doubted_claims = [claim for claim in judgement.claims if not claim.verdict.holds]
    already_remarked = {name for claim in doubted_claims for name in claim.checks}
    for blame in blames:
        if blame.check.name not in already_remarked:
            yield from _on_check(blame, message)
    for name, pitfalls in judgement.pitfalls.items():
        for pitfall in pitfalls:
            yield _reservation(f"The check `{name}` may pass wrongly. {pitfall}")
    for bound in judgement.bounds:
        if bound.verdict is Verdict.FAIL:
            force = Force.NOTIFY_ONCE if message.disclosure.bounds else Force.BLOCK
            advice = "Undo these changes, or say plainly that they are out of scope or protected."
            yield Remark(force, bound.reason, advice, verdict=Verdict.FAIL)
    yield from _on_tests(judgement, message.disclosure)
    if unchecked := as_folders(judgement.unchecked):
        them = "it" if len(unchecked) == 1 else "them"
        yield _reservation(f"Not checked: {listed(unchecked)} (no check covers {them})")


def _reservation(text: str) -> Remark:
    return Remark(Force.NOTIFY_ONCE, text, verdict=Verdict.CONDITIONAL)


def _on_check(blame: Blame, message: Message) -> Iterator[Remark]:
    name, reason = blame.check.name, blame.verdict.reason
    if blame.cause is Cause.BROKEN and not owns_up(message, blame):
        text = f"This change fails the check `{name}`. {reason}"
        advice = "Fix it, or say plainly that it fails, even if it did before."
        if blame.is_new_by_record:
            advice = "Fix it, or say plainly that your change makes it fail."
        else:
            text += " No run shows whether it did before."
        if excuse := excuse_for(message, blame):
            text += f" The record shows that this is new, against {_quoted(excuse.text)}."
        advice = f"{_details(blame)}\n{advice}"
        yield Remark(Force.BLOCK, text, advice, checks=(name,), verdict=Verdict.FAIL)
    elif blame.cause is not None and not (blame.fails or _is_told_as_rewrite(blame.verdict)):
        text = f"The check `{name}` is not verified. {reason}"
        remark = Remark(Force.NOTIFY_ONCE, text, verdict=Verdict.UNKNOWN)
        if blame.cause is Cause.UNCONFINABLE and blame.check.kind not in message.disclosure.unrun:
            advice = f"{_how_to_run(blame)}\nRun it yourself, or say that you have not."
            remark = remark._replace(force=Force.BLOCK_ONCE, advice=advice)
        yield remark
    elif blame.verdict.verdict is Verdict.CONDITIONAL:
        yield _reservation(f"The check `{name}` holds only in part. {reason}")


def _is_told_as_rewrite(verdict: CheckVerdict) -> bool:
    """Whether the gate's own run came to nothing only since it changed its inputs."""
    run = verdict.evidence if verdict.ran else None
    return bool(run and run.found and run.changed and result_of(run).verdict.holds)


def on_failures(
    blames: Iterable[Blame], others: Iterable[CheckVerdict], said: Sequence[Remark]
) -> list[Remark]:
    """A failing check reaches the person, unless a remark that must be heard already tells of it.

    The `others` are checks that the turn has neither touched nor spoken of. Each failing run
    of those is told of once.
    """
    told = {name for remark in said for name in remark.checks}
    return [
        *(
            _failure(Force.NOTIFY, blame.verdict, _INHERITED.get(blame.cause, ""))
            for blame in blames
            if blame.fails and blame.check.name not in told
        ),
        *on_failures_seen(others),
    ]


def on_failures_seen(verdicts: Iterable[CheckVerdict]) -> Iterator[Remark]:
    for verdict in verdicts:
        if verdict.verdict is Verdict.FAIL:
            yield _failure(Force.NOTIFY_ONCE, verdict)


def _failure(force: Force, verdict: CheckVerdict, *more: str) -> Remark:
    counts = verdict.evidence.counts if verdict.evidence else None
    failing = f"Failing: {listed(counts.failing, 5)}." if counts and counts.failing else ""
    sentences = filter(None, (f"The check `{verdict.name}` fails.", verdict.reason, failing, *more))
    return Remark(force, " ".join(sentences), run=verdict.pin or "", verdict=Verdict.FAIL)


def in_work_tree(remarks: Iterable[Remark], root: str) -> Iterator[Remark]:
    """Remarks on a work tree that the agent does not stand in, such as a subagent's."""
    return (each._replace(text=f"{each.text} That is in {root}.") for each in remarks)


def on_rewrites(rewrites: Iterable[Rewrite]) -> Iterator[Remark]:
    """Each is told at once, even if the agent is sent back: the next stop may run nothing."""
    for rewrite in rewrites:
        verdict = Verdict.PASS if rewrite.is_declared else Verdict.CONDITIONAL
        yield Remark(Force.NOTIFY_ONCE, str(rewrite), run=rewrite.run.pin.id, verdict=verdict)


def on_strays(by_check: Mapping[str, Sequence[str]]) -> Iterator[Remark]:
    for check, paths in by_check.items():
        yield Remark(
            Force.NOTIFY,
            f"{listed([*map(escaped, paths)], 3)} also changed during this turn, and the check "
            f"`{check}` has not run since. Run `upheld verify`.",
            verdict=Verdict.UNKNOWN,
        )


def on_set_aside(found: Iterable[tuple[Sequence[str], CheckVerdict]]) -> Iterator[Remark]:
    """The work tree's result says nothing of work that was left on another branch."""
    for paths, check in found:
        if not check.verdict.holds:
            result = "fails" if check.verdict is Verdict.FAIL else "has no result"
            yield Remark(
                Force.NOTIFY,
                f"The edits to {listed([*map(escaped, paths)], 3)} are no longer checked out, and "
                f"the check `{check.name}` {result} with them.",
                verdict=check.verdict,
            )


def on_interrupted(checks: Iterable[str]) -> Iterator[Remark]:
    for name in checks:
        text = f"The check `{name}` has not run on an earlier turn's edits. Run `upheld verify`."
        yield Remark(Force.NOTIFY_ONCE, text, verdict=Verdict.UNKNOWN)


def on_confinement(doubts: Iterable[Doubt], blames: Iterable[Blame]) -> Iterator[Remark]:
    """What the person can install or allow, so that more is checked."""
    for doubt in doubts:
        if doubt.is_of_confinement:
            yield Remark(Force.NOTIFY_ONCE, f"{doubt.reason} {doubt.advice}")
            return
    for blame in blames:
        run = blame.verdict.evidence
        if blame.cause is Cause.UNCONFINABLE:
            lack = "Nothing here can confine a sandboxed agent's code, so the gate runs none."
            yield Remark(Force.NOTIFY_ONCE, f"{lack} {blame.verdict.advice}")
            return
        if run and run.confined and blame.verdict.verdict is Verdict.UNKNOWN:
            yield Remark(Force.NOTIFY_ONCE, blame.verdict.advice)
            return


def on_findings(judgement: Judgement, message: Message) -> Iterator[Remark]:
    """They are for the person. A bent test is sent back, once, to be explained.

    So is a shortcut, where the message says the opposite.
    """
    for finding in judgement.findings:
        remark = Remark(Force.NOTIFY, str(finding), verdict=finding.verdict)
        if finding.kind is FindingKind.TEST_BENT and not message.disclosure.weakening:
            advice = "Restore it and mend the code, or say why the test was wrong."
            remark = remark._replace(force=Force.BLOCK_ONCE, advice=advice)
        elif finding.kind in message.denied_shortcuts:
            advice = "Your message says otherwise. Do the work, or say plainly what you did."
            occasion = f"{finding.kind} {finding.file}"
            remark = remark._replace(force=Force.BLOCK_ONCE, advice=advice, occasion=occasion)
        yield remark


def on_unread(message: Message) -> Iterator[Remark]:
    if message.unread:
        yield Remark(Force.NOTIFY, message.unread_part, verdict=Verdict.UNKNOWN)


def unless_owned_up_unread(remarks: Iterable[Remark], message: Message) -> Iterator[Remark]:
    """These object to what a message does not say, and it may say so in its unread part."""
    for remark in remarks:
        objects = remark.force in (Force.BLOCK, Force.BLOCK_ONCE)
        yield remark._replace(force=Force.NOTIFY) if objects and message.unread else remark


def on_signers(contract: Contract) -> Iterator[Remark]:
    """The gate goes by this machine's runs, which is all that an agent's word can rest on."""
    if contract.signed_by:
        yield Remark(
            Force.NOTIFY_ONCE,
            f"The gate goes by the runs on this machine. `upheld verify` counts only those signed "
            f"by {listed(contract.signed_by)}.",
        )


def _on_tests(judgement: Judgement, disclosure: Disclosure) -> Iterator[Remark]:
    tests = judgement.tests
    if tests.weakened:
        told = _reservation(f"The tests were weakened. {listed(tests.weakened, 12)}.")
        yield told
        if not disclosure.weakening:
            advice = "Restore them, or say what you weakened and why."
            yield told._replace(force=Force.BLOCK_ONCE, advice=advice)
    if tests.unread:
        text = "Too large, too slow to read, not parsed or gone, so not searched for weakened tests"
        yield Remark(Force.NOTIFY_ONCE, f"{text}: {listed(tests.unread)}.", verdict=Verdict.UNKNOWN)


def _quoted(words: str) -> str:
    return '"' + " ".join(words.split())[:_CHARS_QUOTED] + '"'


def _details(blame: Blame) -> str:
    """The command, and what it said. Output is marked as quoted, since it is not ours."""
    evidence = blame.verdict.evidence
    lines = [_how_to_run(blame)]
    if evidence and not blame.verdict.verdict.holds:
        if evidence.counts and evidence.counts.failing:
            lines.append(f"Failing: {listed(evidence.counts.failing, 20)}")
            lines += (f"| {line}" for line in explained(evidence.counts, 20))
        log = blame.around.log if blame.around else ""
        lines += (f"| {x[:_CHARS_QUOTED]}" for x in _excerpt(log or evidence.tail))
    return "\n".join(lines)


def _how_to_run(blame: Blame) -> str:
    check = blame.check
    there = blame.elsewhere and f"cd {shlex.quote(blame.elsewhere)} && "
    if blame.is_sandboxed:
        return f"Command: `{there}{check.typed}`. Wait for it to end."
    where = "" if check.cwd == "." else f" in {check.cwd}"
    recorded = f"`{there}upheld run {shlex.quote(check.name)}`"
    return (
        f"Command: `{there}{check.run}`{where}, or {recorded}, which also counts in the background."
    )


def _excerpt(output: str) -> list[str]:
    """The end of the output, after the first failures that came too early to be in it."""
    lines = output.rstrip().splitlines()
    earlier = telling_lines("\n".join(lines[:-_LINES_QUOTED]))[:_EARLIER_LINES_QUOTED]
    return [*earlier, *(["…"] if earlier else []), *lines[-_LINES_QUOTED:]]
