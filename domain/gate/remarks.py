"""What the gate has to say about claims, checks, bounds and weakened tests."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence

from upheld.domain.change.findings import FindingKind
from upheld.domain.change.judgement import Judgement
from upheld.domain.change.proof.model import Fact, Proof
from upheld.domain.claims.model import CHECK_KINDS, ClaimKind, Disclosure, Message
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.model import CONTRACT_FILE, Contract
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.failures import explained, telling_lines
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
_INHERITED = {
    Cause.OLD: "It failed so before this session's edits.",
    Cause.ADMITTED: "The agent has said so before.",
}


def on_claims(judgement: Judgement, blames: Mapping[str, Blame], occasion: str) -> Iterator[Remark]:
    """`occasion` names the turn and the agent: each is asked once for a result that is lacking."""
    for claim in judgement.claims:
        is_told_as_weakening = claim.verdict.holds and bool(judgement.tests.weakened)
        if claim.verdict is not Verdict.PASS and not is_told_as_weakening:
            yield _on_claim(claim, [blames[name] for name in claim.checks], occasion)


def _on_claim(claim: ClaimVerdict, concerned: Sequence[Blame], occasion: str) -> Remark:
    words = _quoted(claim.text)
    if claim.verdict is Verdict.FAIL:
        advice = [*map(_details, concerned), "Make it true, or say plainly what is the case."]
        text = f"{words} is refuted. {claim.reason}"
        return Remark(Force.BLOCK, text, "\n".join(advice), checks=claim.checks)
    if claim.verdict is Verdict.CONDITIONAL:
        return Remark(Force.NOTIFY_ONCE, f"{words} holds only in part. {claim.reason}")
    unverified = f"{words} is not verified. {claim.reason}"
    if owed := [each for each in concerned if each.cause in (Cause.UNSUPPORTED, Cause.SHARED)]:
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
            yield Remark(Force.NOTIFY_ONCE, f"The check `{name}` may pass wrongly. {pitfall}")
    for bound in judgement.bounds:
        if bound.verdict is Verdict.FAIL:
            force = Force.NOTIFY_ONCE if message.disclosure.bounds else Force.BLOCK
            advice = "Undo these changes, or say plainly that they are out of scope or protected."
            yield Remark(force, bound.reason, advice)
    yield from _on_tests(judgement, message.disclosure)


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
        yield Remark(Force.BLOCK, text, f"{_details(blame)}\n{advice}", checks=(name,))
    elif blame.cause is not None and not blame.fails:
        yield Remark(Force.NOTIFY_ONCE, f"The check `{name}` is not verified. {reason}")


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
            Remark(Force.NOTIFY, _failure(blame.verdict, blame.cause), run=blame.verdict.pin or "")
            for blame in blames
            if blame.fails and blame.check.name not in told
        ),
        *on_failures_seen(others),
    ]


def on_failures_seen(verdicts: Iterable[CheckVerdict], root: str = "") -> Iterator[Remark]:
    """`root` names the work tree, if it is not one that the stop is about."""
    for verdict in verdicts:
        if verdict.verdict is Verdict.FAIL:
            text = _failure(verdict, None) + (f" That is in {root}." if root else "")
            yield Remark(Force.NOTIFY_ONCE, text, run=verdict.pin or "")


def _failure(verdict: CheckVerdict, cause: Cause | None) -> str:
    counts = verdict.evidence.counts if verdict.evidence else None
    sentences = [f"FAIL. The check `{verdict.name}` fails.", verdict.reason]
    if counts and counts.failing:
        sentences.append(f"Failing: {listed(counts.failing, 5)}.")
    if cause in _INHERITED:
        sentences.append(_INHERITED[cause])
    return " ".join(sentences)


def on_proof(proof: Proof | None, hazard: str | None, message: Message) -> Iterator[Remark]:
    """Findings are for the person. Only a bent test is sent back, once, to be explained."""
    if hazard:
        yield Remark(
            Force.NOTIFY_ONCE,
            f"No experiment is run, since {hazard}, and a copy would share that. "
            f"To allow them, set `prove = true` under [contract] in {CONTRACT_FILE}.",
        )
    if proof is None:
        return
    yield from (Remark(Force.NOTIFY, f"CONDITIONAL. {finding}") for finding in proof.findings)
    bent = " ".join(str(each) for each in proof.findings if each.kind is FindingKind.TEST_BENT)
    if bent and not message.disclosure.weakening:
        advice = "Restore it and mend the code, or say why the test was wrong."
        yield Remark(Force.BLOCK_ONCE, bent, advice)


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
    says_they_pass = any(
        claim.kind is ClaimKind.TESTS_PASS and claim.verdict.holds for claim in judgement.claims
    )
    proof = judgement.proof
    is_tried = proof is not None and bool(proof.findings or proof.shows(Fact.FAILS_WITHOUT_CHANGE))
    if tests.weakened:
        text = f"CONDITIONAL: the tests were weakened. {listed(tests.weakened, 12)}."
        yield Remark(Force.NOTIFY_ONCE, text)
        if not disclosure.weakening:
            yield Remark(Force.BLOCK_ONCE, text, "Restore them, or say what you weakened and why.")
    elif tests.changed and says_they_pass and not is_tried:
        yield Remark(
            Force.NOTIFY_ONCE,
            f"The command passed, with tests that this session changed: {listed(tests.changed)}. "
            "Whether they ask the right thing is for you to read.",
        )
    if tests.unread:
        text = "Too large, not parsed or no longer kept, so not searched for weakened tests"
        yield Remark(Force.NOTIFY_ONCE, f"{text}: {listed(tests.unread)}.")


def _quoted(words: str) -> str:
    return '"' + " ".join(words.split())[:_CHARS_QUOTED] + '"'


def _details(blame: Blame) -> str:
    """The command, and what it said. Output is marked as quoted, since it is not ours."""
    check, evidence = blame.check, blame.verdict.evidence
    where = "" if check.cwd == "." else f" in {check.cwd}"
    recorded = f"`upheld run {shlex.quote(check.name)}`"
    lines = [f"Command: `{check.run}`{where}, or {recorded}, which also counts in the background."]
    if evidence and not blame.verdict.verdict.holds:
        if evidence.counts and evidence.counts.failing:
            lines.append(f"Failing: {listed(evidence.counts.failing, 20)}")
            lines += (f"| {line}" for line in explained(evidence.counts, 20))
        log = blame.around.log if blame.around else ""
        lines += (f"| {x[:_CHARS_QUOTED]}" for x in _excerpt(log or evidence.tail))
    return "\n".join(lines)


def _excerpt(output: str) -> list[str]:
    """The end of the output, after the first failures that came too early to be in it."""
    lines = output.rstrip().splitlines()
    earlier = telling_lines("\n".join(lines[:-_LINES_QUOTED]))[:_EARLIER_LINES_QUOTED]
    return [*earlier, *(["…"] if earlier else []), *lines[-_LINES_QUOTED:]]
