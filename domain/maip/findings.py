"""What the referee has to say, and the way a rule turns a message away.

A `clause` is a section of the protocol. A `code` is the name that the authors' referee gives to the
kind of fault. L1 to L4 are the protocol's levels: a malformed message, one outside its sender's
contract, one about another dossier, and a bait that was taken.
"""

from typing import Literal

from attrs import frozen

Severity = Literal["violation", "warning", "info"]
_MOST_SHOWN = 60


@frozen
class CaseFinding:
    """One remark of the referee's, and the message that it is about, if there is one."""

    severity: Severity
    code: str
    clause: str
    msg_id: str | None
    agent: str | None
    msg: str


@frozen
class Fault:
    """A broken rule, not yet tied to a message."""

    code: str
    clause: str
    msg: str

    def found(
        self, severity: Severity, msg_id: str | None = None, agent: str | None = None
    ) -> CaseFinding:
        return CaseFinding(severity, self.code, self.clause, msg_id, agent, self.msg)


@frozen
class Flaw:
    """A SHOULD that a party missed. Its message counts, and its run of clean rounds ends (1.2)."""

    agent: str
    clause: str
    reason: str
    msg_id: str


class RefusalError(Exception):
    """Raised by a rule before it has changed anything. It never leaves the fold."""

    def __init__(self, *faults: Fault, penalty: str | None = None) -> None:
        self.faults = faults
        self.penalty = penalty


def refusal(code: str, clause: str, msg: str) -> RefusalError:
    return RefusalError(Fault(code, clause, msg))


def shown(value: object) -> str:
    """Any JSON value, short and harmless enough for a sentence."""
    match value:
        case str():
            return repr(value if len(value) <= _MOST_SHOWN else value[:_MOST_SHOWN] + "…")
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case int() if value.bit_length() > _MOST_SHOWN:
            return "a huge number"
        case int() | float():
            return str(value)
        case list():
            return "a list" if value else "an empty list"
    return "an object"
