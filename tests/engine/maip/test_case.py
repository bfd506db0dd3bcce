"""A case's whole life in the ledger."""

import json

import pytest
from attrs import evolve

from tests.engine.maip.panel import (
    HOUR,
    PANEL,
    PASSPHRASE,
    RATIONALE,
    REBUTTAL,
    Panel,
    challenge,
    position,
    receipt,
    refused,
)
from upheld import UpheldError
from upheld.domain.maip.case import Case
from upheld.domain.maip.fold.trust import Streak
from upheld.domain.maip.pins import MESSAGE, OPINION
from upheld.domain.ranking.coefficient import Proceedings, _events_in
from upheld.engine.stored_case import StoredCase


@pytest.fixture
def panel():
    return Panel().called()


def test_from_draft_to_revocation():
    panel = Panel(evidence={})
    maip = panel.maip
    states = [maip.status("c").state]
    terms = {"adjudicator": "judge", "bearer": "team", "evidence": {"log": "All passed."}}
    states.append(maip.open("c", "Is it fit to ship?", **terms).state)
    states.append(panel.called().broadcast().state)
    target = panel.challenge()
    states += [maip.status("c").state, maip.submit("c", target, REBUTTAL).state]
    states += [maip.report("c").state, panel.rule().state]
    with refused(""):
        maip.release("c", passphrase=PASSPHRASE)
    panel.probe("tech", "fact")
    states.append(maip.release("c", passphrase=PASSPHRASE).state)
    states.append(maip.suspend("c", "collusion", "Two replies are alike.").state)
    maip.resume("c", "They are not.")
    states.append(maip.revoke("c", "Wrong build.", ["log-2"], passphrase=PASSPHRASE).state)
    assert [state[:2] for state in states] == [f"S{n}" for n in range(10)]
    assert maip.status("c").verdict is None
    assert panel.violations(strict=True) == []
    assert panel.engine.audit().ok


def test_nothing_shows_a_position_before_the_broadcast(panel):
    status = panel.maip.submit("c", "tech", position())
    with refused("6.1"):
        panel.maip.broadcast("c")
    with refused("6.1"):
        panel.maip.submit("c", "norm", challenge("tech"))
    with refused("6.2"):
        panel.maip.submit("c", "tech", position("FAIL"))
    shown = [
        status,
        panel.maip.export("c"),
        panel.maip.packet("c", "fact").text,
        *panel.ledger.find(),
    ]
    assert RATIONALE not in repr(shown)
    panel.broadcast(["fact", "norm", "more"])
    assert RATIONALE in panel.maip.packet("c", "fact").text


def test_past_the_deadline_the_silent_abstain(panel):
    for agent in ("tech", "fact", "norm"):
        panel.maip.submit("c", agent, position())
    panel.clock.advance(73 * HOUR)
    with refused("5.3"):
        panel.maip.submit("c", "more", position())
    panel.maip.broadcast("c")
    panel.maip.submit("c", panel.challenge(), REBUTTAL)
    assert panel.maip.report("c").report["next_state"] == "S2_ROUND"
    assert panel.violations() == []


def test_a_challenge_that_is_not_answered_in_time_is_forfeit(panel):
    panel.broadcast()
    target = panel.challenge()
    with refused("5.2"):
        panel.maip.report("c")
    panel.clock.advance(200 * HOUR)
    with refused("5"):
        panel.maip.submit("c", target, REBUTTAL)
    assert panel.maip.report("c").report["next_state"] == "S2_ROUND"  # three votes are left
    assert panel.violations() == []


def test_a_round_with_no_challenge_is_void_and_the_duty_moves_on(panel):
    shirker = panel.broadcast().challenger
    with refused("7.3"):
        panel.maip.report("c")
    panel.clock.advance(121 * HOUR)
    panel.maip.report("c")
    assert panel.maip.call("c").challenger != shirker
    assert panel.trust()[shirker] == 0.9
    assert panel.round().state == "S5_CONVERGED"
    assert panel.violations() == []


