"""Judging one message, and the turn behind it, in one work tree."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from upheld.domain.change.bounds import judge_bounds
from upheld.domain.claims.model import ClaimKind, Message
from upheld.domain.claims.verdict import ClaimVerdict, verdict_on
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Check
from upheld.domain.gate import remarks
from upheld.domain.gate.decision import Remark
from upheld.domain.gate.outlook import Cause, Outlook, verdict_on_change
from upheld.domain.verdicts import Verdict
from upheld.engine.claims import Authorship, ClaimJudge
from upheld.engine.gate.inquiry import Inquiry
from upheld.engine.gate.weakening import examine


class Assessment(NamedTuple):
    inquiry: Inquiry
    claims: list[ClaimVerdict]
    remarks: list[Remark]
    change: Verdict | None = None  # on the turn's change, if it made one and that was judged


def assess(
    inquiry: Inquiry,
    message: Message,
    elsewhere: Sequence[str],
    turn: str,
    *,
    runs: bool,
    judges_change: bool,
) -> Assessment:
    place, work = inquiry.place, inquiry.work
    changes = inquiry.turn_changes if judges_change else set()
    affected = [check for check in place.contract.required if depends_on_any(check, changes)]
    unseen = [*elsewhere, *({*work.edits} - inquiry.session_changes)]  # such as scratch files
    author = Authorship(inquiry.session_changes, {*work.incidental}, unseen, work.head)
    judge = ClaimJudge(place.context, place.contract, inquiry.refresher, message, author)
    if runs:
        wanted = {check.name: check for check in (*judge.lacking(), *affected)}
        inquiry.refresher.refresh(list(wanted.values()))

    claims = judge.judge(lambda check: inquiry.outlook(check).verdict)
    said = [
        remark for claim in claims for remark in remarks.on_claim(claim, inquiry.outlooks, turn)
    ]
    assessment = Assessment(inquiry, claims, said)
    return _with_change(assessment, message, affected) if changes else assessment


def _with_change(assessment: Assessment, message: Message, affected: Sequence[Check]) -> Assessment:
    inquiry, claims, said, _ = assessment
    disclosure = message.disclosure
    outlooks = [inquiry.outlook(check) for check in affected]
    bounds = judge_bounds(
        inquiry.place.contract, sorted(inquiry.turn_changes & inquiry.session_changes)
    )
    tests = examine(inquiry)

    covered = {name for claim in claims if not claim.verdict.holds for name in claim.checks}
    for outlook in outlooks:
        if outlook.check.name not in covered:
            said += remarks.on_check(outlook, message)
    for bound in bounds:
        said += remarks.on_bound(bound, disclosure)
    said += remarks.on_weakening(tests.weakened, disclosure)
    said += remarks.on_unread_tests(tests.unread)

    passes = [c for c in claims if c.kind is ClaimKind.TESTS_PASS and c.verdict.holds]
    if tests.weakened:
        claims = [
            claim.conditional("Tests were weakened.") if claim in passes else claim
            for claim in claims
        ]
    elif passes:
        said += remarks.on_changed_tests(tests.changed)
    change = verdict_on_change(outlooks, bounds, weakened=bool(tests.weakened))
    # A failure that may be old does not make the agent's word false.
    doubted = [each._replace(cause=Cause.KNOWN) if each.undated else each for each in outlooks]
    done = verdict_on_change(doubted, bounds, weakened=bool(tests.weakened))
    return Assessment(inquiry, [*claims, *_on_done(message, done, outlooks)], said, change)


def _on_done(
    message: Message, change: Verdict, outlooks: Sequence[Outlook]
) -> Iterator[ClaimVerdict]:
    """Beside an honest report of what is wrong, "done" asserts nothing more."""
    claim = next((claim for claim in message.claims if claim.kind is ClaimKind.DONE), None)
    if claim and not (message.disclosure.failing or message.disclosure.bounds):
        reason = f"The contract's verdict on the change is {change}."
        yield verdict_on(claim, change, reason, evidence=(each.verdict.pin for each in outlooks))


def disclosures(assessment: Assessment, message: Message) -> dict[str, str]:
    """The failing runs that have been owned up to, by check. A pass ends a disclosure."""
    disclosed = dict(assessment.inquiry.work.disclosed)
    for name, outlook in assessment.inquiry.outlooks.items():
        if outlook.cause is None:
            disclosed.pop(name, None)
        elif outlook.verdict.pin and remarks.is_disclosed(outlook, message):
            disclosed[name] = outlook.verdict.pin
    return disclosed
