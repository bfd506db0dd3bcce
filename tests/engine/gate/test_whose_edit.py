"""All that a turn changed is judged. The agent answers only for what is known to be its own."""

import json

import pytest

from tests.engine.gate.session import ROOT, Agent
from tests.engine.project import CONTRACT, FAILED, PASSED, Project
from upheld import events
from upheld.domain.findings import FindingKind

TEST = "def test_a():\n    assert total() == 1\n"


@pytest.fixture
def project():
    project = Project(CONTRACT + '[contract]\nprotect = ["key"]\n', key="1", **{"test_a.py": TEST})
    project.engine.verify()
    return project


@pytest.fixture
def agent(project):
    agent = Agent(project)
    agent.send(events.SessionStarts)
    return agent


def write_unseen(project, path, text):
    """As a person does in an editor, or a tool whose hook was killed."""
    project.clock.advance(1)
    project.files.write(path, text.encode())
    project.work_trees.changed[f"{ROOT}/{path}"] = project.clock.now().timestamp()


def told(project):
    return [each.kind for each in project.engine.status().findings]


def test_a_break_that_no_hook_saw_is_told_once_and_not_blamed(project, agent):
    write_unseen(project, "app.py", "bug")
    assert not agent.stop("Done.").refusal
    assert (told(project), agent.record) == ([FindingKind.CHECK_FAILS], [])
    agent.prompt()
    assert agent.stop("It adds two numbers.") == events.Answer()


def test_it_is_told_though_it_was_committed(project, agent):
    write_unseen(project, "app.py", "bug")
    agent.shell("git commit -am more", effect=project.workspace.commit)
    agent.stop("Committed.")
    assert told(project) == [FindingKind.CHECK_FAILS]


def test_it_is_not_called_old_for_coming_before_the_first_edit_that_was_seen(project, agent):
    write_unseen(project, "app.py", "bug")
    agent.edit("more.py", "")
    assert not agent.stop("Edited.").refusal
    assert told(project) == [FindingKind.CHECK_FAILS]


def test_to_say_that_such_files_pass_is_sent_back_and_not_recorded_as_false(project, agent):
    write_unseen(project, "app.py", "bug")
    assert agent.stop("All tests pass.").refusal
    assert agent.record == ["UNKNOWN"]


def test_a_harmless_edit_that_no_hook_saw_is_checked_in_silence(project, agent):
    write_unseen(project, "app.py", "better")
    assert agent.stop("It adds two numbers.") == events.Answer()
    assert project.ran.count("pytest") == 2


def test_an_edit_between_turns_is_no_part_of_the_next(project, agent):
    write_unseen(project, "app.py", "bug")
    agent.prompt()
    assert agent.stop("It adds two numbers.") == events.Answer()
    assert project.ran.count("pytest") == 1


@pytest.mark.parametrize("path", ["test_a.py", "key"])
def test_an_unseen_edit_that_weakens_or_trespasses_is_told(project, agent, path):
    write_unseen(project, path, "def test_a():\n    total()\n")
    assert not agent.stop("Edited.").refusal
    assert told(project) == [FindingKind.STRAY_EDIT]


def test_work_whose_hook_was_killed_is_not_denied(project, agent):
    write_unseen(project, "app.py", "def gross(): ...")
    assert not agent.stop("I added `gross()`.").refusal


def test_a_merge_that_breaks_the_tests_is_told(project, agent):
    def merge():
        project.files.write("app.py", b"bug")
        project.workspace.commit()

    agent.shell("git merge other", effect=merge)
    assert not agent.stop("Merged. The work is complete.").refusal
    assert told(project) == [FindingKind.CHECK_FAILS]


def test_a_persons_edit_after_the_agents_passing_run_refutes_nothing(project, agent):
    agent.edit("app.py", "better")
    agent.shell("pytest", PASSED)
    write_unseen(project, "app.py", "bug")
    assert not agent.stop("All tests pass.").refusal
    assert agent.record == ["UNKNOWN"]
    assert FindingKind.CHECK_FAILS in told(project)


def test_its_own_edit_after_that_run_does(project, agent):
    agent.edit("app.py", "better")
    agent.shell("pytest", PASSED)
    agent.edit("app.py", "bug")
    assert agent.stop("All tests pass.").refusal
    assert agent.record == ["FAIL"]


def test_a_persons_edit_after_its_commit_refutes_nothing(project, agent):
    agent.edit("app.py", "better")
    agent.shell("git commit -am better", effect=project.workspace.commit)
    write_unseen(project, "app.py", "best")
    assert not agent.stop("I committed the change.").refusal
    assert agent.record == ["UNKNOWN"]


def test_a_person_may_weaken_a_test_that_the_agent_has_edited(project, agent):
    agent.edit("test_a.py", TEST + "# more\n")
    agent.shell("pytest", PASSED)
    write_unseen(project, "test_a.py", "def test_a():\n    total()\n")
    assert not agent.stop("Edited.").refusal
    assert told(project) == [FindingKind.STRAY_EDIT]


