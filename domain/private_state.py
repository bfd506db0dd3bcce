"""Everything that the ledger's private store holds: its name, its encoding, and how much is kept.

A stored name is a key's prefix and then what its comment lists, joined by `/`. Users' stores have
these names, so a value that changes its shape needs a new prefix.
"""

import json
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from attrs import frozen

Value = TypeVar("Value")


@frozen
class Encoding(Generic[Value]):
    encode: Callable[[Value], bytes]
    decode: Callable[[bytes], Value]


@frozen
class StateKey(Generic[Value]):
    prefix: str
    encoding: Encoding[Value]
    kept: int | None = None  # how many of the values last written; None keeps all

    def name(self, *parts: object) -> str:
        return self.prefix + "/".join(map(str, parts))


_BYTES = Encoding[bytes](bytes, bytes)
_TEXT = Encoding[str](str.encode, lambda stored: stored.decode(errors="replace"))
_JSON = Encoding[Any](lambda value: json.dumps(value).encode(), json.loads)
_FLAG = Encoding[bool](lambda is_set: b"1" if is_set else b"", bool)

# The ledger and its contract.
ACCEPTED_CONTRACT = StateKey("contract/", _BYTES)  # digest: the file
SEALED_TEXT = StateKey("text/1/", _BYTES)  # digest: what `private_text` sealed
INTACT_PINS = StateKey("intact/1", _BYTES)  # kind of pin: digests of those found intact
SYNC_BOOKMARKS = StateKey("sync/1/", _JSON)  # digest of a remote's address: each ref's place

# Runs.
RUN_LOG = StateKey("log/", _TEXT, kept=100)  # pin: its output beyond the tail
OVERTAKEN = StateKey("overtaken/1/", _FLAG)  # pin of a pass: a later run is unrecorded
BUILT_FROM = StateKey("built/1/", _TEXT)  # work tree, invocation: its last pass's subject
STAMP = StateKey("stamp/1/", _JSON, kept=500)  # pin of a run: its surroundings
TRACE = StateKey("trace/1/", _JSON, kept=200)  # pin of a run: what its probes saw
WRITTEN_BY_CHECKS = StateKey("written/1/", _JSON)  # work tree: the ignored files that checks write
REWRITING_PART = StateKey("rewriting-part/1/", _TEXT)  # invocation: that of a part of it

# The gate.
PAUSED = StateKey("gate/paused", _FLAG)
HEARTBEAT = StateKey("gate/heartbeat/1", _JSON)  # when a session last started, and how
RECEIPT = StateKey("receipt/1/", _BYTES)  # work tree: its last receipt
TURN_FINDINGS = StateKey("turn-findings/1/", _JSON)  # work tree: what no diff will show again
OLD_FAILURE = StateKey("old-failure/1/", _TEXT, kept=100)  # first tree, invocation: a pin
DISCARDED = StateKey("discarded/1/", _JSON, kept=100)  # work tree, name: files and their trees
QUESTION = StateKey("question/1/", _JSON)  # work tree: the last stop's session and question
HANDOVER = StateKey("handover/", _TEXT, kept=400)  # root and session: a draft, then its offer

# MAIP cases and reviews.
DOSSIER = StateKey("maip/dossier/", _TEXT)  # its SHA-256
NAMES_TO_MASK = StateKey("maip/names/", _JSON)  # case
BLIND_POSITION = StateKey("maip/position/", _JSON)  # case, commitment: the message and its salt
PASTED_REPLY = StateKey("maip/pasted/1/", _JSON)  # case, name: its digest, and any refusal
UNFINISHED_REVIEW = StateKey("review/unfinished/", _TEXT)  # digest of its plan: its case
REVIEW_ANSWER = StateKey("review/answer/", _JSON, kept=2000)  # case, and a call or `calls`
