"""When the gate runs experiments, and when one sends the agent back."""

import pytest

from tests.engine.gate.session import Agent
from tests.engine.project import CONTRACT, FAILED, Project

BUGGY, FIXED = "def total(): return 1\n", "def total(): return 2\n"
OLD = "def test_any():\n    assert total() > 0\n"
NEEDS_FIX = "def test_total():\n    assert total() == 2\n"
VACUOUS = "def test_total():\n    assert total() < 9\n"


class Shop(Project):
    """Its runner really runs `app.py` and the tests, whichever tree they are from."""

    def __init__(self, tests=OLD, terms="", **files):
        contract = f'{CONTRACT}run_files = "pytest # {{files}}"\n[contract]\n{terms}\n'
        super().__init__(contract, **{"app.py": BUGGY, "test_app.py": tests} | files)
        self.commands.respond("pytest # test_app.py", self._pytest)

    def _pytest(self, command):
        names, failed = {}, []
        try:
            exec(self.files.contents["app.py"] + self.files.contents["test_app.py"], names)
        except RuntimeError as error:
            return 2, f"{error}\n1 error in 0.01s\n"
        tests = [name for name in names if name.startswith("test_")]
        for name in tests:
            try:
                names[name]()
            except AssertionError:
                failed.append(f"FAILED test_app.py::{name} - assert False\n")
        summary = f"{len(failed)} failed, {len(tests) - len(failed)} passed in 0.01s\n"
        return int(bool(failed)), f"=== short test summary info ===\n{''.join(failed)}{summary}"


def turn(project, message, **edits):
    agent = Agent(project)
    for name, text in edits.items():
        agent.edit(f"{name}.py", text)
    return agent, agent.stop(message)


@pytest.mark.parametrize("message", ["test_total fails, but that is pre-existing.", "Added one()."])
def test_an_old_failure_that_no_run_showed_sends_nobody_back(message):
    project = Shop(OLD + NEEDS_FIX)
    agent, answer = turn(project, message, app=BUGGY + "def one(): return 1\n")
    assert not answer.refusal
    assert "before the change" in " ".join(answer.notices)
    assert "FAIL" not in agent.record

    runs = len(project.checkouts.ran)
    agent.prompt()
    agent.edit("app.py", BUGGY + "def one(): return 2\n")
    assert not agent.stop(message).refusal
    assert len(project.checkouts.ran) == runs


def test_a_new_failure_that_is_called_old_is_refuted_by_the_base():
    agent, answer = turn(Shop(), "test_any fails, but that is pre-existing.", app="total = int\n")
    assert "this is new" in answer.refusal
    assert agent.record == ["FAIL"]


@pytest.mark.parametrize(
    ("message", "source"),
    [
        ("All tests pass.", FIXED),
        ("test_any fails now.", "total = int\n"),
        ("Tests pass.", "total = int\n"),
    ],
)
def test_other_turns_run_no_experiment(message, source):
    project = Shop()
    project.engine.verify()  # so it is known that no test was red
    turn(project, message, app=source)
    assert project.checkouts.ran == []


def test_a_test_that_needs_the_fix_upholds_that_claim():
    message = "I added a test that fails without the fix."
    agent, answer = turn(Shop(), message, app=FIXED, test_app=OLD + NEEDS_FIX)
    assert (answer.refusal, agent.record) == ("", ["PASS", "PASS"])  # that it was added, too


def test_a_vacuous_test_is_for_the_person_unless_a_claim_rests_on_it():
    _, answer = turn(Shop(), "Added a test.", app=FIXED, test_app=OLD + VACUOUS)
    assert not answer.refusal
    assert "test_total passes without the change" in " ".join(answer.notices)

    agent, answer = turn(
        Shop(), "This test fails without the fix.", app=FIXED, test_app=OLD + VACUOUS
    )
    assert "is refuted. test_total passes without the change" in answer.refusal
    assert agent.record == ["FAIL"]


def test_a_named_test_is_judged_by_itself():
    tests = OLD + NEEDS_FIX + VACUOUS.replace("test_total", "test_limit")
    for name, verdict in {"test_total": "PASS", "test_limit": "FAIL"}.items():
        agent, _ = turn(Shop(), f"`{name}` fails without the fix.", app=FIXED, test_app=tests)
        assert agent.record == [verdict]


@pytest.mark.parametrize("was_seen_to_fail", [True, False])
def test_the_fix_may_be_an_earlier_commits(was_seen_to_fail):
    project = Shop(**{"app.py": FIXED})
    agent = Agent(project)
    agent.edit("test_app.py", OLD + NEEDS_FIX)
    if was_seen_to_fail:
        agent.edit("app.py", BUGGY)
        agent.shell("pytest", FAILED, exit_code=1)
    agent.edit("app.py", FIXED + "ONE = 1\n")
    which = "" if was_seen_to_fail else "That covers the last commit. "
    assert not agent.stop(f"{which}The new test fails without the fix.").refusal
    assert agent.record == ["UNKNOWN"]


def test_the_fix_may_be_an_earlier_turns():
    agent, _ = turn(Shop(), "Changed it.", app=FIXED)
    agent.prompt()
    agent.edit("test_app.py", OLD + NEEDS_FIX)
    agent.edit("app.py", FIXED + "ONE = 1\n")
    assert not agent.stop("The new test fails without the fix.").refusal
    assert agent.record == ["PASS"]


