import json

import pytest

from tests.support import SHARED
from tests.support.round_files import receipt
from upheld.domain.maip.messages.receipts import receipt_faults
from upheld.domain.maip.referee import check


@pytest.mark.conformance
@pytest.mark.parametrize("name", ["self", "dumate", "kimi"])
def test_the_authors_receipts_verify(name):
    published = json.loads((SHARED / "maip" / "upstream" / f"receipt-{name}.json").read_bytes())
    assert check(published).ok
    assert not check(published | {"verdict": "FAIL"}).ok


def test_a_receipt_may_add_a_confidence_and_a_grade():
    assert receipt_faults(receipt(confidence=0.8, evidence_grade="E2", note="any")) == []


@pytest.mark.parametrize("name", receipt())
@pytest.mark.parametrize("value", [None, "", 7, [], {"A01": []}])
def test_each_field_is_required_and_typed(name, value):
    [fault] = receipt_faults(receipt(**{name: value}))
    assert f"`{name}` must be" in fault


@pytest.mark.parametrize(
    "change",
    [
        {"verdict": "UNKNOWN"},
        {"checked_at": "2026-02-30"},
        {"assertions": {"B1": "pass"}},
        {"confidence": True},
        {"confidence": 1.5},
        {"evidence_grade": "E5"},
    ],
)
def test_values_outside_the_format_are_named(change):
    assert f"`{next(iter(change))}` must be" in receipt_faults(receipt(**change))[0]


@pytest.mark.parametrize(
    "change", [{"agent_id": "another"}, {"verdict": "FAIL"}, {"ledger_sha256": "0" * 64}]
)
def test_the_signature_binds_agent_verdict_and_dossier(change):
    [violation] = check(receipt(**change)).found("violation")
    assert violation.clause == "4.3"
    assert "does not fit" in violation.msg


def test_a_receipt_is_an_object():
    assert receipt_faults(["PASS"]) == ["A receipt must be a JSON object."]
