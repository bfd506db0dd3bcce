"""The rules that one message can break: envelope, roles, positions, challenges and privacy."""

import pytest

from tests.domain.maip.building import ABSENT, CLAIM, PANEL, Hearing, clauses

RESERVED = {"verdict": "CONDITIONAL", "reserved_for_adjudication": ["R-5: publication"]}


@pytest.fixture
def called():
    hearing = Hearing()
    hearing.call()
    return hearing


@pytest.mark.parametrize(
    ("envelope", "clause"),
    [
        ({"to": ABSENT}, "4.1"),
        ({"to": "*"}, "4.1"),
        ({"maip_version": "2.0"}, "14"),
        ({"msg_type": ABSENT}, "4.1"),
        ({"msg_id": "msg-1"}, "4.1"),
        ({"case_id": "another"}, "4.1"),
        ({"round": True}, "4.1"),
        ({"round": 2}, "5.2"),
        ({"issued_at": "yesterday"}, "4.1"),
        ({"issued_at": "2026-09-01T10:00:00"}, "4.1"),
        ({"from": "tech"}, "4.1"),
        ({"ledger_sha256": ABSENT}, "4.1"),
        ({"ledger_sha256": "cd" * 32}, "3.3"),
    ],
)
def test_a_bad_envelope_does_not_count(called, envelope, clause):
    assert clauses(called.position("tech", envelope=envelope)) == [clause]
    assert called.case.round.positions == {}


@pytest.mark.parametrize(
    ("changes", "clause"),
    [
        ({"question": ABSENT}, "4.2.1"),
        ({"required_roles": ["VER-TECH"] * 3}, "7.1"),
        ({"designated_challenger": ABSENT}, "7.3"),
        ({"designated_challenger": "orc"}, "7.3"),
        ({"designated_challenger": "stranger"}, "7.3"),
        ({"theta": 0.4}, "6.2"),
        ({"responsibility_chain": ABSENT}, "10.4"),
        ({"envelope": {"round": 9}}, "5.2"),
        ({"participants": [{"agent_id": "norm", "role": "HOT", "tier": "HOT"}]}, "5.2"),
        ({"appeal_of": {"case_id": "case_0", "participants": ["fact"]}}, "12.2"),
    ],
)
def test_a_bad_call_opens_no_round(changes, clause):
    hearing = Hearing(contracted=True)
    assert clauses(hearing.call(**changes)) == [clause]
    assert clauses(hearing.position("tech")) == ["5.2"]
    assert clauses(hearing.case.conclude()) == ["5.2"]


@pytest.mark.parametrize(
    ("changes", "clause"),
    [
        ({"evidence_refs": []}, "4.2.2"),
        ({"verdict": "MAYBE"}, "4.2.2"),
        ({"evidence_grade": "E4"}, "4.2.2"),
        ({"confidence": True}, "6.3"),
        ({"confidence": "0.8"}, "6.3"),
        ({"confidence": float("nan")}, "6.3"),
        ({"reserved_for_adjudication": ["R-1"]}, "10.1"),
        ({"proxy_recorded": True, "proxy": "rec", "evidence_grade": "E1"}, "10.3"),
        ({"role": "HOT"}, "8.1"),
    ],
)
def test_a_bad_position_does_not_count(called, changes, clause):
    assert clauses(called.position("tech", **changes)) == [clause]
    assert called.position("tech") == []


@pytest.mark.parametrize(
    ("agent", "role", "expected"),
    [
        ("orc", None, ["3.2", "2.2"]),
        ("adj", None, ["3.2", "2.2"]),
        ("orc", "VER-FACT", ["2.2"]),
        ("adj", "VER-FACT", ["2.2"]),
        ("tech", "VER-FACT", ["2.2"]),
        ("tech", None, ["6.2"]),
    ],
)
def test_who_may_not_vote(called, agent, role, expected):
    called.position("tech")
    assert clauses(called.position(agent, role=role)) == expected


def test_a_contracted_panel_admits_only_its_own_seats():
    hearing = Hearing(contracted=True)
    hearing.call()
    assert clauses(hearing.position("stranger")) == ["3.1"]
    assert clauses(hearing.position("tech", role="VER-FACT")) == ["2.2"]
    assert clauses(hearing.position("norm", tier="COLD")) == ["8.1"]


def test_a_small_panel_may_double_a_role_but_is_degraded():
    hearing = Hearing({agent: PANEL[agent] for agent in ("tech", "fact", "norm")}).vote()
    hearing.wait(-73)
    assert clauses(hearing.position("norm", role="VER-FACT"), "warning") == ["2.2"]
    assert hearing.case.convergence()["degraded_mode"]
    assert len(hearing.case.weights()) == 3
    assert any("two verifier roles" in each for each in hearing.case.release_blockers())


