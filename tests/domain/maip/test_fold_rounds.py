"""Tallies, gates, deadlines, and the end of a file."""

import pytest

from tests.domain.maip.building import PANEL, Hearing, clauses

CONVERGED = {"next_state": "S5_CONVERGED"}
FAIL, UNKNOWN = {"verdict": "FAIL", "confidence": 0.1}, {"verdict": "UNKNOWN"}


def abstained(hearing):
    return {each["agent"]: each["reason"] for each in hearing.case.convergence()["abstained"]}


@pytest.mark.parametrize(
    ("votes", "clause"),
    [
        ({"tech": None}, "7.1"),
        ({"tech": FAIL}, "7.1"),
        ({"fact2": None, "norm2": None}, "9.1"),
        ({"fact2": FAIL | {"evidence_grade": "E2"}}, "12.1"),
        ({"tech": {"verdict": "CONDITIONAL"}}, "6.2"),
        ({"call": {"contract_verdict": "FAIL"}}, "5.2"),
        ({"call": {"contract_verdict": "UNKNOWN"}}, "5.2"),
    ],
)
def test_an_unmet_gate_leads_to_another_round(votes, clause):
    hearing = Hearing().debate(**votes)
    assert clauses(hearing.report(**CONVERGED)) == [clause]
    assert clauses(hearing.report()) == clauses(hearing.call()) == []


def test_a_class_can_come_to_fail_by_rebuttal():
    hearing = Hearing().vote()
    hearing.challenge(target="tech")
    hearing.rebut("tech", revised_verdict="FAIL", revised_confidence=0.1)
    assert clauses(hearing.report(**CONVERGED)) == ["7.1"]


def test_a_tie_does_not_converge():
    other = {"verdict": "CONDITIONAL"}
    hearing = Hearing().debate(call={"theta": 0.5}, tech=other, norm=other, norm2=None)
    assert hearing.case.convergence()["weighted_agreement"] == 0.5
    assert clauses(hearing.report(**CONVERGED)) == ["6.2"]


def test_agreement_is_rounded_only_for_display():
    dissent = {"verdict": "CONDITIONAL", "confidence": 1}
    hearing = Hearing().debate({"confidence": 0.49999}, fact2=dissent)
    figures = hearing.case.convergence()
    assert (figures["weighted_agreement"], figures["next_state"]) == (0.75, "S2_ROUND")


@pytest.mark.parametrize(
    ("terms", "state"),
    [({}, "S5_CONVERGED"), ({"strict": True}, "S2_ROUND"), ({"contracted": True}, "S2_ROUND")],
)
def test_abstainers_fill_a_quorum_only_in_the_lenient_reading(terms, state):
    hearing = Hearing(**terms).debate(UNKNOWN, fact={"verdict": "PASS"})
    assert "9.1" in clauses(hearing.report(), "warning")
    assert hearing.case.state == state


@pytest.mark.parametrize(
    ("changes", "clause"),
    [
        ({"weighted_agreement": 0.9}, "6.2"),
        ({"threshold": 0.6}, "6.2"),
        ({"next_state": "S2_ROUND"}, "5.2"),
        ({"blocking_objections": ["An interest is undisclosed."]}, "12.1"),
    ],
)
def test_a_forged_report_closes_nothing(changes, clause):
    hearing = Hearing().debate()
    assert clauses(hearing.report(**changes)) == [clause]
    assert hearing.case.state == "S4_REBUTTED"


def test_a_wrong_count_is_a_warning_and_the_texts_spelling_is_read():
    hearing = Hearing().debate()
    assert "4.2.6" in clauses(hearing.report(cold_count=9, next_state="CONVERGED"), "warning")
    assert hearing.case.state == "S5_CONVERGED"


def test_a_late_position_abstains():
    hearing = Hearing().vote(norm2=None)
    assert clauses(hearing.position("norm2"), "warning") == ["5.3"]
    assert abstained(hearing) == {"norm2": "LATE"}


def test_an_unanswered_challenge_holds_the_round_and_then_forfeits():
    hearing = Hearing().vote()
    hearing.challenge()
    hearing.wait(48)
    assert clauses(hearing.report()) == ["5.2"]
    hearing.wait(1)
    assert clauses(hearing.rebut(), "warning") == ["5.3"]
    assert clauses(hearing.report()) == []
    assert (hearing.case.state, abstained(hearing)) == ("S5_CONVERGED", {"fact": "FORFEIT"})


@pytest.mark.parametrize(("response", "out"), [("ACCEPT", {"fact": "ROLE_BREACH"}), ("REJECT", {})])
def test_a_verdict_outside_the_remit_weighs_nothing_once_admitted(response, out):
    hearing = Hearing().vote()
    hearing.challenge(challenge_type="ROLE_BREACH")
    hearing.rebut(response=response)
    assert abstained(hearing) == out


