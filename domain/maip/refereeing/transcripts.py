"""A round file: its JSON, read so that no other reader could see something else in it."""

import json
import math
import re
from collections import Counter
from typing import Any, NoReturn

from attrs import frozen

from upheld.domain.documents import refuse_dense
from upheld.domain.errors import InputError
from upheld.domain.handoff.values import MAX_DEPTH, decoded
from upheld.domain.maip.messages.sealing import canonical

_SHAPE = "a JSON object with `case_id`, `ledger_sha256` and a list of `messages`"
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep, which is the limit"
_MAX_DIGITS = 4000
MAX_MESSAGES = 50_000


@frozen
class Transcript:
    """A header field that is not text is empty here. The messages may be any JSON values."""

    case_id: str
    ledger_sha256: str
    messages: list[Any]


def transcript_in(document: Any) -> Transcript:
    if not isinstance(document, dict):
        raise InputError(f"This is no round file, which is {_SHAPE}. Put the messages in one.")
    messages = document.get("messages")
    if not isinstance(messages, list) or not messages:
        raise InputError(f"There are no messages to check. A round file is {_SHAPE}.")
    if len(messages) > MAX_MESSAGES:
        raise InputError(f"The round file is over the limit of {MAX_MESSAGES:,} messages.")
    return Transcript(
        _text(document.get("case_id")), _text(document.get("ledger_sha256")), messages
    )


def parse_document(text: str, name: str) -> Any:
    """The value of a JSON text, with `1` and `1.0` kept apart. `name` is what an error calls it."""
    refuse_dense(text, name)
    try:
        document = json.loads(
            text,
            object_pairs_hook=_object,
            parse_int=_integer,
            parse_float=_finite,
            parse_constant=_refuse_constant,
        )
        _limit_depth(document)
        if _SURROGATE_ESCAPE.search(text):
            canonical(document)
    except json.JSONDecodeError:
        decoded(text, name)  # raises, with the place and the likely cause
        raise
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


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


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


def _refuse_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a JSON number")


def _limit_depth(document: Any) -> None:
    level: list[Any] = [[document]]
    for _ in range(MAX_DEPTH + 1):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
    if level:
        raise ValueError(_TOO_DEEP)
