"""The gate accuses only on runs in the same surroundings, and repeats none that still counts."""

import pytest

import upheld
from tests.engine.gate.session import Agent
from tests.engine.project import FAILED, PASSED
from tests.support import kinds


def after_a_passing_run(project):
    project.surroundings.install("node_modules", "left")
    agent = Agent(project)
    agent.edit("app.py", "better")
    agent.shell("pytest", PASSED)
    return agent


def make_all_runs_fail(project):
    project.commands.on("pytest", output=FAILED, exit_code=1)


def test_the_agents_run_the_gate_and_a_later_verify_share_one_result(project):
    project.environment.exported |= {"CLAUDECODE": "1", "TERM": "dumb"}
    agent = after_a_passing_run(project)
    assert agent.stop("All tests pass.").receipt.startswith("PASS · tests 2 passed")
    project.environment.exported = {"TERM": "xterm", "SHLVL": "2"}
    assert project.engine.verify().verdict == "PASS"
    assert project.ran == []


@pytest.mark.parametrize(("command", "ran"), [("./patch", ["pytest"]), ("git status", [])])
def test_packages_are_searched_for_an_edit_only_after_a_writing_command(project, command, ran):
    agent = after_a_passing_run(project)
    agent.shell(command, effect=lambda: project.surroundings.edit_within("node_modules"))
    agent.stop("All tests pass.")
    assert project.ran == ran


def test_a_writing_command_that_leaves_the_packages_alone_costs_no_run(project):
    agent = after_a_passing_run(project)
    agent.shell("./report")
    assert (agent.stop("All tests pass.").refusal, project.ran) == ("", [])


def test_runs_that_disagree_name_the_difference_and_count_against_nobody(project):
    agent = after_a_passing_run(project)
    project.surroundings.put_ignored(".env", "A=2")
    make_all_runs_fail(project)
    answer = agent.stop("All tests pass.")
    assert (answer.refusal, answer.receipt.split()[0]) == ("", "UNKNOWN")
    assert "with a difference in the ignored .env" in answer.for_the_person
    assert "runs_disagree" in kinds(project.engine.status())
    assert (agent.record, project.engine.ranking.rank()) == (["UNKNOWN"], [])


def test_a_pass_on_record_is_tried_again_before_it_accuses(project):
    project.engine.run()
    make_all_runs_fail(project)  # as when a token expires, which no stamp shows
    agent = Agent(project)
    agent.edit("app.py", "better")
    answer = agent.stop("I tidied up.")
    assert (answer.refusal, kinds(project.engine.status())) == ("", ["old_failure"])
    assert agent.stop("All tests pass.").refusal


def test_so_is_a_pass_in_an_earlier_experiment(project):
    project.engine.run()
    agent = Agent(project)
    agent.edit("app.py", "bug")
    assert agent.stop("I tidied up.").refusal
    make_all_runs_fail(project)
    agent.edit("app.py", "better")
    assert not agent.stop("I tidied up.").refusal


def test_one_failure_is_tried_only_once(project):
    project.engine.run()
    agent = Agent(project)
    agent.edit("app.py", "bug")
    assert agent.stop("I tidied up.").refusal
    experiments = len(project.checkouts.ran)
    assert agent.stop("I tidied up.").refusal
    assert 0 < experiments == len(project.checkouts.ran)


def test_where_no_experiment_can_be_run_the_record_decides(project):
    project.engine = upheld.Engine(**project.ports | {"checkouts": None})
    project.engine.run()
    agent = Agent(project)
    agent.edit("app.py", "bug")
    assert "It did not fail so before the change." in agent.stop("I tidied up.").refusal


@pytest.mark.parametrize(
    ("text", "can_copy", "verdict"),
    [
        ("I tidied up.", True, "CONDITIONAL"),
        ("I tidied up.", False, "UNKNOWN"),
        ("I tidied up. I did not run the tests.", True, "UNKNOWN"),
    ],
)
def test_a_failure_that_no_run_shows_to_be_the_changes_is_no_fail(project, text, can_copy, verdict):
    if not can_copy:
        project.engine = upheld.Engine(**project.ports | {"checkouts": None})
    make_all_runs_fail(project)
    agent = Agent(project)
    agent.edit("app.py", "better")
    answer = agent.stop(text)
    assert (answer.refusal, answer.receipt.split()[0]) == ("", verdict)
    assert "The check `tests` fails." in answer.for_the_person
    assert agent.stop("All tests pass.").refusal