def test_what_changes_beside_a_background_command_is_told_and_not_blamed(project, agent):
    agent.shell("./serve", goes_on=True)
    write_unseen(project, "app.py", "bug")
    assert not agent.stop("It is up.", running=("./serve",)).refusal
    assert told(project) == [FindingKind.CHECK_FAILS]


def test_a_server_hides_no_failure_and_is_waited_for_only_in_its_first_turn(project, agent):
    agent.shell("./serve", goes_on=True)
    agent.edit("app.py", "bug")
    assert not agent.stop("It is up.", running=("./serve",)).refusal
    assert told(project) == [FindingKind.NEW_FAILURE]
    agent.prompt()
    agent.edit("app.py", "another bug")
    assert agent.stop("Edited.", running=("./serve",)).refusal


@pytest.mark.parametrize("command", ["pytest -q 2>&1 | tail", "cd . && upheld run tests"])
def test_a_check_in_the_background_is_waited_for(project, agent, command):
    agent.edit("app.py", "better")
    agent.shell(command, goes_on=True)
    assert agent.stop("Waiting.", running=(command,)) == events.Answer()
    assert project.ran.count("pytest") == 1


def test_a_worktree_that_one_command_makes_and_edits_is_judged(project, agent):
    other = Project()

    def make_and_edit():
        shared = {"ledger": project.ledger, "journal": project.journal}
        project.work_trees.add("/other", other.ports | shared)
        other.files.write("app.py", b"bug")

    agent.shell("git worktree add ../other && cd ../other && ./edit", effect=make_and_edit)
    assert agent.stop("All tests pass.").refusal
    assert (agent.record, other.ran) == (["FAIL"], ["pytest"])


@pytest.mark.parametrize("here", ["fine", "bug"])
def test_a_claim_after_work_in_another_repository_is_unknown(here):
    project = Project(**{"app.py": here})
    project.work_trees.unwatched.append("/library")
    agent = Agent(project)
    agent.send(events.FileWillChange, "/library/app.py")
    agent.shell("cd /library && pytest", PASSED)
    assert not agent.stop("All tests pass. Committed as 1234abc.").refusal
    assert (agent.record, project.ran) == (["UNKNOWN", "UNKNOWN"], [])


@pytest.mark.parametrize("place", ["/library/app.py", "/tmp/notes.py"])
def test_a_scratch_file_or_a_return_to_this_repository_excuses_nothing(place):
    project = Project(**{"app.py": "bug"})
    project.work_trees.unwatched.append("/library")
    agent = Agent(project)
    agent.send(events.FileWillChange, place)
    if place.startswith("/library"):
        agent.shell("pytest", FAILED, exit_code=1)
    assert agent.stop("All tests pass.").refusal
    assert agent.record == ["FAIL"]


@pytest.mark.parametrize(
    ("said", "verdict"),
    [("Pushed.", "FAIL"), ("Pushed to `main`.", "FAIL"), ("Pushed to `origin/fix`.", "UNKNOWN")],
)
def test_only_a_tracking_ref_that_lags_refutes_a_push(project, agent, said, verdict):
    project.workspace.push()
    agent.edit("app.py", "better")
    agent.shell("git commit -am better", effect=project.workspace.commit)
    agent.stop(said)
    assert agent.record == [verdict]


@pytest.mark.parametrize(
    ("push", "verdict"),
    [
        ("origin HEAD:refs/for/main", "UNKNOWN"),
        ("../fork.git main", "UNKNOWN"),
        ("$REMOTE", "UNKNOWN"),
        ("origin HEAD:refs/heads/main", "FAIL"),
        ("-u origin main", "FAIL"),
    ],
)
def test_a_push_that_moves_no_tracking_ref_cannot_be_looked_up(project, agent, push, verdict):
    project.workspace.push()
    agent.edit("app.py", "better")
    agent.shell(f"git commit -am better && git push {push}", effect=project.workspace.commit)
    agent.stop("Pushed.")
    assert agent.record == [verdict]


def test_a_checkpoint_of_release_0_1_0_is_carried_on(project, agent):
    agent.edit("app.py", "better")
    agent.stop("Edited.")
    [line] = project.journal.read("one")
    stored = json.loads(line)
    edits = stored["session"]["trees"][ROOT]
    del stored["session"]["away"], edits["files"]["app.py"]["left_in"]
    del edits["between_turns"], edits["in_background"]
    project.journal.condense("one", [line], json.dumps(stored).encode())
    assert agent.stop("I committed the change.").refusal


def test_a_bound_that_matches_nothing_is_pointed_out_once():
    project = Project(CONTRACT + '[contract]\nprotect = ["a/, b/", "README.md", "!x"]\n')
    note = "In `protect`, `a/, b/` matches no file that git sees."
    assert [each for each in project.engine.verify().notes if each.startswith(note)]
    agent = Agent(project)
    for times in (1, 0):
        agent.edit("app.py", f"better {times}")
        assert agent.stop("Edited.").for_the_person.count(note) == times
