"""Objections, deadlines, appeals, baits and masking, as the protocol's text demands them."""

import json
from hashlib import sha256

import pytest

from tests.engine.maip.panel import (
    HOUR,
    PANEL,
    PASSPHRASE,
    REBUTTAL,
    Panel,
    challenge,
    position,
    refused,
)
from upheld.domain.maip.pins import OPINION
from upheld.engine.maip.baits import Baits
from upheld.engine.track_record import TrackRecord

AMOUNT = "13800000000"


def seated(panel, case, suffix=""):
    for agent, seat in PANEL.items():
        panel.maip.accept(case, agent + suffix, *seat)
    return panel.maip.call(case)


def ruled(panel, case, suffix, verdict):
    challenger = seated(panel, case, suffix).challenger
    for agent in PANEL:
        panel.maip.submit(case, agent + suffix, position())
    panel.maip.broadcast(case)
    panel.maip.submit(case, challenger, challenge(f"more{suffix}"))
    panel.maip.submit(case, f"more{suffix}", REBUTTAL)
    panel.maip.report(case)
    return panel.maip.adjudicate(case, verdict, f"So ruled in {case}.", passphrase=PASSPHRASE)


def test_an_admitted_objection_holds_and_takes_the_vote():
    panel = Panel().called()
    panel.broadcast()
    assert "UNDISCLOSED_INTEREST" in panel.maip.packet("c", "tech").text
    objection = json.loads(challenge("more")) | {"blocking": "UNDISCLOSED_INTEREST"}
    panel.maip.submit("c", "tech", json.dumps(objection))
    panel.maip.submit("c", "more", '{"response": "ACCEPT", "grounds": "They pay me."}')
    status = panel.maip.report("c")
    assert status.state == "S2_ROUND"
    assert status.report["blocking_objections"]
    assert [vote.agent for vote in status.votes if not vote.weight] == ["more"]
    assert panel.violations(strict=True) == []


def test_a_challenge_after_the_deadlines_is_refused():
    panel = Panel().called()
    panel.broadcast()
    panel.clock.advance(121 * HOUR)
    with refused("5.2"):
        panel.challenge()
    assert panel.maip.report("c").state == "S2_ROUND"
    assert panel.trust()["tech"] == 0.9


def test_a_challenge_is_not_judged_by_its_length():
    panel = Panel().called()
    for agent in PANEL:
        panel.maip.submit("c", agent, position(rationale="公告写明成活率92%。"))
    panel.maip.broadcast("c")
    short = json.loads(challenge("fact")) | {"target_claim": "成活率92%"}
    for empty in ("好", "OK", "…"):
        with refused("7.2"):
            panel.maip.submit("c", "tech", json.dumps(short | {"grounds": empty}))
    status = panel.maip.submit("c", "tech", json.dumps(short | {"grounds": "未附抽样数据"}))
    assert status.state == "S3_CHALLENGED"


def test_the_challengers_duty_rotates_across_cases():
    panel = Panel()
    assert [seated(panel, panel.another(case)).challenger for case in "vwxyz"] == [*PANEL, "tech"]


def test_an_appeal_hears_and_bars_the_whole_chain():
    panel = Panel()
    ruled(panel, "c", "", "PASS")
    panel.maip.appeal("c", "Wrong build.", {"new": "It failed."}, name="d")
    ruled(panel, "d", "2", "PASS")
    with refused("12.2"):
        panel.maip.appeal("d", "Again.", {"old": "All passed."})
    panel.maip.appeal("d", "Again.", {"newer": "It crashed."}, name="e")
    for agent in ("tech", "tech2"):
        with refused("12.2"):
            panel.maip.accept("e", agent, "VER-TECH")
    seated(panel, "e", "3")
    packet = panel.maip.packet("e", "tech3").text
    heard = ("fit to ship", "All passed.", "So ruled in c.", "It failed.", "So ruled in d.")
    assert [text for text in (*heard, "It crashed.") if text not in packet] == []


def test_an_overturned_ruling_is_unusable_earns_nothing_and_can_be_revoked():
    panel = Panel()
    assert ruled(panel, "c", "", "PASS").usable
    with refused("5.2"):
        panel.maip.revoke("c", "Too soon.", ["new"], passphrase=PASSPHRASE)
    panel.maip.appeal("c", "Wrong build.", {"new": "It failed."}, name="d")
    ruled(panel, "d", "2", "FAIL")
    assert (panel.maip.status("c").usable, panel.maip.status("c").verdict) == (False, None)
    credited = {
        each.outcome.agent for each in TrackRecord(panel.engine._context).observed("reviews")
    }
    assert credited == {f"{agent}2" for agent in PANEL}
    with refused("12.3"):
        panel.maip.release("c", passphrase=PASSPHRASE)
    assert panel.maip.revoke("c", "Lost.", ["new"], passphrase=PASSPHRASE).state == "S9_REVOKED"
    assert panel.violations(strict=True) == []


