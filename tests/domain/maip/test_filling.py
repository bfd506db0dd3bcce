from copy import deepcopy

import pytest

from tests.support.round_files import EXPECTED, load, receipt, signed, unsealed
from upheld.domain.errors import InputError
from upheld.domain.maip.referee import FilledMessage, check, fill


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.startswith("valid")])
def test_a_true_draft_is_sealed_and_a_second_fill_changes_nothing(name):
    filled = fill(unsealed(load(name)))
    assert check(filled.document).ok
    assert not any(change.replaced for change in filled.changes)
    assert fill(filled.document).changes == ()


def test_a_draft_is_not_changed_in_place():
    draft = unsealed(load())
    draft["messages"][-1]["payload"] = {}
    before = deepcopy(draft)
    assert check(fill(draft).document).ok
    assert draft == before


def test_each_round_s_report_is_recomputed():
    draft = load("valid-two-rounds")
    for message in draft["messages"]:
        if message["msg_type"] == "CONVERGENCE_REPORT":
            message["payload"] |= {"weighted_agreement": 0.01, "note": "kept"}
    filled = fill(draft)
    assert sum("weighted_agreement" in change.recomputed for change in filled.changes) == 2
    report = filled.document["messages"][-1]["payload"]
    assert (report["weighted_agreement"], report["note"]) == (0.8571, "kept")
    assert check(filled.document).ok


def test_each_seal_that_is_replaced_is_named():
    document = load()
    *_, edited, last = document["messages"]
    edited["payload"]["note"] = "added later"
    assert fill(document).changes == (
        FilledMessage(edited["msg_id"], (), ("hash", "signature"), ()),
        FilledMessage(last["msg_id"], (), ("prev_hash", "hash", "signature"), ()),
    )


def test_no_report_is_added_and_no_breach_is_mended():
    assert fill(load("valid-no-report-yet")).changes == ()
    assert not check(fill(load("invalid-invented-quote")).document).ok


@pytest.mark.parametrize("penalties", [7, ["L2"], [{"agent": "fact-bo", "level": "L9"}]])
def test_malformed_penalties_are_left_for_the_referee(penalties):
    draft = load()
    draft["messages"][-1]["payload"]["penalties"] = penalties
    [violation] = check(fill(draft).document).found("violation")
    assert "`penalties`" in violation.msg


def test_a_signed_file_gets_back_the_very_seals_that_were_signed():
    assert fill(unsealed(signed())).document == signed()


@pytest.mark.parametrize("keeps_signatures", [True, False])
def test_an_edit_to_a_signed_file_is_not_sealed(keeps_signatures):
    document = signed()
    document["messages"][1]["payload"]["note"] = "added later"
    if not keeps_signatures:
        del document["upheld"]
    with pytest.raises(InputError, match=r"Nothing was filled.*Ed25519"):
        fill(document)


@pytest.mark.parametrize("document", [receipt(), load() | {"messages": [7]}])
def test_what_has_no_chain_is_refused(document):
    with pytest.raises(InputError, match="fill"):
        fill(document)
