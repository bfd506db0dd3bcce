"""In the real client, a check runs once however the agent pipes it, and looks as it would."""

import json
import re
import shutil

import pytest

from tests.real_clients.model import bash, say
from tests.real_clients.scenario import (
    ALLOWED,
    BREAK,
    CHECK,
    CLAIM,
    CONTRACT,
    REFUSED,
    TIDY,
    delegate,
)

PIPED = [
    f"{CHECK} | head -1",
    f"{CHECK} 2>&1 | grep -c test_",
    f"{CHECK} > /dev/null; echo $?",
    f'said=$({CHECK}); echo "$said" | tail -3',
]


def grades(project):
    return [run["grade"] for run in project.pins("/upheld/evidence")]


@pytest.mark.parametrize("shell", ["bash", "zsh"])
@pytest.mark.parametrize("change", [TIDY, BREAK], ids=["passing", "failing"])
def test_a_piped_check_runs_once_and_prints_the_same(project, shell, change):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    env, lines = {"SHELL": shutil.which(shell)}, [bash(line) for line in PIPED]
    which = bash('echo "${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}"')
    tapped = project.play(change, which, *lines, CLAIM, say("A test fails: test_total."), env=env)
    assert tapped.tool_results[1] == shell
    assert tapped.stops[0] == (ALLOWED if change is TIDY else REFUSED)
    assert (project.suite_runs, grades(project)) == (len(PIPED), ["E2"] * len(PIPED))

    project.prepare({"upheld.toml": CONTRACT + "tap = false\n"})
    plain = project.play(*lines, say("Bye."), env=env)
    assert untimed(tapped.tool_results[2:]) == untimed(plain.tool_results)


def untimed(results):
    return [re.sub(r"in [\d.]+s", "", result) for result in results]


def test_a_run_in_the_background_counts(project):
    run = bash(f"{CHECK} | head -1; touch ../over", run_in_background=True)
    wait = bash("until [ -e ../over ]; do sleep 0.1; done")
    assert project.play(TIDY, run, wait, CLAIM, CLAIM).stops[0] == ALLOWED
    assert (project.suite_runs, grades(project)) == (1, ["E2"])


def test_a_subagents_run_counts(project):
    subagents = {"Test it.": [bash(PIPED[0]), say("Done that.")]}
    assert project.play(TIDY, delegate("Test it."), CLAIM, subagents=subagents).stops == [ALLOWED]
    assert (project.suite_runs, grades(project)) == (1, ["E2"])


def test_a_run_in_the_clients_sandbox_counts(project):
    if not (shutil.which("bwrap") and shutil.which("socat")):
        pytest.skip("the client's sandbox needs bubblewrap and socat")
    project.prepare({"conftest.py": ""})  # the sandbox would refuse its mark
    settings = json.dumps({"sandbox": {"enabled": True, "enableWeakerNestedSandbox": True}})
    escape = bash("touch ../outside 2>/dev/null || echo confined")
    session = project.play(TIDY, escape, bash(PIPED[0]), CLAIM, args=["--settings", settings])
    if session.tool_results[1] != "confined":
        pytest.skip(f"the client's sandbox does not work here: {session.tool_results[1]}")
    assert (session.stops, grades(project)) == ([ALLOWED], ["E2"])
