"""The journal under the gate: what it keeps, and the sessions that it must carry on."""

import pytest

import upheld
from tests.engine.gate.session import ROOT, Agent
from tests.engine.project import Project
from upheld import events
from upheld.domain.journal import entries
from upheld.fakes import World


@pytest.fixture
def project():
    return Project()


def test_until_a_stop_only_the_journal_is_written(project):
    agent, pins = Agent(project), project.engine.log(limit=None)
    agent.edit("app.py", "better")
    agent.shell("TOKEN=made1up ./generate", effect=lambda: project.files.write("made.py", b""))
    assert project.engine.log(limit=None) == pins
    assert b"made1up" not in b"".join(project.journal.read("one"))


def test_a_stop_leaves_one_entry_that_serves_for_all(project):
    agent = Agent(project)
    agent.edit("app.py", "better")
    agent.stop("Done.")
    assert len(project.journal.read("one")) == 1
    agent.prompt()
    assert "Not committed: app.py" in agent.stop("I committed the change.").refusal


@pytest.mark.parametrize("line", [b'{"version": 1, "ent', b"7", b'{"version": 2}', b"\xff"])
def test_a_line_that_cannot_be_read_costs_no_other(project, line):
    agent = Agent(project)
    project.journal.append("one", line)
    agent.edit("app.py", "bug")
    assert agent.stop("Done.").refusal


def test_an_entry_comes_back_as_it_was_written():
    entry = entries.CallBegan(1.5, "/a\nb", "", "call", "tree", named=["caf\udce9"])
    assert b"\n" not in entries.encoded(entry)
    assert list(entries.decoded([entries.encoded(entry)])) == [entry]


def test_a_host_that_reports_only_stops_is_judged_on_what_changed_between_them(project):
    def stop():
        return project.engine.gate.handle(events.Stops(events.Agent("one", "agent"), "Done."))

    project.files.write("README.md", b"the person's")
    assert stop() == events.Answer()
    project.files.write("app.py", b"bug")
    assert "The check `tests` fails" in stop().refusal
    assert stop().refusal


def test_what_another_session_wrote_during_a_command_is_not_the_agents():
    project = Project('[checks.tests]\nrun = "pytest"\n[contract]\nscope = ["app.py"]\n')
    agent, other = Agent(project), Agent(project, "two")

    def meanwhile():
        other.edit("theirs.py", "")
        other.stop("This is outside the scope.")
        other.shell("./generate", effect=lambda: project.files.write("made.py", b""))
        project.files.write("ours.py", b"")

    agent.shell("./slow", effect=meanwhile)
    assert "(app.py): ours.py." in agent.stop("Done.").refusal


def test_it_stays_the_other_sessions_after_that_edits_it_again_and_stops():
    project = Project('[checks.tests]\nrun = "pytest"\n[contract]\nscope = ["app.py"]\n')
    agent, other = Agent(project), Agent(project, "two")
    agent.shell("./slow", effect=lambda: other.edit("theirs.py", "one"))
    other.edit("theirs.py", "two")
    assert not other.stop("This is outside the scope.").refusal
    assert agent.stop("Done.") == events.Answer()


def test_an_edit_during_another_sessions_command_stays_the_agents(project):
    agent, other = Agent(project), Agent(project, "two")
    other.shell("./slow", effect=lambda: agent.edit("README.md", "more"))
    agent.stop("Done.")
    agent.prompt()
    agent.edit("app.py", "bug")
    assert agent.stop("Done.").refusal


def test_a_failure_in_a_subagents_worktree_is_told_beside_the_parents_own_work(project):
    other = Project()
    shared = {"ledger": project.ledger, "journal": project.journal}
    project.work_trees.add("/other", other.ports | shared)
    agent, helper = Agent(project), Agent(project, subagent="a1")
    helper.send(events.FileWillChange, "/other/app.py")
    other.files.write("app.py", b"bug")
    upheld.Engine(**project.ports | other.ports | shared | {"signer": project.signer}).run()
    agent.edit("README.md", "more")
    answer = agent.stop("Done.")
    assert not answer.refusal
    assert answer.receipt.startswith("FAIL")
    assert answer.notices[0].endswith("That is in /other.")


def test_an_edit_in_another_work_tree_is_judged_there(project):
    other = Project()
    shared = {"ledger": project.ledger, "journal": project.journal}
    project.work_trees.add("/other", other.ports | shared)
    agent = Agent(project)
    agent.send(events.FileWillChange, "/other/app.py")
    other.files.write("app.py", b"bug")
    assert agent.stop("Tests pass.").refusal
    assert (project.ran, other.ran) == ([], ["pytest"])


def test_a_newly_accepted_contract_is_heeded_at_once(project):
    agent = Agent(project)
    agent.edit("README.md", "more")
    project.files.write("upheld.toml", b'[contract]\nprotect = ["app.py"]\n')
    project.engine.accept()
    assert "`protect`" in agent.send(events.FileWillChange, f"{ROOT}/app.py").briefing[0]


def test_an_engine_without_the_gates_ports_says_which():
    with pytest.raises(upheld.UpheldError, match="journal"):
        _ = upheld.Engine(**World().ports | {"journal": None}).gate


def test_a_refusal_about_a_subagents_worktree_names_it_and_a_command_that_fails(project):
    other = Project()
    shared = {"ledger": project.ledger, "journal": project.journal}
    project.work_trees.add("/other", other.ports | shared)
    agent, helper = Agent(project), Agent(project, subagent="a1")
    helper.send(events.FileWillChange, "/other/app.py")
    other.files.write("app.py", b"bug")
    refusal = agent.stop("All tests pass.").refusal
    assert "That is in /other." in refusal
    assert "`cd /other && pytest`" in refusal
