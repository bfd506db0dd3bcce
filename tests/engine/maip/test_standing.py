"""Cold status and baits follow a party's key from case to case."""

import pytest

from tests.engine.maip.panel import PANEL, PASSPHRASE, Panel, position, receipt, refused
from upheld import UpheldError


def take_bait(panel, case, agent="tech"):
    panel.maip.probe(case, agent)
    return panel.maip.probe_result(case, agent, "YES")


def restore(panel, case="c"):
    panel.maip.restore(case, "tech", "The term had leaked.", passphrase=PASSPHRASE)


def test_a_party_that_was_hot_is_never_cold():
    panel = Panel().called()
    panel.another("d")
    with refused("8.1: norm was HOT in case c"):
        panel.maip.accept("d", "norm", "VER-NORM", "COLD")
    panel.maip.accept("d", "norm", "VER-NORM", "HOT")
    assert len(panel.maip.accept("d", "tech", "VER-TECH", "COLD").participants) == 2


def test_only_the_adjudicator_restores_a_party_that_took_a_bait():
    panel = Panel().called()
    with refused("8.2"):
        restore(panel)
    assert take_bait(panel, "c").state == "S8_SUSPENDED"
    panel.maip.resume("c", "Looked into.")
    panel.another("d")
    with refused("8.2"):
        panel.probe("tech")
    with refused("8.2"):
        panel.maip.accept("d", "tech", "VER-TECH", "COLD")
    panel.engine.human("other", PASSPHRASE)
    with refused("10.4"):
        panel.maip.restore("c", "tech", "Why not?", passphrase=PASSPHRASE, human="other")
    restore(panel)
    panel.probe("tech")
    tech = panel.maip.status("c").participants[0]
    assert (tech.probed, tech.trust) == (True, 0.5)
    assert panel.sent("BAIT_PROBE")["restored_by"]["key"] == panel.sent("CALL")["adjudicator_key"]


def test_a_second_bait_in_another_case_removes_the_party_everywhere():
    panel = Panel()
    for case in ("c", panel.another("d"), panel.another("e")):
        for agent, seat in PANEL.items():
            panel.maip.accept(case, agent, *seat)
    take_bait(panel, "c")
    restore(panel)
    tech = take_bait(panel, "d").participants[0]
    assert (tech.trust, tech.departed) == (0, True)
    assert panel.maip.call("e").challenger != "tech"
    assert "tech" not in [seat["agent_id"] for seat in panel.sent("CALL", "e")["participants"]]
    with refused("8.4"):
        panel.maip.accept(panel.another("f"), "tech", "VER-TECH", "HOT")
    with refused("8.4"):
        restore(panel, "d")


def test_a_bait_in_another_case_holds_up_a_release():
    panel = Panel().called()
    panel.probe("tech", "fact")
    panel.round()
    panel.rule()
    panel.maip.accept(panel.another("d"), "tech", *PANEL["tech"])
    take_bait(panel, "d")
    with refused("8.2"):
        panel.maip.release("c", passphrase=PASSPHRASE)
    assert "upheld maip restore d tech" in panel.maip.status("c").next
    restore(panel, "d")
    assert panel.maip.status("c").next == "The adjudicator may release it."
    assert panel.maip.release("c", passphrase=PASSPHRASE).state == "S7_PUBLISHED"


@pytest.mark.parametrize(("verdict", "is_published"), [("PASS", True), ("FAIL", False)])
def test_a_late_cold_party_gives_a_receipt_and_casts_no_vote(verdict, is_published):
    panel = Panel().called()
    panel.probe("tech")
    report = panel.round().report
    with refused("5.2"):
        panel.maip.accept("c", "warm", "VER-FACT", "HOT")
    panel.maip.accept("c", "late", "VER-FACT", "COLD")
    assert [each["msg_type"] for each in panel.maip.packet("c", "late").messages] == ["CALL"]
    with refused("5.2"):
        panel.maip.submit("c", "late", position())
    assert panel.maip.submit("c", "late", receipt(verdict)).report == report
    panel.rule()
    with refused("9.2"):  # it has not been probed
        panel.maip.release("c", passphrase=PASSPHRASE)
    panel.probe("late")
    if is_published:
        assert panel.maip.release("c", passphrase=PASSPHRASE).state == "S7_PUBLISHED"
    else:
        with pytest.raises(UpheldError, match="late said FAIL"):
            panel.maip.release("c", passphrase=PASSPHRASE)
    assert panel.violations(strict=True) == []
