"""Items, the protocol's examples and arbitrary JSON, for the handoff tests."""

import json
from hashlib import sha256

from hypothesis import strategies as st

from tests.support import FIXTURES
from upheld.domain.handoff.digests import Item


def fixture(name):
    return json.loads((FIXTURES / "handoff" / f"{name}.json").read_bytes())


def pin_id(label):
    return sha256(f"pin-{label}".encode()).hexdigest() + "i0"


def c_hash(label):
    return "sha256:" + sha256(f"content-{label}".encode()).hexdigest()


def items_of(size):
    return [Item(pin_id(number), c_hash(number)) for number in range(size)]


def flipped(text, position):
    """The text with one hex digit changed."""
    digit = f"{int(text[position], 16) ^ 1:x}"
    return text[:position] + digit + text[position + 1 :]


def nested(depth):
    value = []
    for _ in range(depth - 1):
        value = [value]
    return value


EXAMPLES = fixture("examples")
AWKWARD = [None, True, -1, 1.5, 10**400, float("nan"), float("inf"), "", "\ud800", [], [[]], {}]
ANY_JSON = st.recursive(
    st.sampled_from(AWKWARD) | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)
