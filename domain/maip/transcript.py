"""A round file: reading it so that no other reader could see something else, and who wrote it.

Our files carry Ed25519 signatures beside the seals. They show that the holders of the listed keys
wrote these messages, and that the orchestrator put them in this order. Whose the keys are, a reader
must learn from elsewhere.
"""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from attrs import frozen

from upheld.domain.documents import (
    MAX_DEPTH,
    is_deeper_than,
    not_json,
    refuse_constant,
    refuse_dense,
)
from upheld.domain.errors import InputError
from upheld.domain.ledger.pins import text_in
from upheld.domain.ledger.signatures import signature_holds
from upheld.domain.maip.findings import CaseFinding
from upheld.domain.maip.messages.seals import (
    BLOCK_KEY,
    BLOCK_VERSION,
    authored_bytes,
    canonical,
    head_bytes,
    id_of,
    sender_of,
)
from upheld.domain.maip.vocabulary import DELEGATED_OFFICES
from upheld.domain.wording import listed

_SHAPE = "a JSON object with `case_id`, `ledger_sha256` and a list of `messages`"
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep, which is the limit"
_MAX_DIGITS = 4000
MAX_MESSAGES = 50_000

_UNSIGNED = "There are no Ed25519 signatures: the seals show no author, and anyone can redo them."


@frozen
class Transcript:
    """A round file's header and messages. A header field that is not text is empty here."""

    case_id: str
    ledger_sha256: str
    messages: list[Any]  # any JSON values


def transcript_in(document: Any) -> Transcript:
    if not isinstance(document, dict):
        raise InputError(f"This is no round file, which is {_SHAPE}. Put the messages in one.")
    messages = document.get("messages")
    if not isinstance(messages, list) or not messages:
        raise InputError(f"There are no messages to check. A round file is {_SHAPE}.")
    if len(messages) > MAX_MESSAGES:
        raise InputError(f"The round file is over the limit of {MAX_MESSAGES:,} messages.")
    return Transcript(text_in(document, "case_id"), text_in(document, "ledger_sha256"), messages)


def parse_document(text: str, name: str) -> Any:
    """The value of a JSON text, with `1` and `1.0` kept apart. `name` is what an error calls it."""
    refuse_dense(text, name)
    try:
        document = json.loads(
            text,
            object_pairs_hook=_object,
            parse_int=_integer,
            parse_float=_finite,
            parse_constant=refuse_constant,
        )
        if is_deeper_than(document, MAX_DEPTH):
            raise ValueError(_TOO_DEEP)
        if _SURROGATE_ESCAPE.search(text):
            canonical(document)
    except json.JSONDecodeError as error:
        raise not_json(error, name) from None
    except RecursionError:
        raise InputError(f"{name} cannot be checked: {_TOO_DEEP}.") from None
    except UnicodeEncodeError as error:
        half = ascii(error.object[error.start])
        raise InputError(f"{name} cannot be checked: {half} is half of a character.") from None
    except ValueError as error:
        raise InputError(f"{name} cannot be checked: {error}.") from None
    return document


def document_text(document: Any) -> str:
    """A file as the authors' referee writes it."""
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A seal covers only the last of two values, while a person may read the first."""
    made = dict(pairs)
    if len(made) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r:.80} occurs twice in one object. Keep one")
    return made


def _integer(digits: str) -> int:
    if len(digits) > _MAX_DIGITS:
        raise ValueError(f"a number has more than {_MAX_DIGITS:,} digits, which is the limit")
    return int(digits)


def _finite(digits: str) -> float:
    if math.isinf(number := float(digits)):
        raise ValueError(f"the number {digits:.40} is too large")
    return number


def authorship_findings(document: dict[str, Any], transcript: Transcript) -> list[CaseFinding]:
    """Whether the file's Ed25519 signatures hold, if it has or promises any."""
    messages = [message for message in transcript.messages if isinstance(message, dict)]
    declared = _declared_keys(messages)
    if BLOCK_KEY not in document:
        if declared:
            return [_broken(f"A CALL lists keys, but the `{BLOCK_KEY}` signatures are gone.")]
        return [CaseFinding("info", "HASH", "4.1", None, None, _UNSIGNED)]

    block = document[BLOCK_KEY]
    if not _is_readable(block):
        shape = f"`v`: {BLOCK_VERSION}, `keys`, `signatures` and `head`"
        return [_broken(f"`{BLOCK_KEY}` is damaged or from a later version. It needs {shape}.")]
    return [
        *_key_findings(block["keys"], declared),
        *_message_findings(block["keys"], block["signatures"], messages),
        _head_finding(block["keys"], block["head"], transcript, messages),
    ]