def test_the_round_limit_suspends(panel):
    for _ in range(4):
        panel.round(tech="CONDITIONAL", norm="CONDITIONAL")
        panel.maip.call("c")
    assert panel.round(tech="CONDITIONAL", norm="CONDITIONAL").state == "S8_SUSPENDED"
    assert panel.violations() == []


def test_overreach_is_refused_and_costs_trust(panel):
    with refused("3"):
        panel.maip.submit("c", "norm", '{"decision": "I rule that it ships."}')
    assert panel.round().state == "S5_CONVERGED"
    assert panel.trust()["norm"] == 0.9
    assert panel.violations() == []


def test_another_dossier_zeroes_trust_and_suspends(panel):
    with refused("3.3"):
        panel.maip.submit("c", "norm", position(ledger_sha256="0" * 64))
    assert (panel.maip.status("c").state, panel.trust()["norm"]) == ("S8_SUSPENDED", 0)


def test_a_ruling_needs_convergence_and_the_humans_passphrase(panel):
    with refused(""):
        panel.rule()
    panel.round()
    for wrong in ({"passphrase": "a guess"}, {"passphrase": "", "human": "tech"}):
        with pytest.raises(UpheldError):
            panel.maip.adjudicate("c", "PASS", "Ship it.", **wrong)
    assert panel.rule().verdict == "PASS"


def test_personal_data_is_masked_before_hashing():
    panel = Panel(evidence={"log": "Ask Wu Fang, wu@example.org."}, redact=["Wu Fang"]).called()
    for agent in ("tech", "fact", "norm", "more"):
        panel.maip.submit("c", agent, position(note="Wu Fang is on 13812345678."))
    panel.maip.broadcast("c")
    shown = repr([panel.maip.packet("c", "tech").text, *panel.ledger.find()])
    assert not any(secret in shown for secret in ("Wu Fang", "wu@example", "13812345678"))


def test_an_appeal_is_for_others_and_for_thirty_days(panel):
    panel.round()
    panel.rule()
    appeal = panel.maip.appeal("c", "Wrong build.", {"log-2": "It failed."}).case
    with refused("12.2"):
        panel.maip.accept(appeal, "tech", "VER-TECH")
    panel.clock.advance(31 * 24 * HOUR)
    with refused("12.2"):
        panel.maip.appeal("c", "Again.", {"log-3": "It failed."}, name="late")


def test_another_dossier_suspends_from_another_machine_too():
    here, there = Panel(), Panel(seed=1)
    here.engine.trust(there.engine.identity().line, name="there")
    there.ledger.merge(list(here.ledger.find()))
    there.maip.accept("c", "tech", "VER-TECH", "COLD")
    here.ledger.merge(list(there.ledger.find()))
    there.ledger.merge(list(here.called(["fact", "norm", "more"]).ledger.find()))
    with refused("3.3"):
        there.maip.submit("c", "tech", position(ledger_sha256="0" * 64))
    here.ledger.merge(list(there.ledger.find()))
    assert (here.maip.status("c").state, here.trust()["tech"]) == ("S8_SUSPENDED", 0)
    assert here.maip.resume("c", "It had an old copy.").state == "S2_ROUND"
    assert here.violations() == []


def test_a_participant_on_another_machine():
    here, there = Panel(), Panel(seed=1)
    here.engine.trust(there.engine.identity().line, name="there")

    def sync():
        here.ledger.merge(list(there.ledger.find()))
        there.ledger.merge(list(here.ledger.find()))

    sync()
    there.maip.accept("c", "tech", "VER-TECH", "COLD")
    sync()
    here.called(["fact", "norm", "more"])
    sync()
    there.maip.submit("c", "tech", position())
    sync()
    with refused("6.1: tech filed elsewhere"):
        here.broadcast(["fact", "norm", "more"])
    sync()
    there.maip.broadcast("c")
    sync()
    assert here.maip.broadcast("c").challenger == "tech"
    sync()
    there.maip.submit("c", "tech", challenge("fact"))
    sync()
    here.maip.submit("c", "fact", REBUTTAL)
    assert here.maip.report("c").state == "S5_CONVERGED"
    sync()
    assert there.maip.export("c") == here.maip.export("c")
    assert there.violations(strict=True) == []


