from tests.engine.gate.session import Agent
from tests.engine.project import CONTRACT, Project


def test_a_claimed_check_runs_before_a_slow_one_takes_the_budget():
    project = Project('[checks.lint]\nrun = "ruff check ."\n' + CONTRACT)
    project.commands.on("ruff check .", seconds=9999)
    (agent := Agent(project)).edit("app.py", "better")
    assert not agent.stop("All tests pass.").refusal
    assert project.ran == ["pytest", "ruff check ."]
