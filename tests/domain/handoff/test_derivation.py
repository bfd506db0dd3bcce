import json
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.domain.handoff.sets import ANY_JSON, AWKWARD, EXAMPLES, c_hash, fixture, nested, pin_id
from upheld.domain.handoff.digests import Item, content_hash
from upheld.domain.handoff.manifest import HANDOFF, offer_payload
from upheld.domain.handoff.reported_pins import ReportedPin, reported_in
from upheld.domain.handoff.state import derive

CASES = fixture("state-cases")
E1, E2, E3 = (EXAMPLES[name] for name in ("E1_offer", "E2_ack_complete", "E3_ack_mismatch"))
GIVER, TAKER = E1["handoff"]["predecessor"], E1["handoff"]["successor"]
OFFER = ReportedPin(E2["offer"], GIVER, HANDOFF, E1)
TWIN = OFFER._replace(pin_id=pin_id("twin"))
FULL = ReportedPin(pin_id("full"), TAKER, HANDOFF, E2)
MISMATCH = ReportedPin(pin_id("mismatch"), TAKER, HANDOFF, E3)


def derived(*reported_pins):
    """The derivation, which must be the same in every order."""
    first, *others = (derive(OFFER.pin_id, order) for order in permutations(reported_pins))
    assert all(other == first for other in others)
    return first


def saying(reported, **fields):
    return reported._replace(payload=reported.payload | fields)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_state_cases(case):
    result = derive(case["offer"], reported_in(json.dumps(case["pins"])))
    ignored = [each.pin_id for each in result.ignored]
    assert {"state": result.state, "ignored": ignored} == case["expect"]
    assert all(each.reason for each in (result, *result.ignored))


@given(st.lists(st.sampled_from(CASES), min_size=1, max_size=3), st.randoms())
def test_no_order_or_duplication_changes_a_derivation(cases, random):
    # The cases share pin ids, so a mixture holds reports that disagree.
    reported_pins = reported_in(json.dumps([pin for case in cases for pin in case["pins"]]))
    mixed = reported_pins + random.choices(reported_pins, k=5)
    random.shuffle(mixed)
    assert derive(cases[0]["offer"], mixed) == derive(cases[0]["offer"], reported_pins)


def test_e2_settles_e3_breaks_and_together_they_contradict():
    assert derived(OFFER, FULL).state == "SETTLED"
    broken = derived(OFFER, MISMATCH)
    assert (broken.state, broken.contradictions) == ("BROKEN", ())
    assert E1["items"][0]["pinId"] in broken.reason
    both = derived(OFFER, FULL, MISMATCH)
    assert (both.state, both.contradictions) == ("SETTLED", (MISMATCH.pin_id,))


@pytest.mark.parametrize(
    ("ours", "twins", "state"),
    [
        ({"height": 5}, [{"height": 6}], "OPEN"),
        ({"height": 6}, [{"height": 5}], "INVALID"),
        ({"height": 5}, [{"height": 5}], "INVALID"),
        ({"height": 5}, [{"height": 6}, {}], "INVALID"),
        ({"writer": "w", "seq": 1}, [{"writer": "w", "seq": 2}], "OPEN"),
        ({"writer": "w", "seq": 2}, [{"writer": "w", "seq": 1}], "INVALID"),
        ({"writer": "w", "seq": 1}, [{"writer": "x", "seq": 2}], "INVALID"),
        ({"confirmed": False}, [{}], "UNKNOWN"),
        ({}, [{"creator": TAKER}, {"path": "/other"}, {"confirmed": False}], "OPEN"),
        ({}, [{"payload": {"kind": "ack", "nonce": E1["nonce"]}}], "OPEN"),
        ({}, [{"payload": {"kind": "offer", "nonce": E1["nonce"]}}], "INVALID"),
    ],
)
def test_a_reused_nonce_spares_only_a_pin_shown_to_be_first(ours, twins, state):
    others = [TWIN._replace(pin_id=pin_id(number), **twin) for number, twin in enumerate(twins)]
    assert derived(OFFER._replace(**ours), *others).state == state


