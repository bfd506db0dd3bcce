"""What has expired stays so when the clock is set back."""

import pytest

from tests.engine.gate.session import Agent
from tests.engine.maip.panel import HOUR, REBUTTAL, Panel, position
from tests.engine.project import CONTRACT, Project
from upheld.domain.errors import UpheldError


def test_a_later_pin_shows_that_a_pass_has_expired():
    project = Project(CONTRACT + f"max_age = {HOUR}\n")
    project.check()
    project.clock.advance(2 * HOUR)
    project.engine.accept()
    project.clock.advance(-2 * HOUR)
    assert project.check(run=False).verdict == "UNKNOWN"
    assert project.check().verdict == "PASS"


def test_an_earlier_sessions_edit_is_no_excuse():
    project = Project()
    Agent(project, "earlier").edit("app.py", "still fine")
    project.check()
    project.clock.advance(-HOUR)
    agent = Agent(project)
    agent.shell("make generate", effect=lambda: project.files.write("app.py", b"bug"))
    assert agent.stop("I regenerated it.").refusal


def test_a_deadline_that_the_case_has_passed_stays_passed():
    panel = Panel().called()
    panel.clock.advance(HOUR)
    for agent in ("tech", "fact", "norm"):
        panel.maip.submit("c", agent, position())
    panel.clock.advance(73 * HOUR)
    panel.maip.broadcast("c")
    panel.clock.advance(-73 * HOUR)
    with pytest.raises(UpheldError, match="deadline"):
        panel.maip.submit("c", "more", position())


def test_a_case_is_never_backdated():
    panel = Panel().called()
    panel.broadcast()
    panel.clock.advance(-500 * HOUR)
    target = panel.challenge()
    panel.clock.advance(500 * HOUR)
    panel.maip.submit("c", target, REBUTTAL)
    panel.maip.report("c")
    assert panel.violations() == []