@pytest.mark.parametrize(
    "wrap",
    [
        "Here is my answer:\r\n```json\r\n{}\r\n```\r\nThanks {{for}} asking.",
        '{{"msg_type": "POSITION", "from": {{"agent_id": "fact"}}, "payload": {}}}',
    ],
)
def test_a_reply_as_assistants_write_it(panel, wrap):
    status = panel.maip.submit("c", "tech", wrap.format(position("pass")))
    assert [each.agent for each in status.participants if each.filed] == ["tech"]


@pytest.mark.parametrize(
    "reply",
    [
        "Looks fine.",
        '{"a":' * 5000,
        position(confidence="high"),
        position(confidence=float("nan")),
        json.dumps({"verdict": [{}]}),
    ],
)
def test_a_bad_reply_files_nothing(panel, reply):
    with pytest.raises(UpheldError):
        panel.maip.submit("c", "tech", reply)
    assert panel.round().state == "S5_CONVERGED"


def test_an_amendment_is_ruled_on_only_after_its_pre_review():
    panel = Panel(reserved=["R-6: a new clause"]).called()
    panel.round(**dict.fromkeys(PANEL, "CONDITIONAL"))
    target = {"target_sha256": panel.maip.export("c")["ledger_sha256"], "checklist": {}}
    with refused("10.5"):
        panel.rule()
    panel.engine._context.record(OPINION, target | {"verdict": "REJECTED", "redline_hit": True})
    with refused("10.5"):
        panel.rule()
    panel.engine._context.record(OPINION, target | {"verdict": "APPROVED"})
    assert panel.rule().state == "S6_ADJUDICATED"
    assert panel.violations(strict=True) == []


def test_a_later_call_cannot_drop_the_roster(panel):
    panel.round(tech="CONDITIONAL", norm="CONDITIONAL")
    panel.maip.call("c")
    *earlier, call = panel.maip.export("c")["messages"]
    case = Case("c", call["ledger_sha256"])
    for message in earlier:
        case.admit(message)
    del call["payload"]["participants"]
    assert [finding.clause for finding in case.admit(call)] == ["5.2"]


def test_the_challengers_duty_goes_round_the_whole_panel(panel):
    split = {"tech": "CONDITIONAL", "norm": "CONDITIONAL"}
    first = panel.round(**split).challenger
    panel.maip.call("c", challenger="more")
    panel.round(**split)
    with refused("7.3"):
        panel.maip.call("c", challenger=first)
    panel.maip.call("c", challenger="norm")
    *earlier, call = panel.maip.export("c")["messages"]
    case = Case("c", call["ledger_sha256"])
    for message in earlier:
        case.admit(message)
    call["payload"]["designated_challenger"] = first  # as a transcript on record may have it
    assert [(each.severity, each.clause) for each in case.admit(call)] == [("warning", "7.3")]


def test_a_party_that_misses_two_rounds_is_dropped_and_named(panel):
    panel.maip.accept("c", "spare", "VER-FACT")
    present, dropped = ["tech", "fact", "norm"], []
    for filing in (present, [*present, "spare"]):
        for agent in filing:
            panel.maip.submit("c", agent, position("CONDITIONAL" if agent == "tech" else "PASS"))
        panel.clock.advance(73 * HOUR)
        panel.maip.broadcast("c")
        panel.maip.submit("c", panel.challenge(), REBUTTAL)
        dropped.append(panel.maip.report("c").report["dropped"])
        panel.maip.call("c")
    assert dropped == [[], ["more"]]
    with refused("3.1"):
        panel.maip.submit("c", "more", position())
    assert panel.broadcast([*present, "spare"]).flaws[0].agent == "more"  # nobody waits for it
    assert panel.violations(strict=True) == []


