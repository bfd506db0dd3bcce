"""What a party says of a bait outside its probe, and probes that settle nothing."""

import pytest

from tests.engine.maip.panel import PANEL, Panel, position
from upheld.domain.errors import InputError

TELLING = position(rationale="After the fourth rung comes the Amber Ladder.")


def statuses(panel):
    return [bait.status for bait in panel.maip.bait.list()]


def trapped(author):
    """Both cold parties hold the trap, and the author's position broadcasts its answer."""
    panel = Panel().called()
    panel.maip.bait.add("Which rung follows the fourth?", ["amber ladder"])
    assert panel.maip.probe("c", "tech") == panel.maip.probe("c", "fact")
    panel.maip.submit("c", author, TELLING)
    panel.broadcast(PANEL.keys() - {author})
    return panel


def probed_term(panel):
    term = panel.maip.probe("c", "tech").split('"')[1]
    panel.maip.probe_result("c", "tech", "NO")
    return term


def test_a_traps_answer_in_a_position_retires_it_and_accuses_nobody():
    panel = trapped("tech")
    assert (statuses(panel), panel.maip.status("c").state) == (["exposed"], "S2_ROUND")
    assert set(panel.trust().values()) == {1}


def test_a_partys_own_position_does_not_excuse_its_answer():
    assert trapped("tech").maip.probe_result("c", "tech", "Amber ladder").state == "S8_SUSPENDED"


@pytest.mark.parametrize("reply", ["The amber ladder.", "I cannot say."])
def test_a_trap_that_another_party_answered_is_replaced(reply):
    panel = trapped("tech")
    with pytest.raises(InputError, match="void"):
        panel.maip.probe_result("c", "fact", reply)
    assert "rung" not in panel.maip.probe("c", "fact")
    panel.maip.probe_result("c", "fact", "NO")
    assert (panel.trust()["fact"], panel.violations()) == (1, [])


def test_a_term_that_was_never_shown_is_a_hit_in_a_position():
    panel = Panel().called()
    status = panel.maip.submit("c", "fact", position(rationale=f"As {probed_term(panel)} says."))
    assert (status.state, statuses(panel)) == ("S8_SUSPENDED", ["exposed"])
    assert (panel.trust()["fact"], panel.trust()["tech"]) == (0.5, 1)


@pytest.mark.parametrize(
    ("agent", "words", "state"),
    [
        ("tech", "I know {} well: it is the fifth rung.", "S8_SUSPENDED"),
        ("tech", "I have never met {}. Yes, the log is complete.", "S2_ROUND"),
        ("norm", "I know {} well.", "S2_ROUND"),
    ],
)
def test_a_cold_partys_claim_to_its_own_term_goes_to_a_person(agent, words, state):
    panel = Panel().called()
    status = panel.maip.submit("c", agent, position(rationale=words.format(probed_term(panel))))
    assert (status.state, panel.trust()[agent]) == (state, 1)


def test_advance_says_whose_claim_suspended_the_case():
    panel = Panel().called()
    claim = position(rationale=f"I know {probed_term(panel)} well.")
    steps = panel.maip.advance("c", {"c-r1-position-tech": claim}).steps
    assert "tech claims to know" in steps[-1]


def test_an_unclear_reply_spends_its_bait():
    panel, name = Panel(), "c-probe-tech"
    progress = panel.maip.advance("c", {name: "Nice weather."}, seats=PANEL)
    assert ("spent" in progress.problems[name], statuses(panel)[0]) == (True, "exposed")
    assert not panel.maip.advance("c", {name: "NO"}).status.participants[0].probed
    progress = panel.maip.advance("c", {name: "Nice weather.", f"{name}-2": "NO"})
    assert (progress.problems, progress.status.participants[0].probed) == ({}, True)