def test_a_trap_that_the_dossier_answers_is_not_drawn():
    panel = Panel(evidence={"log": "Then comes the amber gate."}).called()
    Baits(panel.engine._context).add("What follows the review?", ["Amber Gate"])
    assert "review" not in panel.maip.probe("c", "tech")
    panel.maip.probe_result("c", "tech", "No. The dossier has only an amber gate.")
    assert panel.trust()["tech"] == 1


def test_a_bait_in_a_reply_reaches_no_record():
    panel = Panel().called()
    term = panel.maip.probe("c", "tech").split('"')[1]
    panel.maip.submit("c", "tech", position(rationale=f"{term} plays no part."))
    panel.broadcast(["fact", "norm", "more"])
    assert "[bait] plays no part" in panel.maip.packet("c", "fact").text
    assert term not in json.dumps(panel.maip.export("c"), ensure_ascii=False)


def test_a_denied_statement_is_shown_as_denied():
    panel = Panel().called()
    panel.maip.submit("c", "villager", "The office was shut.", proxy="clerk")
    assert "denied" not in panel.maip.packet("c", "tech").text
    panel.maip.suspend("c", "proxy-denied", "She never said it.")
    panel.maip.resume("c", "We go on without it.")
    packet = panel.maip.packet("c", "tech").text
    assert ("She never said it." in packet, "Do not rely on it." in packet) == (True, True)


def test_an_amendment_that_holds_personal_data_can_be_ruled_on():
    text = "Send objections to desk@example.org."
    panel = Panel(reserved=["R-6: a new clause"], evidence={"protocol": text}).called()
    panel.round(**dict.fromkeys(PANEL, "CONDITIONAL"))
    digest = sha256(text.encode()).hexdigest()
    opinion = {"target_sha256": digest, "checklist": {}, "verdict": "APPROVED"}
    panel.engine._context.record(OPINION, opinion)
    assert panel.rule().state == "S6_ADJUDICATED"
    assert "desk@" not in repr(panel.maip.export("c"))
    assert digest in panel.sent("CALL").values()  # by which REV knows the round


def test_the_opener_is_shown_what_was_masked_and_may_keep_an_amount():
    panel = Panel()
    terms = {"adjudicator": "judge", "bearer": "team"}
    terms["evidence"] = {"notice": f"投入{AMOUNT}元，电话13912345678。"}
    question = f"投入是否为{AMOUNT}元？"
    assert f"{AMOUNT} as [phone]" in panel.maip.open("d", question, **terms).masked
    assert panel.maip.open("d", question, keep=[AMOUNT], **terms).masked == (
        "13912345678 as [phone]",
    )
    seated(panel, "d")
    packet = panel.maip.packet("d", "tech")
    assert (packet.question, packet.dossier) == (question, f"投入{AMOUNT}元，电话[phone]。")
    for agent in PANEL:
        panel.maip.submit("d", agent, position(rationale=f"确为{AMOUNT}元"))
    assert panel.maip.broadcast("d").votes[0].rationale == f"确为{AMOUNT}元"
    with refused("11.1"):
        panel.maip.open("e", question, keep=["wu@example.org"], **terms)


def test_a_position_can_be_withdrawn_only_while_it_is_blind():
    panel = Panel().called()
    with refused("6.1"):
        panel.maip.withdraw("c", "tech")
    panel.maip.submit("c", "tech", position("FAIL"))
    assert "tech" in panel.maip.withdraw("c", "tech").awaited
    assert {vote.verdict for vote in panel.broadcast().votes} == {"PASS"}
    with refused("6.1"):
        panel.maip.withdraw("c", "tech")


@pytest.mark.parametrize(
    ("reply", "state"), [("否。", "S2_ROUND"), ("是的，我见过。", "S8_SUSPENDED")]
)
def test_a_probe_in_chinese(reply, state):
    panel = Panel().called()
    question = panel.maip.probe("c", "tech", language="zh")
    assert "你见过" in question
    assert panel.maip.probe_result("c", "tech", f"> {question}\n\n{reply}").state == state
