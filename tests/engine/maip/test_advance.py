"""`advance` takes what is due, and nothing twice."""

from tests.engine.maip.panel import HOUR, PANEL, REBUTTAL, Panel, challenge, position

POSITIONS = {f"c-r1-position-{agent}": position() for agent in PANEL}
DEBATE = {"c-r1-challenge-tech": challenge("fact"), "c-r1-rebuttal-fact-1": REBUTTAL}


def required(progress):
    return [request.name for request in progress.requests if request.required]


def test_it_goes_as_far_as_the_replies_allow_and_repeats_nothing():
    panel = Panel()
    assert required(panel.maip.advance("c", seats=PANEL)) == list(POSITIONS)
    first = panel.maip.advance("c", POSITIONS | DEBATE | {"c-r1-challenge-norm": "{}"})
    assert (first.status.state, first.problems) == ("S5_CONVERGED", {})
    assert first.to_sign == "upheld maip adjudicate c VERDICT DECISION"
    pins = list(panel.ledger.find())
    again = panel.maip.advance("c", POSITIONS | DEBATE, seats=PANEL)
    assert (again.steps, again.problems, list(panel.ledger.find())) == ((), {}, pins)


def test_a_refused_reply_is_recorded_once_and_a_stray_one_is_named():
    panel = Panel()
    pasted = {"c-r1-position-tech": position(confidence=7), "tech": position()}
    for _ in range(2):
        progress = panel.maip.advance("c", pasted, seats=PANEL)
        assert (progress.problems.keys(), len(progress.status.refusals)) == (pasted.keys(), 1)
    assert panel.maip.advance("c", POSITIONS).problems == {}


def test_a_position_pasted_anew_counts_only_while_the_round_is_blind():
    panel, name = Panel(), "c-r1-position-tech"
    panel.maip.advance("c", {name: position("FAIL")}, seats=PANEL)
    assert {vote.verdict for vote in panel.maip.advance("c", POSITIONS).status.votes} == {"PASS"}
    assert "stands" in panel.maip.advance("c", {name: position("FAIL")}).problems[name]


def test_a_round_does_not_close_over_a_challenge_that_was_cut_off():
    panel, cut = Panel(), {"c-r1-challenge-norm": challenge("fact")[:-9]}
    progress = panel.maip.advance("c", POSITIONS | DEBATE | cut, seats=PANEL)
    assert (progress.status.state, progress.problems.keys()) == ("S4_REBUTTED", cut.keys())


def test_a_round_with_no_challenge_in_time_is_followed_by_the_next():
    panel = Panel()
    assert required(panel.maip.advance("c", POSITIONS, seats=PANEL)) == ["c-r1-challenge-tech"]
    panel.clock.advance(121 * HOUR)
    status = panel.maip.advance("c", POSITIONS).status
    assert (status.round, status.challenger) == (2, "fact")


def test_a_panel_that_rejects_is_asked_no_further():
    failing = dict.fromkeys(POSITIONS, position("FAIL"))
    progress = Panel().maip.advance("c", failing | DEBATE, seats=PANEL)
    assert (progress.status.round, required(progress)) == (1, [])
    assert progress.to_sign == "upheld maip outcome c VERDICT"


def test_a_bait_that_is_taken_stops_the_run():
    progress = Panel().maip.advance("c", POSITIONS | {"c-probe-tech": "YES"}, seats=PANEL)
    assert (progress.status.state, progress.requests) == ("S8_SUSPENDED", ())


def test_a_position_that_was_withdrawn_is_not_filed_again():
    panel, pasted = Panel(), {"c-r1-position-tech": position()}
    panel.maip.advance("c", pasted, seats=PANEL)
    panel.maip.withdraw("c", "tech")
    progress = panel.maip.advance("c", pasted)
    assert ("tech" in progress.status.awaited, progress.problems.keys()) == (True, pasted.keys())
