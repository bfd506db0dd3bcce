"""Whether an agent may stop, given what there is to say about its turn."""

from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import NamedTuple

STOP = "/upheld/stop"
MAX_REFUSALS = 3


class Force(Enum):
    REFUSE = auto()  # send the agent back until it is put right
    ASK = auto()  # send it back once; from then on, tell the person
    TELL = auto()  # for the person only


class Remark(NamedTuple):
    force: Force
    text: str  # for the person, and the first thing that the agent reads
    advice: str = ""  # the rest of what the agent reads
    occasion: str = ""  # what makes it a new remark, if its text does not

    @property
    def key(self) -> str:
        return f"{self.force.name} {self.occasion or self.text}"


class Decision(NamedTuple):
    refusal: str = ""  # for the agent; empty if it may stop
    notices: tuple[str, ...] = ()  # for the person
    keys: tuple[str, ...] = ()  # of what has now been said
    gave_up: bool = False


def decide(
    remarks: Sequence[Remark], *, said: Collection[str], refusals: int, blocks: bool
) -> Decision:
    """`said` holds the keys of earlier decisions, and `refusals` is how many came in a row."""
    remarks = list(dict.fromkeys(remarks))
    objections = [
        remark
        for remark in remarks
        if remark.force is Force.REFUSE or (remark.force is Force.ASK and remark.key not in said)
    ]
    refuses = bool(objections) and blocks and refusals < MAX_REFUSALS
    gives_up = bool(objections) and blocks and not refuses
    withheld = objections if blocks else []
    news = dict.fromkeys(
        remark.text
        for remark in remarks
        if remark not in withheld and Remark(Force.TELL, remark.text).key not in said
    )
    keys = [Remark(Force.TELL, text).key for text in news]
    notices = list(news)
    if gives_up:
        notices.insert(0, f"NOT UPHELD. The agent was sent back {refusals} times, and has stopped.")
        notices[1:1] = (remark.text for remark in objections)
    if not refuses:
        return Decision("", tuple(notices), tuple(keys), gives_up)
    refusal = "\n\n".join(f"{remark.text}\n{remark.advice}".strip() for remark in objections)
    keys += (remark.key for remark in objections if remark.force is Force.ASK)
    return Decision(refusal, tuple(notices), tuple(keys))