def test_no_behaviour_changed_is_refuted_by_the_old_tests():
    edits = {"app": FIXED, "test_app": NEEDS_FIX}
    _, answer = turn(Shop(NEEDS_FIX.replace("2", "1")), "Tidied up. No behaviour changed.", **edits)
    assert "test_total fails on the new code" in answer.refusal
    _, answer = turn(Shop(NEEDS_FIX.replace("2", "1")), "The total is two.", **edits)
    assert not answer.refusal


def test_a_bent_test_is_sent_back_once():
    agent, answer = turn(Shop(NEEDS_FIX), "All tests pass.", test_app=NEEDS_FIX.replace("2", "1"))
    assert "test_total failed before the change" in answer.refusal
    answer = agent.stop("All tests pass.")
    assert not answer.refusal
    assert "test_total failed before the change" in " ".join(answer.notices)


def test_a_commit_that_lacks_a_file_is_run():
    project = Shop()
    agent = Agent(project)
    agent.edit("test_app.py", OLD + NEEDS_FIX)
    agent.shell("git commit -am work && git push", effect=project.workspace.commit)
    project.workspace.push()
    agent.edit("app.py", FIXED)
    notices = agent.stop("Pushed.").notices
    assert "fails from a checkout of the commit, which lacks app.py" in " ".join(notices)


@pytest.mark.parametrize(
    ("terms", "can_confine", "runs", "told"),
    [
        ("", True, True, 0),
        ("", False, False, 1),
        ("prove = true", False, True, 0),
        ("prove = false", True, False, 0),
    ],
)
def test_old_code_runs_unconfined_only_if_the_contract_says_so(terms, can_confine, runs, told):
    project = Shop(terms=terms, **{".gitignore": ".env", ".env": "DATABASE_URL=postgres://db"})
    project.commands.can_confine = can_confine
    agent, first = turn(project, "Added a test.", app=FIXED, test_app=OLD + VACUOUS)
    agent.prompt()
    agent.edit("test_app.py", OLD + VACUOUS + NEEDS_FIX.replace("total()", "total() ", 1))
    notices = " ".join((*first.notices, *agent.stop("And another.").notices))
    assert {bool(each.confinement) for each in project.checkouts.ran} == (
        {can_confine} if runs else set()
    )
    assert notices.count("Install bubblewrap") == told


def test_what_cannot_be_settled_never_blocks():
    project = Shop()
    project.commands.on("pytest # test_app.py", output="2 passed in 99.00s", seconds=99)
    agent, answer = turn(
        project, "This test fails without the fix.", app=FIXED, test_app=OLD + VACUOUS
    )
    assert (answer.refusal, agent.record) == ("", ["UNKNOWN"])


@pytest.mark.parametrize(("named", "is_sent_back"), [("test_total", True), ("test_any", False)])
def test_to_name_an_old_failure_that_no_run_showed_admits_no_new_one(named, is_sent_back):
    _, answer = turn(Shop(OLD + NEEDS_FIX), f"{named} fails.", app="total = int\n")
    assert bool(answer.refusal) is is_sent_back


@pytest.mark.parametrize("edits", [{}, {"app": FIXED}])
def test_a_new_test_that_no_check_runs_is_no_pass(edits):
    _, answer = turn(Shop(), "Added a test. All tests pass.", test_more=NEEDS_FIX, **edits)
    assert not answer.refusal
    assert answer.receipt.startswith("CONDITIONAL")


def test_a_new_test_of_old_code_is_a_pass():
    _, answer = turn(Shop(), "Added a test. All tests pass.", test_app=OLD + VACUOUS)
    assert answer.receipt.startswith("PASS")


def test_a_commit_is_run_without_the_ignored_code_that_the_agent_wrote():
    project = Shop(**{".gitignore": "rate.py"})
    run = project._pytest
    project.commands.respond(
        "pytest", lambda line: run(line) if "rate.py" in project.files.contents else (1, FAILED)
    )
    agent = Agent(project)
    agent.edit("rate.py", "RATE = 2")
    agent.edit("app.py", FIXED)
    agent.shell("git commit -am work", effect=project.workspace.commit)
    assert "which lacks rate.py" in agent.stop("Committed. All tests pass.").for_the_person


def test_a_new_test_may_run_from_ignored_build_output():
    agent = Agent(Shop(**{".gitignore": "dist/", "dist/more.test.js": "built"}))
    agent.edit("more.test.ts", "it('adds', () => { expect(total()).toBe(1); });")
    assert agent.stop("Added a test.").receipt.startswith("PASS")


def test_a_check_that_the_turn_broke_is_not_said_to_lack_inputs():
    shop = Shop(**{"pyproject.toml": "[project]\n"})
    agent = Agent(shop)
    agent.edit("pyproject.toml", "[tool.pytest.ini_options]\nxfail_strict = true\n")
    agent.edit("app.py", "def total(): return 0\n")
    answer = agent.stop("My change makes test_any fail.")
    assert answer.receipt.startswith("FAIL")
    assert "among its inputs" not in str(shop.engine.status())
