import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import SHARED
from tests.support.round_files import EXPECTED, head, key, load, resealed, secret, signed
from upheld.domain.errors import InputError
from upheld.domain.maip.messages.seals import authored_bytes, sender_of
from upheld.domain.maip.referee import check, fill

UPSTREAM = SHARED / "maip" / "upstream"
VALID = [name for name, expected in EXPECTED.items() if expected["exit_code"] == 0]
INVALID = [name for name in EXPECTED if name not in VALID]


def violations(document):
    return check(document).to_json()["violations"]


@pytest.mark.parametrize("name", VALID)
@pytest.mark.parametrize("strict", [False, True])
def test_a_valid_case_passes_with_its_figures(name, strict):
    expected, ruling = EXPECTED[name], check(load(name), strict=strict).to_json()
    assert (ruling["violations"], ruling["verdict"]) == ([], "PASS")
    for figure in ("weighted_agreement", "leading_verdict", "participants", "next_state"):
        assert ruling["convergence"][figure] == expected[figure]
    assert len(ruling["weights"]) == expected["voters"]
    assert ruling["state"] == expected.get("state_after_last_message", ruling["state"])


@pytest.mark.parametrize("name", INVALID)
def test_an_invalid_case_is_blocked_by_its_clause(name):
    expected, ruling = EXPECTED[name], check(load(name)).to_json()
    assert ruling["verdict"] == "BLOCKED"
    assert ruling["convergence"]["next_state"] == expected["next_state"]
    assert expected["clause"] in {each["clause"] for each in ruling["violations"]}
    codes = {each["code"] for each in ruling["violations"]}
    assert codes >= set(expected["upstream"]["violation_codes"])
    assert ruling["state"] == expected.get("text_state", ruling["state"])


def test_another_dossier_suspends_the_case():
    assert check(load("invalid-ledger-swapped")).state == "S8_SUSPENDED"


@pytest.mark.conformance
def test_the_authors_example_gives_their_figures():
    example = json.loads((UPSTREAM / "maip-example-round.json").read_bytes())
    theirs = json.loads((UPSTREAM / "referee-output" / "maip-example-round.json").read_bytes())
    ours = check(example).to_json()
    assert ours.keys() ^ theirs.keys() == {"file", "state"}
    for name in ("case_id", "messages", "convergence", "weights", "violations", "verdict"):
        assert ours[name] == theirs[name]
    assert not check(example, strict=True).ok
    assert fill(example).changes == ()


@pytest.mark.parametrize(
    "document", [[], [{}], None, "text", {}, {"messages": []}, {"messages": 1}]
)
def test_what_is_no_round_file_is_a_file_error(document):
    with pytest.raises(InputError, match="a list of `messages`"):
        check(document)


@pytest.mark.parametrize("name", ["case_id", "ledger_sha256"])
def test_a_header_that_lacks_a_field_is_blamed_once(name):
    [violation] = violations(load() | {name: None})
    assert f"`{name}`" in violation["msg"]


def test_a_signed_case_passes_and_names_the_key_to_compare():
    ruling = check(signed())
    assert ruling.found("violation") == []
    assert any(key("orc-main") in note.msg for note in ruling.found("info"))


def cut_the_tail(document):
    del document["upheld"]["signatures"][document["messages"].pop()["msg_id"]]


def cut_the_tail_and_sign_as_a_verifier(document):
    cut_the_tail(document)
    document["upheld"]["head"] = head(document, document["messages"][1]["from"]["agent_id"])


def edit_as_the_orchestrator(document):
    document["messages"][1]["payload"]["note"] = "added later"
    document |= resealed(document)
    document["upheld"]["head"] = head(document, "orc-main")


def swap_the_key_of(number):
    def swap(document):
        agent, block = sender_of(document["messages"][number]), document["upheld"]
        block["keys"][agent] = key("other")
        for each in document["messages"]:
            if sender_of(each) == agent:
                signature = secret("other").sign(authored_bytes(each))
                block["signatures"][each["msg_id"]] = signature.hex()

    return swap


@pytest.mark.parametrize(
    ("tamper", "cause"),
    [
        (cut_the_tail, "cut off"),
        (cut_the_tail_and_sign_as_a_verifier, "not signed by the case's orchestrator"),
        (edit_as_the_orchestrator, "not the message that"),
        (swap_the_key_of(1), "not the one in the CALL"),
        (swap_the_key_of(-1), "not the one in the CALL"),
        (lambda document: document.pop("upheld"), "signatures are gone"),
        (lambda document: document.update(upheld=None), "damaged"),
        (lambda document: document["upheld"].pop("head"), "damaged"),
        (lambda document: document["upheld"].update(v=2), "later version"),
        (lambda document: document["upheld"]["signatures"].popitem(), "no Ed25519 signature"),
        (lambda document: document["upheld"]["signatures"].update(lost="00"), "gone from the file"),
        (lambda document: document["upheld"]["keys"].popitem(), "No key is listed"),
    ],
)
def test_tampering_that_keeps_the_seals_whole_suspends_a_signed_case(tamper, cause):
    document = signed()
    tamper(document)
    [violation] = violations(document)
    assert (violation["code"], violation["clause"]) == ("HASH", "11.3")
    assert cause in violation["msg"]
    assert check(document).state == "S8_SUSPENDED"


def test_two_names_with_one_key_draw_a_warning():
    document = signed()
    document["upheld"]["keys"]["twin"] = key("orc-main")
    assert any("one key" in warning.msg for warning in check(document).found("warning"))


def places(value):
    """Each container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for name in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, name
            yield from places(value[name])


STRAYS = [None, True, -1, 10**400, 1e308, "", "x", [], [[]], [{}], {}, {"a": []}]


@settings(max_examples=150)
@given(st.randoms(), st.sampled_from(STRAYS), st.booleans())
def test_no_stray_value_gives_a_traceback(random, stray, is_signed):
    document = signed() if is_signed else load("valid-two-rounds")
    holder, name = random.choice(list(places(document)))
    changed, holder[name] = json.dumps(holder[name]) != json.dumps(stray), stray
    with suppress(InputError):
        ruling = check(document)
        assert ruling.ok != changed
        json.dumps(ruling.to_json(), allow_nan=False)
        json.dumps(check(fill(document).document).to_json(), allow_nan=False)
