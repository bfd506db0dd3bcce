import json
import struct
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.domain.handoff.sets import EXAMPLES, c_hash, fixture, flipped, items_of, nested, pin_id
from tests.support import SHARED
from upheld.domain.canonical import canonical_json
from upheld.domain.documents import MAX_DEPTH
from upheld.domain.errors import InputError
from upheld.domain.handoff import digests
from upheld.domain.handoff.digests import (
    Item,
    content_hash,
    items_in,
    leaf,
    leaf_hashes,
    normalised,
    set_digest,
)
from upheld.domain.handoff.values import parse_json

CASES = fixture("digest-cases")
CAUSES = {
    "EMPTY_SET": "has 0",
    "TOO_MANY": "has 513",
    "DUP_CONFLICT": "DUP_CONFLICT",
    "BAD_PINID": "`pinId` must",
    "BAD_CHASH": "`cHash` must",
    "BAD_ITEMS": "`items` must",
}


def cases(*groups):
    rows = [case for group in groups for case in CASES[group]]
    return pytest.mark.parametrize("case", rows, ids=lambda case: case["name"])


def digest_of(case):
    return set_digest(items_in(case["items"]) if "items" in case else items_of(case["n"]))


def address(data):
    return "sha256:" + sha256(data).hexdigest()


def test_e1_step_by_step():
    steps, items = EXAMPLES["E1_digestSteps"], items_in(EXAMPLES["E1_offer"])
    hashes = leaf_hashes(items)
    assert [item.pin_id for item in items] == steps["canonicalOrder"]
    assert [leaf(item).decode() for item in items] == steps["leafCanonical"]
    assert ["sha256:" + each.hex() for each in hashes] == steps["leafHash00"]
    assert "sha256:" + digests.merkle_root(hashes[:2]).hex() == steps["node01"]
    assert set_digest(items) == steps["root"]


def test_z1_to_z3_one_two_and_three_leaves():
    items = items_in(EXAMPLES["E1_offer"])
    leaves = [b"\x00" + canonical_json(item.as_json()) for item in items]
    first, second, third = (sha256(each).digest() for each in leaves)
    pair = b"\x01" + first + second
    assert set_digest(items[:1]) == address(leaves[0])
    assert set_digest(items[:2]) == address(pair)
    assert set_digest(items) == address(b"\x01" + sha256(pair).digest() + third)


@given(st.permutations(items_of(9) * 2))
def test_z4_order_repetition_and_case_do_not_count(items):
    shouted = [Item(item.pin_id.upper(), item.c_hash) for item in items]
    assert set_digest(items) == set_digest(shouted) == set_digest(items_of(9))


@given(st.integers(2, 40), st.integers(0, 39), st.integers(0, 63))
def test_z5_any_change_to_an_item_changes_the_root(size, place, digit):
    others = items_of(size)
    item = others.pop(place % size)
    rehashed = Item(item.pin_id, flipped(item.c_hash, len("sha256:") + digit))
    renamed = Item(flipped(item.pin_id, digit), item.c_hash)
    roots = {set_digest(others + rest) for rest in ([item], [rehashed], [renamed], [])}
    assert len(roots) == 4
    with pytest.raises(InputError, match="DUP_CONFLICT"):
        set_digest([*others, item, rehashed])


@cases("setDigest", "setDigestEquivalent")
def test_set_digests(case):
    assert digest_of(case) == case["setDigest"]


@cases("setDigestErrors")
def test_sets_that_have_no_digest(case):
    with pytest.raises(InputError, match=CAUSES[case["error"]]):
        digest_of(case)


@cases("cHash")
def test_content_hashes(case):
    assert content_hash(parse_json(case["json"], "It")) == case["cHash"]
    assert content_hash(json.loads(case["json"])) == case["cHash"]


@cases("cHashErrors")
def test_payloads_that_have_no_hash(case):
    with pytest.raises(InputError, match=r"not JSON|no canonical form"):
        content_hash(parse_json(case["json"], "It"))


def test_the_limit_counts_distinct_items_and_binds_only_the_digest():
    assert set_digest(items_of(512) * 2) == set_digest(items_of(512))
    assert len(normalised(items_of(600))) == 600


def test_hashing_leaves_the_payload_alone():
    payload = {"cHash": "x"}
    assert content_hash(payload) == address(b"{}")
    assert payload == {"cHash": "x"}


def test_nesting_has_a_limit():
    assert content_hash(nested(MAX_DEPTH)) == address(b"[" * MAX_DEPTH + b"]" * MAX_DEPTH)
    for depth in (MAX_DEPTH + 1, 100_000):
        with pytest.raises(InputError, match="200 levels"):
            parse_json("[" * depth + "]" * depth, "It")


def test_thousands_of_digits_read_as_infinity():
    assert parse_json("9" * 5000, "It") == float("inf")


def test_items_come_from_an_array_an_offer_or_a_pin():
    offer = EXAMPLES["E1_offer"]
    for value in (offer["items"], {"payload": offer}, {"payload": json.dumps(offer)}):
        assert items_in(value) == items_in(offer)


def test_a_bad_item_is_named_by_its_place():
    with pytest.raises(InputError, match=r"items\[1\]"):
        normalised([*items_of(1), Item(pin_id(1), c_hash(1).replace("s", "ſ"))])


@pytest.mark.conformance
@pytest.mark.parametrize("name", ["arrays", "french", "structures", "unicode", "values", "weird"])
def test_rfc_8785_documents(name):
    vectors = SHARED / "vectors" / "rfc8785"
    value = parse_json((vectors / "input" / f"{name}.json").read_bytes().decode(), name)
    assert content_hash(value) == address((vectors / "output" / f"{name}.json").read_bytes())


@pytest.mark.conformance
def test_rfc_8785_numbers():
    rows = json.loads((SHARED / "vectors" / "rfc8785" / "numbers.json").read_bytes())
    numbers = [struct.unpack(">d", bytes.fromhex(row["ieee754"]))[0] for row in rows]
    assert rows
    assert list(map(content_hash, numbers)) == [address(row["expected"].encode()) for row in rows]


@pytest.mark.conformance
def test_rfc_6962_roots():
    tree = json.loads((SHARED / "vectors" / "rfc6962" / "tree.json").read_bytes())
    hashes = [digests.leaf_hash(bytes.fromhex(each)) for each in tree["leafInputs"]]
    assert [each.hex() for each in hashes] == tree["nodeHashesByLevel"][0]
    assert [digests.merkle_root(hashes[:size]).hex() for size in range(9)] == tree["rootsBySize"]
