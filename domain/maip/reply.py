"""From what a participant wrote, as prose or as JSON, to a payload that is fit to seal."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from upheld.domain.errors import InputError
from upheld.domain.maip.pasted_json import GAP, QUOTE, mended_value
from upheld.domain.maip.vocabulary import FILED_FOR, TEST_RESULT
from upheld.domain.masking.shapes import redact

MAX_REPLY_CHARS = 1_000_000
_MAX_DEPTH = 20
_MAX_FALSE_STARTS = 2000
_MAX_MENDS = 10
_MAX_QUOTATIONS = 100
NO_CHALLENGE = "NO_CHALLENGE"  # the reply `{}`, which is no message

_OPENING = re.compile(rf"[{{｛]{GAP}(?:{QUOTE}|[}}｝]|//)")
_NO_LAYOUT = str.maketrans("", "", " \t\r\n+-#\\")
_SHARE = re.compile(r"\s*([0-9]{0,3}\.?[0-9]{1,20})\s*(%?)\s*")

# The field that gives each type away, in the order that they are tried.
_TELLS = {
    "checked_at": "RECEIPT",
    "evidence_grade": "POSITION",
    "target_claim": "CHALLENGE",
    "challenge_type": "CHALLENGE",
    "response": "REBUTTAL",
    "decision": "ADJUDICATION",
    "weighted_agreement": "CONVERGENCE_REPORT",
    "verdict": "POSITION",
}
_TELLING_KEY = re.compile(
    r"""[{,｛，]\s*["“＂'](?:verdict|response|target_claim)["”＂']\s*[:：]""", re.IGNORECASE
)
_CAPITALS = ("verdict", "revised_verdict", "evidence_grade", "challenge_type", "response")
_LINKS = ("agent_id", "target_agent", "target_msg_id", "in_reply_to_challenge")
_VERBATIM = frozenset({*_LINKS, "ledger_sha256", "signature"})
# Fields that only Upheld may write. A participant's are dropped.
_NOT_ITS_OWN = (
    "corrected_grade",
    FILED_FOR,
    TEST_RESULT,
    "unchecked_refs",
    "ledger_sha256",
    "msg_type",
    "penalties",
)


class ParticipantReply(NamedTuple):
    msg_type: str
    payload: dict[str, Any]
    dossier_hash: Any = None  # of the dossier that it says it read, if it says


def read_reply(text: str, prompt: str = "", dossier: str = "") -> ParticipantReply:
    """The last JSON object that is a payload or an envelope. Who sent it is never read from it.

    One that stands in the `prompt` is a quotation, and displaces no answer. Nor is one from the
    `dossier` an answer when it comes among prose, which may well be warning of it.
    """
    if len(text) > MAX_REPLY_CHARS:
        raise InputError(f"The reply is over the limit of {MAX_REPLY_CHARS:,} characters.")
    text = _said_in(text.replace("\r\n", "\n"))
    objects = list(_objects_in(text))
    replies = [(reply, span) for found, span in objects if (reply := _reply_in(found))]
    rest = replies[-1][1].stop if replies else 0
    # A draft must not be filed in place of a final answer that is broken.
    if broken := _TELLING_KEY.search(text, rest):
        line = text.count("\n", 0, broken.start()) + 1
        raise InputError(
            f"The answer around line {line} of the reply is not a whole JSON object of the form "
            "that the packet asks for. Check its quotes and commas, and that it was not cut off."
        )
    if replies:
        return _own_answer(replies, text, prompt, dossier)
    if any(not found for found, _ in objects):
        return ParticipantReply(NO_CHALLENGE, {})
    raise InputError("The reply holds no JSON object with the fields that the packet asks for.")


def _own_answer(
    replies: list[tuple[ParticipantReply, slice]], text: str, prompt: str, dossier: str
) -> ParticipantReply:
    """The last reply that is not a quotation from the prompt."""
    given = _bare(prompt) if len(replies) > 1 else ""
    latest = replies[-_MAX_QUOTATIONS:]
    own = [(reply, span) for reply, span in latest if _bare(text[span]) not in given]
    reply, span = own[-1] if own else replies[0]
    if _has_prose(text, span) and _bare(text[span]) in _bare(dossier):
        raise InputError("The reply only quotes JSON from the dossier. Give your own answer.")
    return reply


def _has_prose(text: str, answer: slice) -> bool:
    return bool((text[: answer.start] + text[answer.stop :]).replace("```json", "").strip("` \r\n"))


def _bare(text: str) -> str:
    """The text less its layout, a diff's marks and a string's escapes, which a quoter may drop."""
    return text.translate(_NO_LAYOUT)


def _objects_in(text: str) -> Iterator[tuple[dict[str, Any], slice]]:
    """The outermost JSON objects among prose, each with its place."""
    decoder = json.JSONDecoder(parse_constant=str, strict=False)
    position = false_starts = 0
    while (start := _OPENING.search(text, position)) and false_starts < _MAX_FALSE_STARTS:
        try:
            try:
                value, position = decoder.raw_decode(text, start.start())
            except json.JSONDecodeError:
                false_starts += 1
                if false_starts > _MAX_MENDS:
                    raise
                value, length = mended_value(decoder, text[start.start() :])
                position = start.start() + length
        except json.JSONDecodeError as error:  # what lies inside a broken object is no answer
            position = error.pos + len(text) - len(error.doc)
        except (ValueError, RecursionError):
            position, false_starts = start.end(), false_starts + 1
        else:
            yield value, slice(start.start(), position)


def redacted(value: Any, mask: Callable[[str], str], depth: int = 0) -> Any:
    """A payload with personal data masked (§11.1). This comes before any hashing."""
    if depth > _MAX_DEPTH:
        raise InputError(f"The reply is nested more than {_MAX_DEPTH} levels deep.")
    if isinstance(value, str):
        return mask(value.encode(errors="replace").decode())
    if isinstance(value, list):
        return [redacted(each, mask, depth + 1) for each in value]
    if isinstance(value, dict):
        return {
            redacted(key, redact): each if _is_link(key, each) else redacted(each, mask, depth + 1)
            for key, each in value.items()
        }
    return str(value) if value in (float("inf"), float("-inf")) else value


def _is_link(key: str, value: Any) -> bool:
    return key in _VERBATIM and isinstance(value, str) and value.isprintable()


def _reply_in(found: dict[str, Any]) -> ParticipantReply | None:
    """The reply that a JSON object is, if its fields show a type of message."""
    # The fields may be in an envelope, or in a wrapper such as {"position": {...}}.
    wrapped = next(iter(found.values())) if len(found) == 1 else None
    inner = found.get("payload", wrapped)
    fields = inner if isinstance(inner, dict) else found
    payload = {key.strip().lower(): value for key, value in fields.items()}
    told = next((kind for field, kind in _TELLS.items() if field in payload), None)
    if told == "POSITION" and "target_claim" in payload:  # a challenge may grade its evidence
        told = "CHALLENGE"
    elif told == "POSITION" and "response" in payload and "verdict" not in payload:
        told = "REBUTTAL"
    kind = found.get("msg_type", told)
    if not isinstance(kind, str):
        return None
    dossier_hash = found.get("ledger_sha256", payload.get("ledger_sha256"))
    if kind.upper() == "RECEIPT":  # its own signature covers its fields
        return ParticipantReply("RECEIPT", payload, dossier_hash)
    own = {key: _tidied(key, value) for key, value in payload.items() if key not in _NOT_ITS_OWN}
    return ParticipantReply(kind.upper(), own, dossier_hash)


def _tidied(field: str, value: Any) -> Any:
    """The protocol's spelling of a value that can mean only one thing."""
    if field == "assertions" and isinstance(value, dict):
        return {name: v.strip().lower() if isinstance(v, str) else v for name, v in value.items()}
    if field == "blocking" and value is False:
        return None
    if not isinstance(value, str):
        return value
    if field == "blocking":
        return value.strip().upper() or None
    if field in _CAPITALS:
        return value.strip().upper()
    if field in ("evidence_refs", "reservations"):
        return [] if value.strip().lower() in ("", "none", "n/a") else [value]
    if field in ("confidence", "revised_confidence") and (share := _SHARE.fullmatch(value)):
        return float(f"{share[1]}e-2" if share[2] else share[1])
    return value


def _said_in(output: str) -> str:
    """The agent's own words, where its program prints events in JSON; or else the output itself.

    A tool's result is left out, since it may quote anything, such as a verdict.
    """
    said = [words for event in _events(output) if (words := _words_of(event)) is not None]
    return "".join(said) if said else output


def _events(output: str) -> list[Any]:
    """One JSON value, or one on each line that starts like one."""
    if '"type"' not in output and '"stats"' not in output:
        return []
    for parts in ([output], [line for line in output.splitlines() if line.startswith("{")]):
        try:
            values = [json.loads(part) for part in parts]
        except (ValueError, RecursionError):
            continue
        return values[0] if len(values) == 1 and isinstance(values[0], list) else values
    return []


def _words_of(event: Any) -> str | None:
    match event:
        case {"type": "message", "role": "assistant", "content": str(piece), "delta": True}:
            return piece  # Gemini CLI, which may cut anywhere
        case (
            {"type": "result", "result": str(words)}  # Claude Code
            | {"type": "item.completed", "item": {"type": "agent_message", "text": str(words)}}
            | {"type": "message", "role": "assistant", "content": str(words)}
            | {"response": str(words), "stats": dict()}  # Gemini CLI, at its end
            | {"type": "assistant.message", "data": {"content": str(words)}}  # Copilot CLI
            | {"type": "text", "part": {"text": str(words)}}  # OpenCode
        ):
            return f"{words}\n"
    return None
