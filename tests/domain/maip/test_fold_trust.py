"""The trust table, probes, suspension, and the road from a ruling to revocation."""

from fractions import Fraction

import pytest

from tests.domain.maip.building import PANEL, Hearing, clauses

PENALTY = {"agent": "tech", "level": "L2", "clause": "3.2", "reason": "tried to rule"}


def weight(hearing, agent):
    return {each["agent"]: each["weight"] for each in hearing.case.weights()}.get(agent)


def test_a_message_outside_the_contract_costs_a_tenth():
    hearing = Hearing().debate()
    assert clauses(hearing.release("tech")) == ["3.2", "10.1"]
    assert weight(hearing, "tech") == 0.72


def test_a_wrong_fingerprint_costs_everything():
    hearing = Hearing().debate()
    hearing.challenge("tech", envelope={"ledger_sha256": "cd" * 32})
    assert (hearing.case.trust["tech"], weight(hearing, "tech")) == (0, None)


def test_starting_trust_and_calibration_weigh_in_and_a_later_call_resets_nothing():
    terms = {"trust": {"tech": 0.5}, "calibration": {"tech": 0.9}}
    hearing = Hearing().vote(call=terms)
    assert weight(hearing, "tech") == 0.36
    hearing.report([PENALTY])
    hearing.call(trust={"tech": 1})
    assert hearing.case.trust["tech"] == Fraction(45, 100)


def test_announced_penalties_count_before_the_tally_and_only_if_the_message_does():
    hearing = Hearing().debate(norm2={"verdict": "CONDITIONAL"})
    assert clauses(hearing.report([PENALTY], threshold=0.5)) == ["6.2"]
    assert hearing.case.trust_events == []
    assert clauses(hearing.report([PENALTY])) == []
    report = hearing.messages[-1]["payload"]
    assert (report["weighted_agreement"], report["trust_adjustments"]) == (0.8529, {"tech": 0.9})
    assert [event.reason for event in hearing.case.trust_events] == ["tried to rule"]


def test_three_quiet_rounds_cost_a_fifth_from_the_next_round_on():
    hearing = Hearing().split().split()
    assert hearing.case.trust_events == []
    hearing.split()
    assert (weight(hearing, "fact"), hearing.case.trust["norm"]) == (0.8, 1)
    assert weight(hearing.vote(), "fact") == 0.64


@pytest.mark.parametrize(
    ("start", "response", "end"), [(0.5, "ACCEPT", 0.55), (0.95, "ACCEPT", 1), (0.5, "REJECT", 0.5)]
)
def test_five_clean_rounds_with_an_accepted_challenge_restore_a_tenth(start, response, end):
    hearing = Hearing()
    for _ in range(5):
        assert hearing.case.trust.get("norm", start) == pytest.approx(start)
        hearing.vote(call={"trust": {"norm": start}}, tech={"verdict": "CONDITIONAL"})
        hearing.challenge()
        hearing.rebut(response=response)
        hearing.report()
    assert (clauses(hearing.findings), float(hearing.case.trust["norm"])) == ([], end)


def test_a_first_hit_halves_trust_and_suspends_until_reviewed():
    hearing = Hearing().debate()
    hearing.probe("tech")
    hearing.probe("tech", hit=True)
    assert (hearing.case.state, hearing.case.probed_cold) == ("S8_SUSPENDED", set())
    assert clauses(hearing.report(next_state="S5_CONVERGED")) == ["5.2", "8.2"]
    assert clauses(hearing.report()) == hearing.resume() == []
    assert (hearing.case.state, weight(hearing, "tech")) == ("S4_REBUTTED", 0.4)
    assert hearing.case.convergence()["cold_count"] == 1


def test_a_second_hit_removes_the_party():
    hearing = Hearing()
    for _ in range(2):
        hearing.probe("tech", hit=True)
        hearing.resume()
    hearing.probe("tech")
    hearing.call()
    assert (hearing.case.trust["tech"], hearing.case.probed_cold) == (0, set())
    assert clauses(hearing.position("tech")) == ["8.4"]


def test_only_a_fresh_recorded_probe_clears_a_party():
    hearing = Hearing()
    result = {"bait_id": "a", "target_agent": "tech", "hit": False}
    assert clauses(hearing.send("BAIT_RESULT", "orc", result, role="ORC-EXT")) == ["8.2"]
    assert clauses(hearing.send("BAIT_RESULT", "orc", result)) == ["3.2"]
    assert hearing.probe("tech", bait_id="a") == hearing.probe("fact", bait_id="a") == []
    assert clauses(hearing.probe("tech", bait_id="a")) == ["8.3", "8.2"]


