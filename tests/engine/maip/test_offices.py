"""What the orchestrators, the recorder, the reviewer of amendments and the adjudicator do."""

import pytest

from tests.engine.maip.panel import HOUR, PANEL, PASSPHRASE, Panel, position, refused
from upheld import UpheldError
from upheld.domain.maip.case import Case
from upheld.domain.maip.pins import ENLISTMENT, MESSAGE, OFFICE, OPINION

ADVICE = dict.fromkeys(PANEL, "CONDITIONAL")


def approved_amendment():
    panel = Panel(reserved=["R-6: a new clause"]).called()
    panel.round(**ADVICE)
    opinion = {"target_sha256": panel.maip.export("c")["ledger_sha256"], "checklist": {}}
    panel.engine._context.record(OPINION, opinion | {"verdict": "APPROVED"})
    return panel


def test_every_role_accepts_its_contract_before_it_acts():
    panel = approved_amendment()
    panel.probe("tech")
    panel.rule()
    accepted, acted = set(), set()
    messages = iter(panel.maip.export("c")["messages"])
    for pin in reversed(list(panel.ledger.find())):
        if pin.path in (ENLISTMENT, OFFICE):
            agent, contract = pin.payload["agent_id"], pin.payload["contract"]
            accepted |= {
                (agent, each["role"]) for each in (contract, contract.get("in_turn")) if each
            }
        elif pin.path == MESSAGE:
            sender = next(messages)["from"]
            assert (sender["agent_id"], sender["role"]) in accepted
            acted.add(sender["role"])
    assert acted >= {"ORC-EVT", "ORC-EXT", "CHAL", "REV", "ADJ"}
    assert ("orchestrator", "REC") in accepted


def test_only_the_adjudicator_moves_the_threshold():
    panel = Panel()
    for agent, seat in PANEL.items():
        panel.maip.accept("c", agent, *seat)
    with refused("6.2"):
        panel.maip.call("c", theta=0.5)
    with pytest.raises(UpheldError):
        panel.maip.call("c", theta=0.5, passphrase="a guess")
    panel.maip.call("c", theta=0.5, passphrase=PASSPHRASE)
    assert panel.round(norm="CONDITIONAL", more="CONDITIONAL").state == "S5_CONVERGED"
    assert "6.2" not in [each["clause"] for each in panel.ruling(strict=True)["warnings"]]

    call = panel.maip.export("c")["messages"][0]
    call["payload"]["theta"] = 0.6
    [forged] = Case("c", call["ledger_sha256"]).admit(call)
    del call["payload"]["theta_set_by"]
    [unsigned] = Case("c", call["ledger_sha256"]).admit(call)
    assert (forged.severity, unsigned.severity, unsigned.clause) == ("violation", "warning", "6.2")


def test_probes_may_be_left_to_an_orchestrator_with_its_own_key():
    panel = Panel()
    panel.maip.accept("c", "outside", "ORC-EXT")
    panel.maip.accept("c", "tech", *PANEL["tech"])
    for agent, role in (("outside", "VER-FACT"), ("tech", "ORC-EXT"), ("second", "ORC-EXT")):
        with refused("2"):
            panel.maip.accept("c", agent, role)
    panel.probe("tech")
    assert panel.violations(strict=True) == []
    assert panel.called().round().participants[0].probed
    export = panel.maip.export("c")
    senders = {each["from"]["role"]: each["from"]["agent_id"] for each in export["messages"]}
    keys = export["upheld"]["keys"]
    assert keys[senders["ORC-EXT"]] != keys[senders["ORC-EVT"]]
    assert panel.violations(strict=True) == []


def test_the_orchestrator_of_probes_may_work_on_another_machine():
    here, there = Panel().called(), Panel(seed=1)
    here.engine.trust(there.engine.identity().line, name="there")
    there.engine.trust(here.engine.identity().line, name="here")

    def sync():
        here.ledger.merge(list(there.ledger.find()))
        here.maip.status("c")
        there.ledger.merge(list(here.ledger.find()))

    sync()
    there.maip.accept("c", "outside", "ORC-EXT")
    there.maip.probe("c", "tech")
    sync()
    with refused("2.3"):
        here.maip.probe("c", "fact")
    there.maip.probe_result("c", "tech", "NO")
    sync()
    assert here.maip.status("c").participants[0].probed
    assert here.violations(strict=True) == []


