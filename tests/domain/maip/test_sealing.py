import json
from hashlib import sha256

import pytest

from tests.support import FIXTURES
from tests.support.round_files import EXPECTED, load, unsealed
from upheld.domain.errors import InputError
from upheld.domain.maip.messages.seals import (
    SEALS,
    authored_bytes,
    canonical,
    head_bytes,
    seal_findings,
    sealed,
)
from upheld.domain.maip.transcript import parse_document

VECTORS = json.loads((FIXTURES / "maip" / "canonical-vectors.json").read_bytes())


def faults(messages):
    return [(finding.clause, finding.msg_id[-3:]) for finding in seal_findings(messages)]


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: ascii(vector["input"]))
def test_the_canonical_form_is_the_authors(vector):
    made = canonical(parse_document(vector["input"], "The vector"))
    assert made.decode() == vector["canonical"]
    assert sha256(made).hexdigest() == vector["sha256"]


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.startswith("valid")])
def test_sealing_a_draft_gives_the_published_seals(name):
    document, previous = load(name), None
    for draft, message in zip(unsealed(document)["messages"], document["messages"], strict=True):
        assert sealed(draft, previous) == message
        previous = message["hash"]


def test_an_edit_is_found_once_where_it_is():
    messages = load()["messages"]
    messages[2]["an unknown key"] = None
    assert faults(messages) == [("4.1", "003")]


def test_one_is_not_one_point_zero():
    messages = load()["messages"]
    messages[-1]["payload"]["weighted_agreement"] = 1
    assert faults(messages) == [("4.1", "010")]


def test_a_chain_cannot_lose_its_start_or_change_its_order():
    first, second, third, *_ = load()["messages"]
    assert faults([second, third]) == [("11.3", "002")]
    assert faults([first, third, second]) == [("11.3", "003"), ("11.3", "002")]


@pytest.mark.parametrize("seal", SEALS)
def test_each_seal_is_required(seal):
    messages = load()["messages"]
    del messages[0][seal]
    assert faults(messages) == [("11.3", "001")]


@pytest.mark.parametrize("value", [float("nan"), "\ud800", {1, 2}], ids=ascii)
def test_what_cannot_be_hashed_is_a_finding(value):
    messages = load()["messages"]
    messages[1]["payload"]["note"] = value
    assert faults(messages) == [("4.1", "002")]


def test_the_signed_bytes_are_fixed_and_leave_out_the_seals():
    message = sealed({"round": 1.0, "msg_id": "é"}, "earlier")
    assert authored_bytes(message).decode() == 'upheld/maip/message/v1\n{"msg_id":"é","round":1.0}'
    assert head_bytes("case", "ab", 2, "cd") == b'upheld/maip/head/v1\n["case","ab",2,"cd"]'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not JSON at line 1"),
        ('{"a": 1,\n}', "line 1, column 8: remove the comma"),
        ('{"a": {"verdict": "FAIL", "verdict": "PASS"}}', "'verdict' occurs twice"),
        ("[NaN]", "NaN is not a JSON number"),
        ("[1e999]", "too large"),
        ("9" * 5000, "more than 4,000 digits"),
        ('{"\\ud800": 1}', "half of a character"),
        ("[" * 201 + "]" * 201, "200 levels"),
        ("[" * 100_000, "200 levels"),
    ],
    ids=lambda value: value[:20],
)
def test_json_with_no_single_meaning_is_refused(text, cause):
    with pytest.raises(InputError, match=rf"^round\.json .*{cause}"):
        parse_document(text, "round.json")


@pytest.mark.parametrize("text", ['"\\ud83d\\ude80"', '"\\\\ud800"', "[" * 200 + "]" * 200])
def test_json_at_the_edge_is_read(text):
    assert parse_document(text, "round.json") == json.loads(text)
