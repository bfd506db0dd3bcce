"""Runs that did less than they seem to: replays, old bytecode, and tests that have come to skip."""

import pytest

from tests.engine.gate.session import Agent
from tests.engine.project import PASSED, Project

GO = "go test -v ./..."
GO_RAN = "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tshop\t0.1s\n"
GO_REPLAYED = GO_RAN.replace("0.1s", "(cached)")


@pytest.mark.parametrize(
    ("outputs", "reruns"), [([GO_RAN], 0), ([GO_REPLAYED], 1), ([GO_RAN, GO_REPLAYED], 0)]
)
def test_a_replay_is_run_again_uncached_unless_the_real_run_was_seen(outputs, reruns):
    project = Project(f'[checks.tests]\nrun = "{GO}"\n')
    project.commands.on(GO, output=GO_RAN)
    agent = Agent(project)
    agent.edit("app.py", "better")
    for output in outputs:
        agent.shell(GO, output)
    assert agent.stop("Tests pass.").receipt.startswith("PASS")
    assert ["-count=1" in each.env["GOFLAGS"] for each in project.commands.ran] == [True] * reruns


def test_a_run_beside_stale_bytecode_is_no_evidence(monkeypatch):
    project = Project()
    monkeypatch.setattr(project.workspace, "remove_stale_bytecode", lambda: True)
    agent = Agent(project)
    agent.edit("app.py", "bug")
    agent.shell("pytest", PASSED)
    assert agent.stop("Tests pass.").refusal


@pytest.mark.parametrize(
    ("edits", "is_sent_back"),
    [
        ({"app.py": "skips"}, True),
        ({"app.py": "skips", "test_new.py": "passes passes"}, True),
        ({"conftest.py": "skips"}, True),
        ({"app.py": "better"}, False),
        ({"app.py": "better", "test_new.py": "absent"}, False),
    ],
)
def test_tests_that_a_change_makes_skip_are_found_with_no_earlier_run(edits, is_sent_back):
    project = Project()

    def suite(_):
        count = b" ".join(project.files.contents.values()).count
        passed = 3 + count(b"passes") - count(b"skips")
        return 0, f"{passed} passed, {1 + count(b'skips') + count(b'absent')} skipped in 0.01s\n"

    project.commands.respond("pytest", suite)
    agent = Agent(project)
    for path, text in edits.items():
        agent.edit(path, text)
    assert ("now skips 1 test" in agent.stop("Tests pass.").refusal) == is_sent_back