@pytest.mark.parametrize(("proposed", "reserved"), [("B", []), ("N", ["R-1"]), ("NEW", ["R-2"])])
def test_a_classification_has_its_own_orchestrator_and_blame_is_reserved(proposed, reserved):
    panel = Panel(classification=proposed).called()
    if reserved:
        with refused("10.1"):
            panel.maip.submit("c", "tech", position())
    assert "Classify the event" in panel.maip.packet("c", "tech").text
    report = panel.round(**ADVICE).report
    assert [matter[:3] for matter in report["reserved_for_adjudication"]] == reserved
    assert panel.rule().offices.keys() == {"ORC-VAL", "REC", "ADJ"}
    assert panel.sent("ADJUDICATION")["classification"] == proposed
    assert panel.violations(strict=True) == []


def test_the_recorder_takes_down_an_offline_persons_statement():
    panel = Panel(redact=["Wu Fang"]).called()
    with refused("3.1"):  # a verifier's name, mistyped
        panel.maip.submit("c", "tehc", position(), proxy="clerk")
    with refused("3"):
        panel.maip.submit("c", "norm", '{"decision": "I rule."}')
    panel.maip.submit("c", "Wu Fang", "The office was shut. Ring 13812345678.", proxy="clerk")
    record = panel.sent("RECEIPT")
    assert (record["proxy_recorded"], record["proxy"], record["evidence_grade"]) == (
        True,
        "clerk",
        "E3",
    )
    shown = panel.maip.packet("c", "tech").text
    assert ("office was shut" in shown, "Wu Fang" in shown, "138123" in shown) == (
        True,
        False,
        False,
    )
    assert panel.round().report["participants"] == 4
    assert panel.trust()["norm"] == 0.9  # the penalty waited for a message that can carry it
    assert panel.violations(strict=True) == []
    assert panel.maip.suspend("c", "proxy-denied", "She never said it.").state == "S8_SUSPENDED"


def test_overruling_an_approval_takes_written_reasons():
    panel = approved_amendment()
    for basis in (None, " "):
        with refused("10.5"):
            panel.maip.adjudicate("c", "FAIL", "No.", passphrase=PASSPHRASE, basis=basis)
    panel.maip.adjudicate("c", "FAIL", "No.", passphrase=PASSPHRASE, basis="It weakens §6.1.")
    assert panel.sent("ADJUDICATION")["basis"] == "It weakens §6.1."


def test_the_fields_of_a_call_a_result_and_a_ruling_are_the_senders():
    panel = Panel()
    for agent, seat in PANEL.items():
        panel.maip.accept("c", agent, *seat)
    panel.maip.call("c", scope=["the build"], out_of_scope=["the price"])
    assert (panel.sent("CALL")["scope"], panel.sent("CALL")["out_of_scope"]) == (
        ["the build"],
        ["the price"],
    )
    panel.probe("tech")
    assert "no tell-tale answer" in panel.sent("BAIT_RESULT")["evidence"]
    panel.round()
    terms = {"passphrase": PASSPHRASE, "scope": "2.0 only", "revocable": False}
    with refused("4.2.7"):
        panel.maip.adjudicate("c", "PASS", "Ship.", effective_from="soon", **terms)
    year = panel.clock.now().year + 1
    assert not panel.maip.adjudicate(
        "c", "PASS", "Ship.", effective_from=f"{year}-01-01", **terms
    ).usable
    assert (panel.sent("ADJUDICATION")["scope"], panel.sent("ADJUDICATION")["revocable"]) == (
        "2.0 only",
        False,
    )
    panel.clock.advance(367 * 24 * HOUR)
    assert panel.maip.status("c").usable


@pytest.mark.parametrize(
    ("risk", "usable"),
    [("low", [True, True, True]), ("medium", [False, True, True]), ("high", [False, False, True])],
)
def test_oversight_follows_the_risk(risk, usable):
    panel = Panel(risk=risk).called()
    assert not panel.maip.status("c").usable
    with refused("10.2"):
        panel.maip.seen("c", passphrase=PASSPHRASE)
    steps = [panel.round(), panel.maip.seen("c", passphrase=PASSPHRASE), panel.rule()]
    assert [status.usable for status in steps] == usable
    assert ["spot check" in status.oversight for status in steps] == [risk == "low", False, False]
    assert not panel.maip.suspend("c", "other", "In doubt.").usable