@pytest.mark.parametrize(("response", "expected"), [("ACCEPT", []), ("PARTIAL", ["12.1"])])
def test_under_an_older_call_a_blocking_challenge_holds_unless_accepted(response, expected):
    hearing = Hearing().vote()
    hearing.challenge(blocking="UNDISCLOSED_INTEREST")
    hearing.rebut(response=response)
    assert clauses(hearing.report(**CONVERGED)) == expected


def test_a_corrected_grade_counts_and_never_rises():
    hearing = Hearing().debate(
        fact2={"corrected_grade": {"grade": "E4", "reason": "no such evidence"}},
        norm2={"evidence_grade": "E4", "confidence": 0.5, "corrected_grade": {"grade": "E1"}},
    )
    assert clauses(hearing.findings) == []
    assert abstained(hearing) == {"fact2": "E4", "norm2": "E4"}


@pytest.mark.parametrize("is_reported", [True, False])
def test_a_void_round_reopens_with_the_next_challenger(is_reported):
    hearing = Hearing().vote()
    if is_reported:
        hearing.report()
    assert clauses(hearing.call(designated_challenger="norm")) == ["7.3"]
    assert clauses(hearing.call(theta=0.6)) == ["6.2"]
    assert clauses(hearing.call()) == []
    assert float(hearing.case.trust["norm"]) == 0.9


def test_the_round_limit_suspends_for_good():
    hearing = Hearing()
    for _ in range(5):
        hearing.split()
    assert (clauses(hearing.findings), hearing.case.state) == ([], "S8_SUSPENDED")
    assert clauses(hearing.resume()) == clauses(hearing.call()) == ["5.2"]


def test_no_round_follows_convergence():
    hearing = Hearing().debate()
    assert clauses(hearing.call()) == ["5.2"]
    hearing.report()
    assert clauses(hearing.call()) == clauses(hearing.challenge()) == ["5.2"]


def test_a_file_may_stop_in_the_blind_period_or_before_an_answer():
    hearing = Hearing()
    hearing.call()
    for agent in PANEL:
        assert clauses(hearing.case.conclude()) == []
        hearing.position(agent)
    hearing.challenge()
    assert clauses(hearing.case.conclude()) == []
    assert hearing.case.convergence()["next_state"] == "S2_ROUND"


@pytest.mark.parametrize(("contracted", "expected"), [(False, ["5.2"]), (True, [])])
def test_a_file_that_ends_unchallenged_is_blocked_unless_a_report_is_due(contracted, expected):
    assert clauses(Hearing(contracted=contracted).vote().case.conclude()) == expected


def test_a_file_that_ends_with_an_unsound_panel_is_blocked():
    assert clauses(Hearing().debate(tech=None, norm2=None).case.conclude()) == ["9.1", "7.1"]


@pytest.mark.parametrize("abstainer", [{"verdict": "UNKNOWN"}, {"evidence_grade": "E4"}])
@pytest.mark.parametrize("contracted", [False, True])
def test_an_abstainer_does_not_lift_the_veto_of_its_class(abstainer, contracted):
    doubt = {"confidence": 0.3}
    hearing = Hearing(contracted=contracted).debate(norm=FAIL | doubt, norm2=abstainer | doubt)
    assert "7.1" in clauses(hearing.report(), "warning")
    assert hearing.case.state == ("S2_ROUND" if contracted else "S5_CONVERGED")


def test_an_answer_that_is_dated_back_to_before_its_deadline_is_noted():
    hearing = Hearing().vote()
    hearing.challenge()
    hearing.wait(49)
    hearing.probe("tech")
    hearing.wait(-48)
    assert clauses(hearing.rebut(), "warning") == ["5.3"]


@pytest.mark.parametrize(
    "grounds",
    [
        "A well-formed request with an empty body hangs the handler.",
        "The loop runs past the end of the list as well.",
        "Two invoices are still outstanding according to the bank statement.",
        "The fine-grained lock is released before the write.",
        "A known-good input raises in parse().",
        "The great majority of users run Windows.",
        "A reasonable user would pass a negative amount.",
        "I agree the test passes; it mocks the very function under review.",
        "我同意测试通过，可是日志来自上一个版本。",
        "该方同意书的签署日期晚于数据采集日期。",
    ],
)
def test_a_kind_word_in_passing_spoils_no_challenge(grounds):
    assert clauses(Hearing().vote().challenge(grounds=grounds)) == []


@pytest.mark.parametrize(
    "grounds",
    [
        "Looks right to me, ship it.",
        "I have no objections to this position.",
        "Well done, very well argued.",
        "A good, clear piece of analysis. Great work.",
        "Overall the framework is really solid.",
        "没有任何异议，完全正确。",
    ],
)
def test_bare_assent_is_no_challenge(grounds):
    assert clauses(Hearing().vote().challenge(grounds=grounds)) == ["7.2"]
