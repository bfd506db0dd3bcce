"""A message's envelope (4.1). Its payload and its seals are checked elsewhere."""

from datetime import datetime
from typing import Any, NamedTuple

from upheld.domain.maip.findings import Fault, RefusalError, refusal, shown
from upheld.domain.maip.messages.shapes import is_text, is_texts
from upheld.domain.maip.vocabulary import MESSAGE_TYPES, ROLES, TIERS, VERSION

_YEARS = range(1900, 9000)  # leaves room to add any deadline


class Envelope(NamedTuple):
    """A message whose envelope has been found whole, and to belong to the case."""

    msg_id: str
    kind: str
    round: int
    agent: str
    role: str
    tier: str
    to: list[str]
    in_reply_to: str | None
    time: datetime
    payload: dict[str, Any]


def opened(raw: Any, case_id: str, ledger_sha256: str) -> Envelope:
    """The message in `raw`, if its envelope is whole and belongs to this case."""
    if not isinstance(raw, dict):
        raise refusal("L1", "4.1", f"A message must be an object, and this is {shown(raw)}.")
    get = raw.get
    if get("maip_version") != VERSION:
        raise _misshapen(raw, "maip_version", f"the text {VERSION!r}", clause="14")
    if not is_text(msg_id := get("msg_id", "")):
        raise _misshapen(raw, "msg_id", "text that is not empty")
    if (kind := get("msg_type", "")) not in MESSAGE_TYPES:
        raise _misshapen(raw, "msg_type", f"one of {', '.join(MESSAGE_TYPES)}")
    if get("case_id") != case_id:
        raise _misshapen(raw, "case_id", f"this case's, {shown(case_id)}")
    if type(number := get("round")) is not int or number < 0:
        raise _misshapen(raw, "round", "a whole number, 0 or more")
    if not isinstance(payload := get("payload"), dict):
        raise _misshapen(raw, "payload", "an object")
    agent, role, tier = _sender(raw)
    to, in_reply_to = _addressing(raw)
    time = _time(raw)
    if get("ledger_sha256") != ledger_sha256:
        raise _wrong_dossier(raw)
    return Envelope(msg_id, kind, number, agent, role, tier, to, in_reply_to, time, payload)


def origin(raw: Any) -> tuple[str | None, str | None]:
    """A message's id and sender, as far as a damaged envelope shows them."""
    if not isinstance(raw, dict):
        return None, None
    msg_id, sender = raw.get("msg_id"), raw.get("from")
    agent = sender.get("agent_id") if isinstance(sender, dict) else None
    return msg_id if is_text(msg_id) else None, agent if is_text(agent) else None


def other_dossier() -> RefusalError:
    """The refusal of a message that cites another dossier's hash."""
    sentence = (
        "The message is about another dossier: its `ledger_sha256` is not this case's. "
        "Its sender's trust in this case falls to 0."
    )
    return RefusalError(Fault("L3", "3.3", sentence), penalty="L3")


def _sender(raw: dict[str, Any]) -> tuple[str, str, str]:
    sender = raw.get("from")
    if not isinstance(sender, dict):
        raise _misshapen(raw, "from", "an object with `agent_id`, `role` and `tier`")
    if not is_text(agent := sender.get("agent_id", "")):
        raise _misshapen(sender, "agent_id", "text that is not empty")
    if (role := sender.get("role", "")) not in ROLES:
        raise _misshapen(sender, "role", f"one of {', '.join(ROLES)}")
    if (tier := sender.get("tier", "")) not in TIERS:
        raise _misshapen(sender, "tier", f"one of {', '.join(TIERS)}")
    return agent, role, tier


def _addressing(raw: dict[str, Any]) -> tuple[list[str], str | None]:
    if not (to := raw.get("to")) or not is_texts(to):
        raise _misshapen(raw, "to", 'a list of agent ids, or ["*"]')
    if (in_reply_to := raw.get("in_reply_to")) is not None and type(in_reply_to) is not str:
        raise _misshapen(raw, "in_reply_to", "a message's id, or null")
    return to, in_reply_to


def _time(raw: dict[str, Any]) -> datetime:
    try:
        time = datetime.fromisoformat(raw["issued_at"])
    except (KeyError, TypeError, ValueError):
        time = None
    if time is None or time.tzinfo is None or time.year not in _YEARS:
        raise _misshapen(raw, "issued_at", "a time with its offset, like 2026-09-01T09:00:00+08:00")
    return time


def _wrong_dossier(raw: dict[str, Any]) -> RefusalError:
    if is_text(raw.get("ledger_sha256")):
        return other_dossier()
    return _misshapen(raw, "ledger_sha256", "the SHA-256 of the dossier")


def _misshapen(holder: dict[str, Any], name: str, wanted: str, clause: str = "4.1") -> RefusalError:
    if name not in holder:
        return refusal("L1", "4.1", f"The envelope's `{name}` is missing. It must be {wanted}.")
    found = shown(holder[name])
    return refusal("L1", clause, f"The envelope's `{name}` is {found}. It must be {wanted}.")
