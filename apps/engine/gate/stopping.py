"""The gate itself: may this agent stop?"""

from collections.abc import Callable, Sequence
from enum import Enum, auto

from upheld.domain.canonical import escaped
from upheld.domain.claims.model import ClaimKind, Message
from upheld.domain.claims.verdict import CLAIM
from upheld.domain.gate.decision import STOP, Decision, Force, Remark, decide
from upheld.engine.gate import switch, tracking
from upheld.engine.gate.assessing import Assessment, assess, disclosures
from upheld.engine.gate.briefing import on_contract
from upheld.engine.gate.inquiry import Inquiry
from upheld.engine.gate.session import Place, Session, Speaker, recall, update

_PAUSED = Remark(Force.TELL, "The gate is paused, so nothing is verified. See `upheld resume`.")


class Occasion(Enum):
    TURN_ENDS = auto()
    WAITING = auto()  # it stops while background work runs, and will be woken
    PART_ENDS = auto()  # a subagent or a task: its claims are judged, and nothing is run


def at_stop(
    here: Place,
    speaker: Speaker,
    message: Message,
    occasion: Occasion,
    *,
    open_place: Callable[[str], Place | None],
    seconds: float,
) -> Decision:
    """Judge, record and decide. `seconds` is how long the host will wait for checks."""
    context = here.context
    if occasion is Occasion.WAITING and any(c.kind is ClaimKind.DONE for c in message.claims):
        occasion = Occasion.TURN_ENDS  # what still runs is a server or the like
    session = _settled(here, speaker, open_place)
    remarks, assessments = list(on_contract(context, here.contract)), []
    if switch.is_paused(context):
        remarks = [_PAUSED]
    elif message.claims or (session.changed and occasion is Occasion.TURN_ENDS):
        began = context.clock.now()
        for place in _places(here, speaker, session, open_place):
            spent = (context.clock.now() - began).total_seconds()
            inquiry = Inquiry(
                place, speaker, session, min(place.contract.gate_budget, seconds) - spent
            )
            assessment = assess(
                inquiry,
                message,
                session.elsewhere,
                turn=f"{session.turn} {speaker.subagent}",
                runs=occasion is not Occasion.PART_ENDS,
                judges_change=occasion is Occasion.TURN_ENDS,
            )
            assessments.append(assessment)
            remarks += assessment.remarks

    refusals = session.refusals.get(speaker.subagent, 0)
    blocks = here.contract.gate == "block"
    decision = decide(remarks, said=session.said, refusals=refusals, blocks=blocks)
    for assessment in assessments:
        _record(assessment, speaker, session, decision)
    if session.changed and occasion is not Occasion.PART_ENDS:
        _offer(here, speaker, session, [each.inquiry for each in assessments], open_place)

    def conclude(session: Session) -> None:
        _remember(session, speaker, decision, assessments, message)
        if occasion is Occasion.TURN_ENDS and not decision.refusal:
            session.close_turn(context.clock.now().timestamp())

    update(context, speaker, conclude)
    return decision


def before_compaction(
    here: Place, speaker: Speaker, open_place: Callable[[str], Place | None]
) -> None:
    _offer(here, speaker, _settled(here, speaker, open_place), [], open_place)


def _offer(
    here: Place,
    speaker: Speaker,
    session: Session,
    inquiries: Sequence[Inquiry],
    open_place: Callable[[str], Place | None],
) -> None:
    from upheld.engine.gate.handing_over import offer_state

    places = [] if inquiries else _places(here, speaker, session, open_place)
    for inquiry in inquiries or [Inquiry(place, speaker, session, budget=0) for place in places]:
        offer_state(inquiry, speaker, session)


def _settled(here: Place, speaker: Speaker, open_place: Callable[[str], Place | None]) -> Session:
    session = recall(here.context, speaker)
    unsettled = [root for root, work in session.places.items() if work.open_calls]
    for place in filter(None, map(open_place, unsettled)):
        tracking.settle_open_calls(place, speaker, session)
    return recall(here.context, speaker) if unsettled else session


def _places(
    here: Place, speaker: Speaker, session: Session, open_place: Callable[[str], Place | None]
) -> list[Place]:
    """Where the speaker edited; or its subagents, on whose work it reports; or where it is."""
    editors = {root: work.editors for root, work in session.places.items()}
    own = [root for root in editors if speaker.subagent in editors[root]]
    delegated = [] if speaker.subagent else [root for root in editors if editors[root]]
    if here.root in delegated or session.work(here.root).brought:
        own.append(here.root)
    earlier = [] if session.work(here.root).edits else [session.last_place.get(speaker.subagent)]
    roots = dict.fromkeys(own or delegated or filter(None, earlier))
    return [place for place in map(open_place, roots) if place] or [here]


def _record(assessment: Assessment, speaker: Speaker, session: Session, decision: Decision) -> None:
    """Pins are written at every stop, since a session may end right after a refusal."""
    inquiry = assessment.inquiry
    place, tree = inquiry.place, inquiry.refresher.tree
    occasion = {
        "agent": escaped(speaker.agent),
        "model": escaped(speaker.model or session.model),
        "session": escaped(speaker.session),
        "subagent": escaped(speaker.subagent),
        "turn": session.turn,
        "tree": tree,
        "gate": "gave_up" if decision.gave_up else "refused" if decision.refusal else "allowed",
    }
    for claim in assessment.claims:
        place.context.record(CLAIM, claim.to_payload() | occasion)
    if assessment.change:
        place.context.record(STOP, {"verdict": assessment.change} | occasion)
    if tree != inquiry.tree:  # a check that rewrites files did so on the agent's behalf
        rewritten = [change.path for change in place.context.workspace.diff(inquiry.tree, tree)]
        tracking.attribute(place, speaker, inquiry.tree, own=rewritten, incidental=rewritten)


def _remember(
    session: Session,
    speaker: Speaker,
    decision: Decision,
    assessments: Sequence[Assessment],
    message: Message,
) -> None:
    refusals = session.refusals.pop(speaker.subagent, 0)
    if decision.refusal:
        session.refusals[speaker.subagent] = refusals + 1
    session.said += decision.keys
    for assessment in assessments:
        work = session.work(assessment.inquiry.place.root)
        work.disclosed = disclosures(assessment, message)
        if work.recent:
            work.left = assessment.inquiry.refresher.tree