def _is_readable(block: Any) -> bool:
    if not isinstance(block, dict) or block.get("v") != BLOCK_VERSION:
        return False
    parts = [block.get(name) for name in ("keys", "signatures", "head")]
    return all(
        isinstance(part, dict) and all(isinstance(value, str) for value in part.values())
        for part in parts
    )


def _declared_keys(messages: list[dict[str, Any]]) -> list[tuple[str, str]]:
    """Each agent and key that a CALL names. Whoever speaks as ADJ is held to the adjudicator's."""
    declared: list[tuple[Any, Any]] = []
    calls = [_part(each, "payload") for each in messages if each.get("msg_type") == "CALL"]
    for call in calls:
        if isinstance(roster := call.get("participants"), list):
            entries = [entry for entry in roster if isinstance(entry, dict)]
            declared += [(entry.get("agent_id"), entry.get("key")) for entry in entries]
        adjudicator = _part(call, "responsibility_chain").get("adjudicator")
        declared.append((adjudicator, call.get("adjudicator_key")))
    adjudicator_keys = (call.get("adjudicator_key") for call in calls)
    if key := next(filter(None, adjudicator_keys), None):
        declared += [(sender_of(each), key) for each in messages if _role(each) == "ADJ"]
    return sorted({(str(agent), str(key).lower()) for agent, key in declared if key})


def _key_findings(keys: dict[str, str], declared: list[tuple[str, str]]) -> Iterator[CaseFinding]:
    for agent, key in declared:
        if keys.get(agent, key).lower() != key:
            yield _broken(f"The key listed for {agent} is not the one in the CALL.", agent=agent)
    holders = defaultdict(list)
    for agent, key in keys.items():
        holders[key.lower()].append(agent)
    for agents in holders.values():
        if len(agents) > 1:
            shared = f"{listed(agents)} sign with one key, so they may be one party."
            yield CaseFinding("warning", "HASH", "2.2", None, agents[0], shared)


def _message_findings(
    keys: dict[str, str], signatures: dict[str, str], messages: list[dict[str, Any]]
) -> Iterator[CaseFinding]:
    for message in messages:
        msg_id, agent = id_of(message), sender_of(message)
        if msg_id not in signatures:
            yield _broken("The message has no Ed25519 signature.", msg_id, agent)
        elif agent not in keys:
            yield _broken(f"No key is listed for its sender, {agent}.", msg_id, agent)
        elif not _is_authored(message, keys[agent], signatures[msg_id]):
            yield _broken(f"This is not the message that {agent} signed.", msg_id, agent)
    for msg_id in sorted(signatures.keys() - map(id_of, messages)):
        yield _broken("The message was signed, but is gone from the file.", msg_id)


def _is_authored(message: dict[str, Any], key: str, signature: str) -> bool:
    try:
        return signature_holds(key, authored_bytes(message), signature)
    except ValueError:
        return False


def _head_finding(
    keys: dict[str, str], head: dict[str, str], whole: Transcript, messages: list[dict[str, Any]]
) -> CaseFinding:
    signer = head.get("agent_id", "")
    if not _may_seal(signer, messages):
        return _broken("The chain's head is not signed by the case's orchestrator.")
    key = keys.get(signer, "")
    try:
        last_hash = messages[-1].get("hash")
        signed = head_bytes(whole.case_id, whole.ledger_sha256, len(whole.messages), last_hash)
    except ValueError:
        return _broken("The chain's head cannot be read.")
    if not signature_holds(key, signed, head.get("sig", "")):
        return _broken(
            f"This is not the chain that {signer} signed: messages were cut off, added or resealed."
        )
    advice = f"{signer} signed the chain with ed25519:{key}. Compare that with a key you trust."
    return CaseFinding("info", "HASH", "11.3", None, signer, advice)


def _may_seal(signer: str, messages: list[dict[str, Any]]) -> bool:
    """Whether it sent the first CALL or, before there is one, first spoke as the orchestrator."""
    calls = (each for each in messages if each.get("msg_type") == "CALL")
    others = (each for each in messages if _role(each) in ("ORC", "ORC-EVT", "ORC-VAL"))
    if first := next(calls, None) or next(others, None):
        return signer == sender_of(first)
    # Probes and statements may be the work of other parties, and then name no orchestrator.
    return all(_role(each) in DELEGATED_OFFICES for each in messages)


def _role(message: dict[str, Any]) -> str:
    return text_in(message.get("from"), "role")


def _part(holder: dict[str, Any], name: str) -> dict[str, Any]:
    part = holder.get(name)
    return part if isinstance(part, dict) else {}


def _broken(msg: str, msg_id: str = "", agent: str = "") -> CaseFinding:
    return CaseFinding("violation", "HASH", "11.3", msg_id or None, agent or None, msg)
