"""The conformance transcripts and the authors' example, through the fold."""

import json

import pytest

from tests.domain.maip.building import clauses
from tests.support import FIXTURES, SHARED
from upheld.domain.maip.case import Case

CASES = FIXTURES / "maip" / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_bytes())
BAD_SEALS = ("content-tampered", "message-removed", "signature", "seals-stripped")
VALID = [name for name in EXPECTED if name.startswith("valid")]
INVALID = [name for name in EXPECTED if name not in VALID and not name.endswith(BAD_SEALS)]
UPSTREAM = SHARED / "maip" / "upstream"


def folded(path, strict=False):
    document = json.loads(path.read_bytes())
    case = Case(document["case_id"], document["ledger_sha256"], strict=strict)
    findings = [finding for message in document["messages"] for finding in case.admit(message)]
    return case, findings + case.conclude()


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("name", VALID)
def test_a_valid_transcript_gives_its_figures(name, strict):
    case, findings = folded(CASES / f"{name}.json", strict)
    expected, figures = EXPECTED[name], case.convergence()
    assert clauses(findings) == []
    for key in ("weighted_agreement", "leading_verdict", "participants", "next_state"):
        assert figures[key] == expected[key]
    assert figures["effective_positions"] == len(case.weights()) == expected["voters"]
    if "state_after_last_message" in expected:
        assert case.state == expected["state_after_last_message"]


@pytest.mark.parametrize("name", INVALID)
def test_an_invalid_transcript_first_breaks_its_clause(name):
    _, findings = folded(CASES / f"{name}.json")
    assert clauses(findings)[0] == EXPECTED[name]["clause"]


@pytest.mark.conformance
def test_the_authors_example_has_their_figures_and_three_warnings():
    theirs = json.loads((UPSTREAM / "referee-output" / "maip-example-round.json").read_bytes())
    case, findings = folded(UPSTREAM / "maip-example-round.json")
    assert (case.convergence(), case.weights()) == (theirs["convergence"], theirs["weights"])
    assert clauses(findings) == []
    assert sorted(clauses(findings, "warning")) == ["6.1", "7.1", "9.1"]


@pytest.mark.conformance
def test_a_strict_reading_makes_those_warnings_violations():
    _, findings = folded(UPSTREAM / "maip-example-round.json", strict=True)
    assert sorted(clauses(findings)) == ["6.1", "7.1", "9.1"]
