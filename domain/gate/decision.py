"""Whether an agent may stop, and what the person hears, given the assessment of its turn."""

from collections.abc import Collection, Iterable

from attrs import evolve, frozen

from upheld.domain.assessment.assess import Assessment
from upheld.domain.canonical import digest
from upheld.domain.claims.model import Message
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.gate.session import Session
from upheld.domain.verdicts import Verdict

MAX_REFUSALS = 3

# For these it is sent back until they are mended or owned up to. For any other, once in a turn.
_INSISTED_ON = (
    FindingKind.CLAIM_REFUTED,
    FindingKind.NEW_FAILURE,
    FindingKind.CHECK_FAILS,
    FindingKind.OUT_OF_SCOPE,
    FindingKind.PROTECTED,
)
# Nobody needs these unasked. `status` and `verify` show them.
_NOT_NEWS = (FindingKind.NO_ANSWER, FindingKind.NOT_RUN, FindingKind.EXPERIMENT_NOTE)
# They outlast a turn. Each gets a line once, and after that only a word in the first line.
_STANDING = (FindingKind.OLD_FAILURE, FindingKind.CHECK_MAY_MISLEAD, FindingKind.NO_TESTS)


@frozen(kw_only=True)
class Decision:
    objections: tuple[Finding, ...] = ()  # what the agent is sent back for
    told: tuple[Finding, ...] = ()  # what the person hears now
    keys: tuple[str, ...] = ()  # of what has now been said, for the session to remember
    untold: int = 0  # findings that were told before, and of which the first line says nothing
    gave_up: bool = False  # it has been sent back too often, and is let go
    has_receipt: bool = False


def decide(assessment: Assessment, session: Session, speaker: str, *, may_block: bool) -> Decision:
    """`speaker` is a subagent's id, or empty for the main agent.

    An agent is sent back only for what its message conceals. A turn that changed files gets a
    receipt, and so does one that brings bad news.
    """
    said = set(session.said)

    def key_as_objection(finding: Finding) -> str:
        return _key("asked", session.turn, speaker, finding.kind, finding.file, finding.names)

    concealed = [each for each in assessment.found if each.is_concealed]
    insisted_on = [each for each in concealed if each.kind in _INSISTED_ON]
    objections = [
        each
        for each in concealed
        if may_block and (each in insisted_on or key_as_objection(each) not in said)
    ]
    news = news_among(assessment.found, said)
    if objections and session.refusals.get(speaker, 0) < MAX_REFUSALS:
        # The next stop may run nothing, and so not learn again what a check did to the files.
        told = [each for each in news if each.is_note or each.kind is FindingKind.FILES_REWRITTEN]
        asked = (key_as_objection(each) for each in objections if each not in insisted_on)
        keys = tuple(dict.fromkeys([*asked, *map(key_as_news, told)]))
        return Decision(objections=tuple(objections), told=tuple(told), keys=keys)

    is_bad_news = any(each.verdict is not Verdict.PASS for each in news)
    has_receipt = bool(assessment.changed or objections or insisted_on or is_bad_news)
    shown = assessment.findings if has_receipt else ()
    standing = {
        each: _key_as_standing(each, assessment) for each in shown if each.kind in _STANDING
    }
    repeated = [each for each, key in standing.items() if key in said and assessment.changed]
    told = [*(each for each in shown if each not in repeated), *(n for n in news if n.is_note)]
    return Decision(
        told=tuple(told),
        keys=tuple(dict.fromkeys([*map(key_as_news, news), *sorted({*standing.values()} - said)])),
        untold=sum(each.kind is not FindingKind.OLD_FAILURE for each in repeated),
        gave_up=bool(objections),
        has_receipt=has_receipt,
    )


def news_among(found: Iterable[Finding], said: Collection[str]) -> list[Finding]:
    """What a session has not yet heard."""
    worth_telling = (f for f in found if not f.kind.is_in_favour and f.kind not in _NOT_NEWS)
    by_key = {key_as_news(each): each for each in reversed([*worth_telling])}
    return [each for key, each in reversed(by_key.items()) if key not in said]


def key_as_news(finding: Finding) -> str:
    """A later run that shows the same is news again."""
    place = (finding.work_tree, finding.file, finding.test, finding.names)
    return _key("told", finding.kind, finding.subject, *place, finding.evidence)


def _key_as_standing(finding: Finding, assessment: Assessment) -> str:
    runs = (check.evidence for check in assessment.checks if check.name == finding.subject)
    failing = sorted(test for run in runs if run and run.counts for test in run.counts.failing)
    return _key("standing", finding.kind, finding.subject, finding.work_tree, failing)


def left_standing(refused: Assessment, message: Message) -> list[Finding]:
    """The false statements for which an agent was sent back, if it now passes over them."""
    false = {claim.kind for claim in refused.claims if claim.verdict is Verdict.FAIL}
    if message.may_take_back or any(c.kind in false for c in (*message.claims, *message.testable)):
        return []
    return [
        evolve(each, reason=f"{each.reason} It was not taken back.", names=(), is_concealed=False)
        for each in refused.findings
        if each.kind is FindingKind.CLAIM_REFUTED and each.is_concealed
    ]


def _key(*parts: object) -> str:
    return digest([ascii(str(part)) for part in parts])[-24:]
