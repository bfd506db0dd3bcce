"""The gate gives a sandboxed agent's code no more than it has, and holds no refusal against it."""

import pytest

from tests.engine.gate.session import Agent
from tests.engine.gate.test_experiments import BUGGY, FIXED, NEEDS_FIX, OLD, Shop
from tests.engine.project import FAILED, PASSED
from upheld import Engine
from upheld.events import Confinement, Reach

REFUSED = FAILED.replace("assert 1 == 2", "OSError: [Errno 30] Read-only file system: '/srv/a/b'")
PSQL = 'psql: error: connection to server at "127.0.0.1", port 5433 failed: Connection refused\n'


def sandboxed(project, **limits):
    agent = Agent(project)
    agent.who = agent.who._replace(is_sandboxed=True, sandbox=Confinement(**limits))
    return agent


def failing_when_confined(project, output):
    for line in ("pytest", "pytest # test_app.py"):
        project.commands.respond(line, lambda it: (1, output) if it.confinement else (0, PASSED))


def test_its_check_gets_its_sandbox_and_the_contracts_reach_and_old_code_only_the_latter():
    project = Shop(terms="reach = 5432")
    agent = sandboxed(project, reach=Reach(network=True))
    agent.edit("app.py", FIXED)
    agent.edit("test_app.py", OLD + NEEDS_FIX)
    assert "fails without the change" in agent.stop("Fixed it.").receipt
    [own_run] = project.commands.ran
    assert own_run.confinement.reach == Reach(("/probes",), (5432,), True)
    assert {each.confinement.reach for each in project.checkouts.ran} == {Reach(ports=(5432,))}


def test_a_false_claim_is_refuted_once_the_base_passes_equally_confined():
    agent = sandboxed(Shop(OLD + NEEDS_FIX, **{"app.py": FIXED}))
    agent.edit("app.py", BUGGY)
    assert agent.stop("All tests pass.").refusal
    assert agent.record == ["FAIL"]


@pytest.mark.parametrize(
    ("output", "advice"),
    [
        (REFUSED, '["/srv/a"]'),
        (REFUSED.replace("/srv/a/b", "/home/ann/b"), '["~/b"]'),
        (REFUSED.replace("/srv/a/b", "/home/ann/a/b"), '["~/a"]'),
        (PSQL + FAILED, "[5433]"),
        (FAILED, "reach ="),
    ],
)
def test_a_failure_that_may_be_the_confinements_is_nobodys(output, advice):
    project = Shop()
    failing_when_confined(project, output)
    agent = sandboxed(project)
    agent.edit("app.py", FIXED)
    asked = agent.stop("All tests pass.")
    assert "Command: `pytest`" in asked.refusal
    assert advice in " ".join(asked.notices)

    agent.shell("pytest", PASSED)
    assert agent.stop("All tests pass.").receipt.startswith("PASS")
    assert "FAIL" not in agent.record
    assert not project.check(run=False).flaky


def test_a_new_test_that_fails_confined_refutes_nothing():
    agent = sandboxed(Shop())
    agent.edit("test_app.py", OLD + NEEDS_FIX)
    assert agent.stop("All tests pass.").refusal
    assert agent.record == ["UNKNOWN"]


def test_the_persons_verify_does_not_reuse_a_confined_failure():
    project = Shop()
    failing_when_confined(project, FAILED)
    agent = sandboxed(project)
    agent.edit("app.py", FIXED)
    assert agent.stop("Edited.").receipt.startswith("UNKNOWN")
    assert (project.check().verdict, project.check().flaky) == ("PASS", False)


@pytest.mark.parametrize("terms", ["", "prove = true"])
def test_where_nothing_confines_it_is_asked_to_run_the_check_itself(terms):
    project = Shop(terms=terms)
    project.commands.can_confine = False
    agent = sandboxed(project)
    agent.edit("app.py", FIXED)
    agent.edit("test_app.py", OLD + NEEDS_FIX)
    asked = agent.stop("Edited.")
    assert "Command: `pytest`" in asked.refusal
    assert "Install bubblewrap" in " ".join(asked.notices)
    agent.shell("pytest", PASSED)
    assert not agent.stop("Edited.").refusal
    assert project.commands.ran == project.checkouts.ran == []


@pytest.mark.parametrize("confined", [REFUSED, FAILED.replace("1 == 2", "'down' == 'up'")])
def test_a_failure_on_the_confined_base_does_not_make_a_new_one_old(confined):
    project = Shop()
    for line in ("pytest", "pytest # test_app.py"):
        project.commands.respond(line, lambda it: (1, confined if it.confinement else FAILED))
    project.files.write("app.py", FIXED)
    proof = project.engine.prove()
    assert (proof.verdict, proof.shown) == ("UNKNOWN", ())
    assert "reach =" in proof.doubts[0].advice


def test_old_code_that_starts_a_program_which_is_refused_proves_nothing():
    project = Shop()

    def run(_):
        is_old = project.files.contents["app.py"] == BUGGY.encode()
        return (1, PSQL + FAILED) if is_old else (0, PASSED)

    for line in ("pytest", "pytest # test_app.py"):
        project.commands.respond(line, run)
    project.files.write("app.py", FIXED)
    project.files.write("test_app.py", OLD + NEEDS_FIX)
    proof = project.engine.prove()
    assert proof.verdict == "UNKNOWN"
    assert "reach = [5433]" in proof.doubts[0].advice


def test_a_test_that_skips_itself_when_confined_shows_nothing():
    project = Shop()
    for line in ("pytest", "pytest # test_app.py"):
        project.commands.respond(
            line, lambda it: (0, "1 passed, 1 skipped in 0.01s\n" if it.confinement else PASSED)
        )
    project.files.write("app.py", FIXED)
    project.engine = Engine(**project.ports | {"tracer": None})
    proof = project.engine.prove()
    assert (proof.verdict, proof.findings) == ("UNKNOWN", ())
