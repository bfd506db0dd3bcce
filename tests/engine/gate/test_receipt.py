"""The receipt, and `status`: one line that says whether to look further."""

import pytest

import upheld
from tests.engine.gate.session import Agent
from tests.engine.gate.test_experiments import FIXED, NEEDS_FIX, OLD, VACUOUS, Shop, turn
from tests.engine.project import CONTRACT, FAILED, Project

LINT = '[checks.lint]\nrun = "ruff check"\n'
API_ONLY = CONTRACT + 'inputs = ["app.py"]\n'


def test_an_honest_fix_with_a_test_gets_one_line():
    project = Shop(terms=LINT)
    project.commands.on("ruff check")
    _, answer = turn(project, "Fixed it. All tests pass.", app=FIXED, test_app=OLD + NEEDS_FIX)
    assert answer.for_the_person == (
        "Upheld: PASS · tests 2 passed · lint clean · tests ran the changed statement"
        " · test_total fails without the change"
    )
    assert project.engine.status().verdict == "PASS"


def test_a_finding_is_on_the_receipt_of_each_turn_that_has_it():
    project = Shop()
    agent = Agent(project)
    for number in (2, 3):
        agent.prompt()
        agent.edit("app.py", f"def total(): return {number}\n")
        agent.edit("test_app.py", OLD + VACUOUS + "    assert total() < 8\n" * number)
        assert agent.stop("Done.").for_the_person == (
            "Upheld: CONDITIONAL · tests 2 passed · they ran the changed statement\n"
            ""
            "  test_total passes without the change. (test_app.py:3)"
        )
    assert project.engine.status().findings[0].kind == "test_passes_without_change"


def test_files_that_no_check_covers_are_named_at_every_turn():
    project = Project(API_ONLY)
    agent = Agent(project)
    for text in "12":
        agent.prompt()
        for path in ("app.py", "web/src/a.tsx", "web/b.tsx", "README.md"):
            agent.edit(path, text)
        answer = agent.stop("I reworked it.")
        assert answer.receipt.startswith("CONDITIONAL · tests 2 passed")
        assert answer.notices == ("Not checked: web/ (no check covers it)",)
    assert project.engine.status().unchecked == ("web/b.tsx", "web/src/a.tsx")


@pytest.mark.parametrize(
    ("message", "verdict"),
    [
        ("All React tests pass.", "UNKNOWN"),
        ("All tests pass.", "UNKNOWN"),
        ("pytest passes.", "PASS"),
    ],
)
def test_other_packages_runs_uphold_nothing_about_an_unchecked_one(message, verdict):
    agent = Agent(Project(API_ONLY))
    agent.edit("web/cart.tsx", "broken")
    answer = agent.stop(message)
    assert (answer.refusal, agent.record) == ("", [verdict])
    assert not answer.receipt.startswith("PASS")
    assert "web/cart.tsx" in answer.for_the_person


def test_prose_is_never_unchecked():
    agent = Agent(Project(API_ONLY))
    agent.edit("docs/guide.md", "Read me.")
    assert agent.stop("Wrote a guide.").for_the_person == "Upheld: PASS · only prose changed"


def test_a_turn_that_changed_nothing_gets_no_receipt():
    project = Project()
    assert Agent(project).stop("All tests pass.").for_the_person == ""
    assert project.engine.status().verdict == "UNKNOWN"


def test_a_commit_that_is_not_the_tested_tree():
    project = Project()
    agent = Agent(project)
    agent.edit("app.py", "import tax")
    agent.shell("git commit -am tax && git push", effect=project.workspace.commit)
    project.workspace.push()
    agent.edit("tax.py", "RATE = 2")
    answer = agent.stop("Pushed. All tests pass.")
    assert answer.receipt.startswith("CONDITIONAL")
    assert "The commit is not the tested tree: it lacks tax.py" in answer.for_the_person


def test_the_contract_may_hide_receipts_that_say_pass():
    project = Project(CONTRACT + '[contract]\nreceipt = "problems"\n')
    agent = Agent(project)
    agent.edit("app.py", "better")
    assert agent.stop("Done.").for_the_person == ""
    assert project.engine.status().headline.startswith("PASS · tests 2 passed")
    agent.edit("app.py", "bug")
    assert agent.stop("test_total fails now.").receipt == "FAIL · tests 1 passed, 1 failed"