@pytest.mark.parametrize(
    "changes",
    [
        {"target": "ghost"},
        {"target_msg_id": "msg-1"},
        {"target": "norm"},
        {"target_claim": "words that nobody wrote"},
        {"challenge_type": "VIBES"},
        {"grounds": "Excellent and thorough work overall, I have nothing to add."},
        {"grounds": "I basically agree, but suggest thinking it over again."},
        {"grounds": "Looks good to me, no concerns at all."},
        {"grounds": "我基本同意，但建议再考虑一下。"},
        {"grounds": "整体框架很好，写得不错，没有问题。"},
    ],
)
def test_an_invalid_challenge(changes):
    hearing = Hearing().vote()
    assert clauses(hearing.challenge(**changes)) == ["7.2"]
    assert hearing.case.state == "S2_ROUND"


@pytest.mark.parametrize(
    "changes",
    [
        {"grounds": "Good work, but the macOS run is missing."},
        {"grounds": "The last good build predates the tag."},
        {"grounds": "框架很好，但卷宗里缺少测试记录。"},
        {"target_claim": f"“{CLAIM.replace(' ', '  ')}”"},
        {"target_claim": "dossier.md#tests"},
    ],
)
def test_a_valid_challenge(changes):
    assert Hearing().vote().challenge(**changes) == []


def test_positions_are_blind_until_all_are_in(called):
    for agent in list(PANEL)[:-1]:
        called.position(agent)
    assert called.case.is_blind(called.now)
    assert clauses(called.challenge()) == clauses(called.report()) == ["6.1"]
    called.position("norm2")
    assert called.challenge() == []
    assert clauses(called.position("stranger")) == ["6.1"]


@pytest.mark.parametrize(
    ("position", "rebuttal", "clause"),
    [
        ({}, {"agent": "tech"}, "4.2.4"),
        ({}, {"in_reply_to_challenge": "msg-0"}, "4.2.4"),
        ({}, {"revised_verdict": "GREAT"}, "4.2.4"),
        ({"evidence_grade": "E4", "confidence": 0.5}, {"revised_confidence": 0.9}, "4.2.2"),
        ({"verdict": "UNKNOWN", "evidence_refs": []}, {"revised_verdict": "PASS"}, "4.2.2"),
        (RESERVED, {"revised_verdict": "FAIL"}, "10.1"),
    ],
)
def test_a_bad_rebuttal_answers_nothing(position, rebuttal, clause):
    hearing = Hearing().vote(fact=position)
    hearing.challenge()
    assert clauses(hearing.rebut(**rebuttal)) == [clause]
    assert len(hearing.case.unanswered(hearing.now)) == 1


def test_a_null_leaves_the_earlier_revision():
    hearing = Hearing().debate()
    hearing.rebut(revised_verdict="CONDITIONAL", revised_confidence=0)
    hearing.rebut()
    position = hearing.case.round.positions["fact"]
    assert (position.verdict, position.confidence) == ("CONDITIONAL", 0)


@pytest.mark.parametrize("declarer", ["tech", "norm2"])
def test_a_matter_that_one_party_reserves_binds_the_others(declarer):
    hearing = Hearing().debate(**{declarer: RESERVED})
    assert clauses(hearing.case.conclude()) == ["10.1"] * 4


def test_a_contracted_panel_learns_of_a_reserved_matter_for_the_next_round():
    hearing = Hearing(contracted=True).debate(norm2=RESERVED)
    hearing.report()
    hearing.call()
    assert clauses(hearing.findings + hearing.case.conclude()) == []
    assert clauses(hearing.position("tech")) == ["10.1"]


def test_a_receipt_is_validated_and_votes_at_six_tenths(called):
    assert clauses(called.receipt("outside", signature="0" * 16)) == ["4.3"]
    assert clauses(called.receipt("outside"), "info") == ["4.3"]
    assert [each["weight"] for each in called.case.weights()] == [0.6]
    assert clauses(called.receipt("outside")) == ["6.2"]


@pytest.mark.parametrize(
    "text",
    [
        "Ask someone@example.org about it.",
        "联系电话13812345678。",
        "Her number is 110101199003070011.",
        "It logs in with password=hunter2x",
        f"The log holds ghp_{'a1' * 18}",
    ],
)
def test_personal_data_in_free_text_is_refused(called, text):
    (finding,) = called.position("tech", reservations=[text])
    assert (finding.severity, finding.clause) == ("violation", "11.1")
    assert text not in finding.msg


def test_ids_hashes_and_paths_are_no_personal_data(called):
    note = f"Commit {'1f' * 20} of 2026-08-02 10:15, under /home/build/app, has the key: sorted."
    assert called.position("tech", note=note, evidence_refs=["runs/13812345678"]) == []
