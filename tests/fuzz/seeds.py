"""Where fuzzing starts: the fixtures, and the texts that the unit tests are written with."""

import ast
import json
import re

from tests.support import FIXTURES, ROOT
from tests.support.pinning import OURS
from upheld.domain import sync
from upheld.domain.handoff import bundles, digests

_SHORTEST = 12


def files(pattern):
    return [path.read_bytes() for path in sorted(FIXTURES.glob(pattern))]


def column(pattern, key):
    return [json.loads(line)[key].encode() for file in files(pattern) for line in file.splitlines()]


def literals(pattern):
    found = {
        node.value.encode(errors="replace") if isinstance(node.value, str) else node.value
        for path in (ROOT / "tests").rglob(pattern)
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
    }
    return sorted(text for text in found if len(text) >= _SHORTEST)


def excerpts(texts, size):
    """The texts cut into pieces of whole lines, since a short input is quick to try."""
    pieces = (re.findall(rb"(?s).{1,%d}(?:\n|\Z)" % size, text) for text in texts)
    return sorted({piece for each in pieces for piece in each})


def as_json(*values):
    return [json.dumps(value).encode() for value in values]


def pins_files():
    cases = json.loads(*files("handoff/state-cases.json"))
    return [json.dumps(case["pins"]).encode() for case in cases]


def bundle():
    pins = OURS.chain(2, text="A note")
    return [json.dumps(bundles.bundle(pins[0].id, pins, OURS.key, OURS.sign)).encode()]


def proof():
    offer = json.loads(*files("handoff/examples.json"))["E1_offer"]
    items = digests.items_in(offer)
    return [json.dumps(value).encode() for value in (offer, digests.prove(items, items[0].pin_id))]


def batch():
    return [sync.batch_of([sync.line_of(pin) for pin in OURS.chain(2, text="A note")])]


def payloads():
    messages = json.loads(*files("maip/cases/valid-two-rounds.json"))["messages"]
    return [json.dumps(message["payload"]).encode() for message in messages]