def test_an_acks_nonce_collides_across_offers():
    elsewhere = saying(MISMATCH, nonce=E2["nonce"], offer=TWIN.pin_id)
    assert derived(OFFER, FULL, elsewhere).state == "OPEN"
    assert derived(OFFER, FULL._replace(height=1), elsewhere._replace(height=2)).state == "SETTLED"


@pytest.mark.parametrize(
    ("change", "state"),
    [
        ({"payload": json.dumps(E1, sort_keys=True), "creator": f" {GIVER.upper()}"}, "SETTLED"),
        ({"pin_id": OFFER.pin_id.upper()}, "SETTLED"),
        ({"confirmed": False, "payload": {"forged": True}}, "SETTLED"),
        ({"readable": False, "payload": None, "creator": ""}, "SETTLED"),
        ({"payload": E1 | {"note": "other"}}, "UNKNOWN"),
        ({"creator": TAKER}, "UNKNOWN"),
        ({"path": "/other"}, "UNKNOWN"),
        ({"modified": True, "payload": "{"}, "INVALID"),
        ({"revoked": True}, "INVALID"),
    ],
)
def test_a_second_as_reported_the_offer(change, state):
    assert derived(OFFER, OFFER._replace(**change), FULL).state == state


@pytest.mark.parametrize(
    ("acks", "reason"),
    [
        ([FULL._replace(revoked=True)], "revoked"),
        ([FULL._replace(creator="errorAddr")], "not an `idq1`"),
        ([FULL._replace(creator=GIVER)], "not the successor"),
        ([saying(FULL, setDigest=c_hash(0))], "but the offer has"),
        ([saying(FULL, checked=True)], "`checked` must be an integer from 0 to 3"),
        ([saying(FULL, mismatch=False)], "`mismatch` must be an object"),
        ([saying(FULL, mismatch=E3["mismatch"] | {"index": 3})], "from 0 to 2"),
        ([saying(FULL, checked=1), saying(FULL, checked=True)], "disagree"),
    ],
)
def test_an_ignored_ack_has_its_reason(acks, reason):
    result = derived(OFFER, *acks)
    (ignored,) = result.ignored
    assert (result.state, ignored.pin_id) == ("OPEN", FULL.pin_id)
    assert reason in ignored.reason


def test_a_pin_on_another_path_is_no_ack():
    assert derived(OFFER, FULL._replace(path="/other")) == derived(OFFER)


def test_the_audit_tells_items_apart():
    items = [Item(pin_id(number), content_hash({})) for number in range(4)]
    offer = OFFER._replace(payload=offer_payload(GIVER, TAKER, items, E1["nonce"]))
    bodies = [{}, {"swapped": True}, {"text": "\ud800"}]
    pins = [ReportedPin(pin_id(number), GIVER, "/note", body) for number, body in enumerate(bodies)]
    result = derived(offer, *pins)
    assert result.state == "UNKNOWN"
    assert result.changed == (pin_id(1),)
    assert result.unhashable == (pin_id(2),)
    assert result.unseen == (pin_id(3),)


@pytest.mark.parametrize("value", AWKWARD, ids=lambda value: ascii(value)[:10])
def test_required_fields_decide_and_optional_ones_never_do(value):
    for name in ("kind", "handoff", "items", "setDigest", "nonce"):
        assert derived(saying(OFFER, **{name: value}), FULL).state == "INVALID"
    for name in ("kind", "offer", "successor", "setDigest", "checked", "nonce"):
        assert derived(OFFER, saying(FULL, **{name: value})).state == "OPEN"
    handoff = E1["handoff"] | {"task": value, "prev": value}
    offer = saying(OFFER, handoff=handoff, note=value, baselineHeight=value, other=value)
    assert derived(offer, offer, saying(FULL, note=value)).state == "SETTLED"


@given(ANY_JSON)
def test_an_arbitrary_payload_is_no_offer_and_harms_no_other(value):
    assert derived(OFFER._replace(payload=value)).state in ("INVALID", "UNKNOWN")
    assert derived(OFFER, FULL, TWIN._replace(payload=value)).state == "SETTLED"


def test_a_payload_past_the_nesting_limit_is_unreadable():
    for payload in (nested(5000), "[" * 100_000):
        assert derived(OFFER._replace(payload=payload)).state == "UNKNOWN"