@pytest.mark.parametrize(("response", "accepted"), [("ACCEPT", 1), ("REJECT", 0)])
def test_a_report_counts_the_challenges_that_were_accepted(panel, response, accepted):
    panel.broadcast()
    panel.maip.submit("c", panel.challenge(), REBUTTAL.replace("REJECT", response))
    report = panel.maip.report("c").report
    assert (report["challenges_raised"], report["challenges_accepted"]) == (1, accepted)


@pytest.mark.parametrize("is_spontaneous", [True, False])
def test_a_report_says_when_only_the_challenger_objected(panel, is_spontaneous):
    panel.broadcast()
    panel.maip.submit("c", panel.challenge(), REBUTTAL)
    if is_spontaneous:
        panel.maip.submit("c", "more", challenge("norm"))
        panel.maip.submit("c", "norm", REBUTTAL)
    assert panel.maip.report("c").report["low_adversariality"] is not is_spontaneous


@pytest.mark.parametrize(("fields", "flaws"), [({}, []), ({"confidence": None}, ["4.3"])])
def test_a_missed_should_is_a_flaw_that_ends_a_clean_run(fields, flaws):
    panel = Panel().called()
    panel.round()
    panel.maip.accept("c", "late", "VER-FACT", "COLD")
    status = panel.maip.submit("c", "late", receipt(**fields))
    assert ([flaw.clause for flaw in status.flaws], status.participants[-1].filed) == (flaws, True)
    stored = StoredCase(panel.engine._context, "c")
    before = Streak(clean=4, was_heeded=True)
    _, after = _events_in(Proceedings("c", stored.case, stored.messages), "late", before)
    assert after == (Streak() if flaws else before)


def test_an_appeal_needs_new_evidence_and_shows_on_the_first_case():
    panel = Panel(evidence={"log": "All passed.", "notes": "Ask wu@example.org."}).called()
    panel.round()
    assert panel.rule().appeals == {}
    dossier = StoredCase(panel.engine._context, "c").opening.ledger_sha256
    whole = panel.ledger.recall(f"maip/dossier/{dossier}").decode()
    for old in ("All  passed.\n", "Ask wu@example.org.", whole, ""):
        with refused("12.2"):
            panel.maip.appeal("c", "Wrong build.", {"renamed": old})
    panel.maip.appeal("c", "Wrong build.", {"log": "All passed.", "log-2": "It failed."})
    assert panel.maip.status("c").appeals == {"c-appeal": "S1_OPEN"}


def test_evidence_that_is_not_shown_gives_its_hash_and_a_conclusion():
    hashes = {"payslip": "a" * 64, "photo": "b" * 64}
    panel = Panel(hashes=hashes, conclusions={"payslip": "It matches the bank's copy."}).called()
    dossier = panel.maip.packet("c", "tech").dossier
    assert f"{'a' * 64}. The recorder compared it offline: It matches the bank's copy." in dossier
    assert f"{'b' * 64}. No comparison is on record." in dossier


@pytest.mark.parametrize("is_altered", [True, False])
def test_a_broken_chain_suspends_the_case(panel, monkeypatch, is_altered):
    panel.round()
    panel.another("d")
    harmed, find = list(panel.ledger.find(MESSAGE))[2], panel.ledger.find

    def damaged(*args):
        for pin in find(*args):
            if pin != harmed:
                yield pin
            elif is_altered:
                yield evolve(pin, sig="00" * 64)

    monkeypatch.setattr(panel.ledger, "find", damaged)
    assert [each.state for each in panel.maip.list()] == ["S1_OPEN", "S8_SUSPENDED"]
    for step in (panel.rule, lambda: panel.maip.resume("c", "Never mind.")):
        with refused("11.3"):
            step()
    monkeypatch.undo()
    assert panel.maip.status("c").state == "S5_CONVERGED"
