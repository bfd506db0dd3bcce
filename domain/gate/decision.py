"""Whether an agent may stop, and who hears what, given all there is to say about its turn."""

from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import NamedTuple

from upheld.domain.verdicts import Verdict

STOP = "/upheld/stop"
MAX_REFUSALS = 3


class Force(Enum):
    BLOCK = auto()  # send the agent back until it is put right
    BLOCK_ONCE = auto()  # send it back once; from then on, tell the person
    NOTIFY = auto()  # tell the person, whenever the agent is let go
    NOTIFY_ONCE = auto()  # tell the person, once a session


class Remark(NamedTuple):
    force: Force
    text: str  # for the person, and the first thing that the agent reads
    advice: str = ""  # the rest of what the agent reads
    occasion: str = ""  # what makes it a new objection, if its text does not
    checks: tuple[str, ...] = ()  # those whose failure it tells of
    run: str = ""  # the failing run that it tells of; a later one is news again
    verdict: Verdict | None = None  # if it bears on the turn; it is then on every receipt

    # Sessions store these keys, so their spelling is fixed.
    @property
    def key_as_objection(self) -> str:
        return f"ASK {self.occasion or self.text}"

    @property
    def key_as_notice(self) -> str:
        return f"TELL {self.text}{self.run}"


class Decision(NamedTuple):
    refusal: str = ""  # for the agent; empty if it may stop
    notices: tuple[str, ...] = ()  # for the person
    keys: tuple[str, ...] = ()  # of what has now been said
    gave_up: bool = False
    has_receipt: bool = False  # the notices are then its lines


def decide(
    remarks: Sequence[Remark],
    *,
    said: Collection[str],
    refusals: int,
    may_block: bool,
    has_changed: bool = False,
) -> Decision:
    """`said` holds the keys of earlier decisions, and `refusals` is how many came in a row.

    A turn that `has_changed` files gets a receipt, and so does one that brings bad news.
    """
    remarks = list(dict.fromkeys(remarks))
    objections = [remark for remark in remarks if may_block and _objects(remark, said)]
    refuses = bool(objections) and refusals < MAX_REFUSALS
    others = [remark for remark in remarks if remark not in objections]
    news = [remark for remark in others if _is_news(remark, said, refuses=refuses)]
    has_receipt = not refuses and (
        has_changed or bool(objections) or any(remark.verdict for remark in news)
    )
    if has_receipt:
        news = [remark for remark in others if remark.verdict or remark in news]
        news.sort(key=lambda remark: -list(Verdict).index(remark.verdict or Verdict.PASS))
    notices = [remark.text for remark in news]
    keys = [remark.key_as_notice for remark in news if remark.key_as_notice not in said]

    if refuses:
        refusal = "\n\n".join(f"{remark.text}\n{remark.advice}".strip() for remark in objections)
        keys += (each.key_as_objection for each in objections if each.force is Force.BLOCK_ONCE)
        return Decision(refusal, _distinct(notices), _distinct(keys))
    if objections:
        heading = f"NOT UPHELD. The agent was sent back {refusals} times, and has stopped."
        notices = [heading, *(remark.text for remark in objections), *notices]
    return Decision("", _distinct(notices), _distinct(keys), bool(objections), has_receipt)


def _objects(remark: Remark, said: Collection[str]) -> bool:
    if remark.force is Force.BLOCK_ONCE:
        return remark.key_as_objection not in said
    return remark.force is Force.BLOCK


def _is_news(remark: Remark, said: Collection[str], *, refuses: bool) -> bool:
    """An objection that the contract does not let block is as grave as one that does."""
    if remark.force in (Force.NOTIFY, Force.BLOCK):
        return not refuses
    return remark.key_as_notice not in said


def _distinct(texts: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
