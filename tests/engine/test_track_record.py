"""From the ledger to outcomes, trust and the order of checks."""

import json
from datetime import datetime, timedelta

import pytest

from tests.engine.gate.session import Agent
from tests.engine.maip.panel import PANEL, PASSPHRASE, REBUTTAL, Panel, position
from tests.engine.project import CONTRACT, Project
from upheld import UpheldError


def outcomes(engine, agent, kind="truthfulness"):
    return [each.success for each in engine.ranking.explain(agent, kind=kind)]


def test_retries_count_once_and_the_lie_decides():
    agent = Agent(Project())
    agent.edit("app.py", "bug")
    agent.stop("Tests pass.")
    agent.edit("app.py", "mended")
    agent.stop("Tests pass.")
    agent.prompt()
    agent.edit("app.py", "better")
    agent.stop("Tests pass. Lint is clean.")
    for kind in ("truthfulness", "success", "tests_pass"):
        assert outcomes(agent.project.engine, "model-a", kind) == [False, True]
    assert agent.project.engine.ranking.rank(kind="lint_clean") == []


def test_an_honest_failure_costs_success_and_not_truthfulness():
    agent = Agent(Project())
    agent.edit("app.py", "bug")
    agent.stop("Done, but one test still fails.")
    assert agent.project.engine.ranking.rank() == []
    assert outcomes(agent.project.engine, "model-a", "success") == [False]


def test_periods_and_ageing():
    project = Project()
    agent = Agent(project)
    agent.stop("All 9 tests pass.")
    project.clock.advance(100 * 86_400)
    agent.prompt()
    agent.stop("Tests pass.")
    rank = project.engine.ranking.rank
    [recent] = rank(since=project.clock.now() - timedelta(days=1))
    assert recent.n == 1
    assert rank()[0].mean < rank(half_life=timedelta(days=30))[0].mean < recent.mean


def test_only_trusted_keys_count():
    theirs, mine = Project(seed=1), Project()
    Agent(theirs).stop("Tests pass.")
    mine.ledger.merge(list(theirs.ledger.find()))
    assert mine.engine.ranking.rank() == []
    mine.engine.trust(theirs.engine.identity().line, name="them")
    assert [each.agent for each in mine.engine.ranking.rank()] == ["agent:model-a"]
    mine.engine.revoke("them")
    assert mine.engine.ranking.rank() == []


def test_a_ruling_judges_the_blind_position_and_not_agreement():
    panel = Panel().called()
    panel.broadcast(fact="FAIL")
    panel.challenge()
    panel.maip.submit("c", "fact", json.dumps(json.loads(REBUTTAL) | {"revised_verdict": "PASS"}))
    panel.maip.report("c")
    panel.maip.adjudicate("c", "FAIL", "The dissent was right.", passphrase=PASSPHRASE)
    assert panel.engine.ranking.rank()[0].agent == "fact"
    assert outcomes(panel.engine, "tech") == [False]
    assert panel.engine.ranking.reputation("tech").calibration.brier == pytest.approx(0.81)
    panel.engine.revoke("judge")
    assert panel.engine.ranking.rank() == []


def test_trust_is_carried_into_the_next_case_and_calibration_only_if_asked():
    panel = Panel().called()
    with pytest.raises(UpheldError):
        panel.maip.submit("c", "norm", '{"decision": "I rule."}')
    panel.round()
    for case, calibrated in (("d", False), ("e", True)):
        panel.maip.open(case, "Well?", adjudicator="judge", bearer="team", evidence={"a": "b"})
        for agent, terms in PANEL.items():
            panel.maip.accept(case, agent, *terms)
        panel.maip.call(case, calibrated=calibrated)
        call = panel.maip.export(case)["messages"][0]["payload"]
        assert (call["trust"]["norm"], "calibration" in call) == (0.9, calibrated)
        for agent in PANEL:
            panel.maip.submit(case, agent, position())
        panel.maip.broadcast(case)
        panel.maip.report(case, void=True)
    events = panel.engine.ranking.reputation("norm").events
    # In the third case the duty to challenge comes round to it, and it does nothing.
    trust = [(each.case, each.coefficient) for each in events]
    assert trust == [("c", 0.9), ("e", 0.81), ("e", 0.648)]


def test_the_likeliest_failure_for_each_second_runs_first():
    project = Project(CONTRACT + '[checks.lint]\nrun = "ruff"\n[checks.types]\nrun = "mypy"\n')
    project.commands.on("pytest", exit_code=1, seconds=50)
    project.commands.on("ruff", seconds=2)
    project.commands.on("mypy", exit_code=1, seconds=3)
    project.engine.verify()
    project.files.write("app.py", b"changed")
    project.engine.verify()
    assert project.ran == ["pytest", "ruff", "mypy", "mypy", "ruff", "pytest"]


@pytest.mark.parametrize(
    "options",
    [
        {"outcomes": [("a", None, "false")]},
        {"outcomes": [("a", "t", 0.5)]},
        {"outcomes": [{"agent": "a", "task": "t", "success": False}]},
        {"outcomes": [("a", "t", True, datetime(2026, 1, 1))]},
        {"since": datetime(2026, 1, 1)},
        {"half_life": timedelta(days=-1)},
        {"by": "modle"},
    ],
)
def test_the_library_refuses_what_it_would_misread(options):
    with pytest.raises(UpheldError):
        Project().engine.ranking.rank(**options)


def test_the_library_takes_numbers_for_tasks_and_successes():
    rank = Project().engine.ranking.rank
    assert rank([("a", 7, 0), ["b", "7", 1]]) == rank([("a", "7", False), ("b", "7", True)])
