import json
from base64 import b64decode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.domain.handoff.sets import ANY_JSON, AWKWARD, c_hash, flipped, items_of, pin_id
from tests.support import SHARED
from upheld.domain.errors import InputError
from upheld.domain.handoff import digests
from upheld.domain.handoff.digests import proof_holds, prove, set_digest


@pytest.mark.parametrize("size", [*range(1, 10), 33])
def test_every_proof_verifies(size):
    items = items_of(size)
    for item in items:
        assert proof_holds(prove(items, item.pin_id), set_digest(items))


@given(st.integers(2, 512), st.integers(0, 511), st.integers(0, 63))
def test_no_altered_proof_verifies(size, place, digit):
    proof = prove(items_of(size), pin_id(place % size))
    item, path = proof["item"], proof["path"]
    changes = [
        {"v": 2},
        {"setDigest": flipped(proof["setDigest"], len("sha256:") + digit)},
        {"item": {**item, "pinId": flipped(item["pinId"], digit)}},
        {"item": {**item, "cHash": flipped(item["cHash"], len("sha256:") + digit)}},
        {"index": (proof["index"] + 1 + digit % (size - 1)) % size},
        {"size": proof["index"]},
        {"path": path[:-1]},
        {"path": [*path, path[0]]},
    ]
    for step, node in enumerate(path):
        changes.append({"path": [*path[:step], flipped(node, digit), *path[step + 1 :]]})
    assert proof_holds(proof)
    assert [change for change in changes if proof_holds(proof | change)] == []


def test_the_size_counts_only_for_the_shape_of_the_path():
    items = sorted(items_of(3))
    proof = prove(items, items[0].pin_id)
    assert [size for size in range(600) if proof_holds(proof | {"size": size})] == [3, 4]


def test_a_proof_for_another_set_does_not_hold():
    assert not proof_holds(prove(items_of(3), pin_id(0)), c_hash("other"))


def test_only_a_member_has_a_proof():
    with pytest.raises(InputError, match="not an item"):
        prove(items_of(3), pin_id(3))


def test_a_malformed_field_proves_nothing():
    proof = prove(items_of(3), pin_id(0))
    assert not any(proof_holds(proof | {name: value}) for name in proof for value in AWKWARD)


@given(ANY_JSON)
def test_arbitrary_json_proves_nothing(value):
    assert not proof_holds(value)


@pytest.mark.conformance
@pytest.mark.parametrize("number", range(5))
def test_rfc_6962_audit_paths(number):
    vectors = SHARED / "vectors" / "rfc6962"
    case = json.loads((vectors / "inclusion" / f"{number}.json").read_bytes())
    leaves = json.loads((vectors / "tree.json").read_bytes())["nodeHashesByLevel"][0]
    index, size = case["leafIdx"], case["treeSize"]
    path = [b64decode(node) for node in case["proof"] or []]
    reached = digests.root_by_path(b64decode(case["leafHash"]), index, size, path)
    assert reached == b64decode(case["root"])
    assert digests.audit_path([bytes.fromhex(each) for each in leaves[:size]], index) == path
