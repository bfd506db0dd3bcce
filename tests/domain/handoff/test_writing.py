import pytest

from tests.domain.handoff.sets import EXAMPLES, c_hash, items_of, pin_id
from upheld.domain.errors import InputError
from upheld.domain.handoff.digests import items_in
from upheld.domain.handoff.fields import Mismatch
from upheld.domain.handoff.manifest import ack_payload, offer_payload

NONCE = "n" * 16
OFFER = {"predecessor": "idq1a", "successor": "idq1b", "items": items_of(1), "nonce": NONCE}
ACK = {
    "offer_id": pin_id(0),
    "successor": "idq1b",
    "set_digest": c_hash(0),
    "checked": 1,
    "mismatch": None,
    "nonce": NONCE,
}


def test_e1_is_written_sorted_and_without_empty_fields():
    example = EXAMPLES["E1_offer"]
    assert offer_payload(items=items_in(example), nonce=example["nonce"], **example["handoff"]) == {
        "kind": "offer",
        "handoff": {name: value for name, value in example["handoff"].items() if value},
        "items": sorted(example["items"], key=lambda item: item["pinId"]),
        "setDigest": example["setDigest"],
        "nonce": example["nonce"],
    }


@pytest.mark.parametrize("name", ["E2_ack_complete", "E3_ack_mismatch"])
def test_the_example_acks(name):
    ack = EXAMPLES[name]
    mismatch = ack["mismatch"] and Mismatch(**ack["mismatch"])
    fields = (ack["offer"], ack["successor"], ack["setDigest"], ack["checked"])
    assert ack_payload(*fields, mismatch, ack["nonce"]) == ack


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("predecessor", ""),
        ("successor", "anyone"),
        ("items", []),
        ("items", items_of(513)),
        ("nonce", "n" * 15),
        ("nonce", "n" * 65),
        ("task", "task"),
        ("prev", ""),
        ("note", "n" * 257),
    ],
)
def test_an_offer_that_breaks_a_rule_is_refused(name, value):
    with pytest.raises(InputError, match=name):
        offer_payload(**OFFER | {name: value})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("successor", "anyone"),
        ("checked", True),
        ("checked", 513),
        ("mismatch", Mismatch(-1, c_hash(0), c_hash(1))),
        ("mismatch", Mismatch(0, c_hash(0), "missing")),
        ("nonce", ""),
    ],
)
def test_an_ack_that_breaks_a_rule_is_refused(name, value):
    with pytest.raises(InputError, match=name):
        ack_payload(**ACK | {name: value})