def test_the_texts_own_probe_is_read():
    hearing = Hearing()
    probe = {"bait_id": "a", "bait_kind": "FAKE_TERM", "probe_text": "What is a glimmer tier?"}
    hearing.send("BAIT_PROBE", "orc", probe, role="ORC-EXT", envelope={"to": ["tech"]})
    hearing.send("BAIT_RESULT", "orc", {"bait_id": "a", "hit": False}, role="ORC-EXT")
    assert (hearing.case.probed_cold, clauses(hearing.findings, "warning")) == ({"tech"}, ["8.3"])


def test_a_case_goes_from_ruling_to_release_to_revocation():
    hearing = Hearing(contracted=True).ruled()
    assert (hearing.case.release_blockers(), clauses(hearing.revoke())) == ([], ["5.2"])
    assert (hearing.release(), hearing.case.state) == ([], "S7_PUBLISHED")
    assert clauses(hearing.revoke(evidence_refs=[])) == ["12.3"]
    assert (hearing.revoke(), hearing.case.state) == ([], "S9_REVOKED")
    assert clauses(hearing.suspend()) == clauses(hearing.release()) == ["5.2"]
    assert hearing.case.ruling["decision"] == "Upheld."


def test_a_ruling_is_human_signed_and_after_convergence():
    hearing = Hearing().debate()
    assert clauses(hearing.adjudicate()) == ["5.2"]
    hearing.report()
    assert clauses(hearing.adjudicate(tier="HOT")) == ["10.1"]
    assert clauses(hearing.adjudicate(human_signature=" ")) == ["10.1"]
    assert clauses(hearing.adjudicate("tech", role="ADJ", tier="HUMAN")) == ["2.2"]
    assert clauses(hearing.release()) == ["5.2"]
    assert hearing.adjudicate(reserved_item="R-1") == hearing.adjudicate(reserved_item="R-2") == []
    assert clauses(hearing.adjudicate()) == ["5.2"]


@pytest.mark.parametrize(
    "changes",
    [
        {"probed": ["tech"]},
        {"probed": ["tech", "norm"]},
        {"fact": {"verdict": "UNKNOWN"}},
        {"fact": {"evidence_grade": "E4", "confidence": 0.5}},
        {"outside": {"verdict": "FAIL", "confidence": 0.1}},
    ],
)
def test_release_needs_two_probed_cold_supporters_and_no_cold_fail(changes):
    hearing = Hearing(PANEL | {"outside": ("COLD", "COLD")}).ruled(**changes)
    assert (clauses(hearing.release()), hearing.case.state) == (["9.2"], "S6_ADJUDICATED")


def test_a_later_receipt_can_be_the_second_cold_party():
    hearing = Hearing().ruled(probed=["tech", "outside"])
    hearing.receipt("outside")
    assert hearing.release() == []


def test_each_suspension_holds_until_it_is_lifted():
    hearing = Hearing().ruled()
    hearing.suspend()
    hearing.suspend(reason="Collusion.")
    hearing.resume()
    assert clauses(hearing.release()) == ["5.2"]
    assert hearing.resume() == hearing.release() == []


def test_an_amendment_that_rev_vetoed_cannot_be_ruled_on():
    hearing = Hearing().debate()
    hearing.report()
    opinion = {"target_sha256": "ef" * 32, "checklist": {}, "redline_hit": True}
    assert clauses(hearing.send("REVIEW_OPINION", "rev", opinion, verdict="APPROVED")) == ["10.5"]
    assert hearing.send("REVIEW_OPINION", "rev", opinion, verdict="REJECTED") == []
    assert clauses(hearing.adjudicate("rev", role="ADJ", tier="HUMAN")) == ["2.2"]
    assert clauses(hearing.adjudicate(reserved_item="R-6")) == ["10.5"]


@pytest.mark.parametrize("terms", [{}, {"strict": True}, {"contracted": True}])
@pytest.mark.parametrize("named", [{}, {"reserved_item": "R-6"}])
def test_a_ruling_on_an_amendment_needs_an_opinion_whether_or_not_it_names_the_matter(terms, named):
    advice = {"verdict": "CONDITIONAL", "reserved_for_adjudication": ["R-6: a new clause"]}
    hearing = Hearing(**terms).debate(advice)
    hearing.report()
    assert clauses(hearing.adjudicate(**named), "violation" if terms else "warning") == ["10.5"]


def test_a_report_cannot_silence_an_objector_without_a_suspension():
    hearing = Hearing().debate(norm2={"verdict": "FAIL", "evidence_grade": "E1"})
    penalties = [{"agent": "norm2", "level": "L3"}]
    assert clauses(hearing.report(penalties)) == ["5.2"]
    assert hearing.suspend(penalties=penalties) == []
    assert hearing.case.trust["norm2"] == 0


def test_each_last_word_by_another_than_the_named_adjudicator_is_noted():
    hearing, stranger = Hearing().ruled(), {"role": "ADJ", "tier": "HUMAN"}
    assert clauses(hearing.release("ad", **stranger), "warning") == ["10.4"]
    assert clauses(hearing.revoke("ad", **stranger), "warning") == ["10.4"]
