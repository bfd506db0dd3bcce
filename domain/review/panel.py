"""A review's panel: who may sit, who is asked, and when to stop, where MAIP leaves a choice."""

from collections.abc import Collection, Sequence
from hashlib import sha256
from typing import Any

from attrs import evolve

from upheld.domain.contracts.reviewer import Reviewer
from upheld.domain.errors import InputError
from upheld.domain.maip.case import Case
from upheld.domain.maip.fold.round import CaseRound
from upheld.domain.maip.packet import Packet
from upheld.domain.maip.reply import NO_CHALLENGE, ParticipantReply
from upheld.domain.maip.view import basis_of_failure
from upheld.domain.maip.vocabulary import FILED_FOR, QUORUM, SUPPORTING, VERIFIERS
from upheld.domain.wording import counted, listed

DEADLOCK = "No verdict was agreed, and another round moved nobody. It is for you to decide."
ATTEMPTS = 2  # a bad answer is explained once
_CALLS_A_ROUND = 3  # a position, at most one challenge, and the rebuttal that it draws

_FAILURES_TO_DROP_OUT = 2  # §5.3
_VERIFIERS_TYPES = ("POSITION", "CHALLENGE", "REBUTTAL", "RECEIPT")  # any other type is overreach


def check_panel(panel: Sequence[Reviewer]) -> None:
    """Refuse a panel that is empty, or has a seat that the protocol does not know."""
    if not panel:
        raise InputError(
            "There is no panel. Name the agents to ask, as in `--with claude,codex`. Or add four "
            "or more [reviewers.NAME] tables to upheld.toml, each with `role` and `run`."
        )
    if len({each.name for each in panel}) < len(panel):
        raise InputError("Two reviewers have one name. Give each its own.")
    for each in panel:
        if each.role not in VERIFIERS or each.tier not in ("HOT", "COLD"):
            raise InputError(f"{each.name} needs a role from {', '.join(VERIFIERS)}, HOT or COLD.")


def why_hopeless(panel: Sequence[Reviewer]) -> str | None:
    """Why it could never converge, if it could not."""
    if absent := [role for role in VERIFIERS if all(each.role != role for each in panel)]:
        return f"It has no {listed(absent)} reviewer, and needs all three roles."
    if len(panel) < QUORUM:
        return f"It has {counted(len(panel), 'reviewer')}, and needs {QUORUM}."
    return None


def most_calls(panel: Sequence[Reviewer], rounds: int) -> int:
    probes = sum(each.tier == "COLD" for each in panel)
    return ATTEMPTS * (probes + rounds * _CALLS_A_ROUND * len(panel))


def abstention() -> ParticipantReply:
    """The position that is filed for a reviewer that gave none."""
    payload = {
        "verdict": "UNKNOWN",
        "confidence": 0,
        "evidence_grade": "E4",
        "evidence_refs": [],
        "rationale": "It abstains.",
    }
    return ParticipantReply("POSITION", payload)


def forfeit() -> ParticipantReply:
    """The rebuttal that silence would come to at the deadline (§5.2), filed without waiting."""
    payload = {"response": "ACCEPT", "revised_verdict": "UNKNOWN", "grounds": "It did not answer."}
    return ParticipantReply("REBUTTAL", payload)


def require_type(reply: ParticipantReply, wanted: str) -> None:
    """Refuse a reply of the wrong type. Overreach passes, for the protocol to put on record."""
    if reply.msg_type not in (wanted, NO_CHALLENGE) and reply.msg_type in _VERIFIERS_TYPES:
        raise InputError(f"A {wanted} is due, and this is a {reply.msg_type}.")
    # Models often call their verdict a decision. That is a slip, and no claim to be the judge.
    if reply.msg_type == "ADJUDICATION" and "human_signature" not in reply.payload:
        raise InputError(f"A {wanted} is due, with the fields that the packet asks for.")


def has_failed(current: CaseRound | None, agent: str) -> bool:
    """Whether it gave no position of its own in this round."""
    position = current.positions.get(agent) if current else None
    return position is None or FILED_FOR in position.payload


def dropouts(case: Case) -> set[str]:
    """The reviewers that gave no position in each of the last two finished rounds."""
    recent = [each for each in case.rounds if each.reported][-_FAILURES_TO_DROP_OUT:]
    failed = [{agent for agent in each.positions if has_failed(each, agent)} for each in recent]
    return set.intersection(*failed) if len(failed) == _FAILURES_TO_DROP_OUT else set()


def challengers(current: CaseRound, panel: Collection[str]) -> list[str]:
    """Those who have yet to challenge, and have somebody else's position to challenge."""
    answered = {name for name in panel if not has_failed(current, name)}
    done = {challenge.agent for challenge in current.challenges.values()}
    due = (answered | {current.challenger}) - done
    return [name for name in panel if name in due and answered - {name}]


def fit_to_challenge(case: Case, panel: Sequence[str]) -> Sequence[str]:
    """Those who may be the next challenger. One that has just failed might void the round."""
    fit = [name for name in panel if not has_failed(case.round, name)]
    return fit if len(fit) > 1 else panel


def _is_overruled_by_contract(case: Case) -> bool:
    """Whether the panel agrees to pass work that fails its contract, which no round can change."""
    current, figures = case.round, case.convergence()
    if current is None or not current.reported or current.meets_contract:
        return False
    return (
        figures["leading_verdict"] in SUPPORTING
        and figures["weighted_agreement"] >= figures["threshold"]
    )


def is_at_an_end(case: Case) -> bool:
    return basis_of_failure(case) is not None or _is_overruled_by_contract(case)


def repeats_the_last_round(case: Case) -> bool:
    """Whether every reviewer ended this round as it ended the last. A void round was no debate."""
    if len(case.rounds) < 2 or not case.rounds[-1].reported or case.rounds[-1].is_void:
        return False
    before, now = ({a: p.verdict for a, p in each.positions.items()} for each in case.rounds[-2:])
    return before == now


def shuffled_for_its_reader(packet: Packet) -> Packet:
    """Each round's positions in an order of this reader's own, since the first read sways most."""

    def rank(message: dict[str, Any]) -> tuple[int, bytes]:
        return message["round"], sha256(f"{packet.agent} {message['msg_id']}".encode()).digest()

    shuffled = iter(sorted((m for m in packet.messages if m["msg_type"] == "POSITION"), key=rank))
    messages = [next(shuffled) if m["msg_type"] == "POSITION" else m for m in packet.messages]
    return evolve(packet, messages=messages)