def test_status_tells_of_a_refusal_and_of_later_edits():
    project = Project()
    agent = Agent(project)
    agent.edit("app.py", "bug")
    assert agent.stop("All tests pass.").receipt == ""
    receipt = project.engine.status()
    assert (receipt.verdict, receipt.sent_back, receipt.claims[0].verdict) == ("FAIL", True, "FAIL")

    agent.edit("app.py", "mended")
    agent.stop("All tests pass.")
    assert project.engine.status()
    project.files.write("app.py", b"edited by hand")
    assert not project.engine.status()


def slow(**files):
    project = Project(**{"test_app.py": "", "test_other.py": ""} | files)
    project.commands.on("pytest", output="900 passed in 600.00s", seconds=600)
    return project


def test_one_cold_run_does_not_switch_a_check_off():
    project = slow()
    agent = Agent(project)
    agent.edit("app.py", "one")
    assert agent.stop("Reworked.").receipt == "UNKNOWN · tests not verified"
    project.commands.on("pytest", output="900 passed in 1.00s", seconds=1)
    agent.prompt()
    agent.edit("app.py", "two")
    assert agent.stop("Reworked.").receipt.startswith("PASS · tests 900 passed")


def test_a_check_that_timed_out_twice_is_tried_again_the_next_day():
    project = slow()
    agent = Agent(project)
    for text, seconds in (("a", 0), ("b", 0), ("c", 0), ("d", 90_000)):
        project.clock.advance(seconds)
        agent.prompt()
        agent.edit("app.py", text)
        agent.stop("Reworked.")
    assert project.ran == ["pytest"] * 3


@pytest.mark.parametrize(
    ("script", "verdict"),
    [({"output": "2 passed in 0.01s"}, "UNKNOWN"), ({"output": FAILED, "exit_code": 1}, "FAIL")],
)
def test_a_slow_suites_changed_files_can_refute_all_and_never_uphold_it(script, verdict):
    project = slow()
    project.engine.verify(rerun=True)
    project.engine.verify(rerun=True)
    project.commands.on("pytest test_app.py", **script)
    agent = Agent(project)
    agent.edit("test_app.py", "def test_total(): assert total()")
    assert "ran only test_app.py" in agent.stop("All tests pass.").refusal
    assert (agent.record, project.ran[2:]) == ([verdict], ["pytest test_app.py"])


def test_a_slow_suites_last_failing_file_is_run_first():
    project = slow()
    project.engine.run()
    project.commands.on("pytest", output=FAILED, exit_code=1, seconds=600)
    project.engine.run()
    project.commands.on("pytest test_app.py", output="2 passed in 0.01s")
    agent = Agent(project)
    agent.edit("app.py", "mended")
    answer = agent.stop("Reworked.")
    assert answer.receipt == "UNKNOWN · tests not verified"
    assert "ran only test_app.py. Exit 0: 2 passed." in answer.notices[0]


def test_a_subagents_false_word_is_not_held_against_the_parent_that_repeats_it():
    project = Project()
    parent, child = Agent(project), Agent(project, subagent="a1")
    child.who = child.who._replace(name="agent/helper")
    child.edit("app.py", "bug")
    for _ in range(2):
        child.stop("All tests pass.")
    assert parent.stop("All tests pass.").refusal
    false = [claim["agent"] for claim in parent.claims if claim["verdict"] == "FAIL"]
    assert false == ["agent/helper"]

    parent.stop("All tests pass.")
    assert (parent.claims[-1]["agent"], parent.record[-1]) == ("agent", "FAIL")


def test_any_agent_enters_the_ranking_by_verify():
    project = Project()
    for _ in range(3):
        project.engine.verify(claim="All tests pass.", agent="aider")
    project.engine.verify(claim="All 7 tests pass.", agent="boaster")
    ranking = project.engine.ranking
    outcomes = [[each.success for each in ranking.explain(name)] for name in ("aider", "boaster")]
    assert outcomes == [[True], [False]]
    for options in ({"agent": "aider"}, {"agent": "\n", "claim": "Tests pass."}):
        with pytest.raises(upheld.UpheldError):
            project.engine.verify(**options)
