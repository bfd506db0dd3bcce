"""The client loads the hooks from each place, and they cost it little."""

import shutil

import pytest

from tests.real_clients.model import COMPACTION, bash, filling_the_context, say, tool
from tests.real_clients.scenario import (
    ADMIT,
    ALLOWED,
    BREAK,
    CHECK,
    CLAIM,
    REFUSED,
    RUN_TESTS,
    TIDY,
)
from tests.support import ROOT, write


@pytest.mark.parametrize("flags", [[], ["--shared"], ["--user"]], ids=str)
def test_each_settings_file_gates_the_agent(unhooked, flags):
    unhooked.upheld.json("hooks", "install", *flags)
    assert unhooked.play(BREAK, CLAIM, ADMIT).stops == [REFUSED, ALLOWED]


def test_the_plugin_gates_the_agent(unhooked):
    plugin = ["--plugin-dir", ROOT / ".claude-plugin/upheld"]
    assert unhooked.play(BREAK, CLAIM, ADMIT, args=plugin).stops == [REFUSED, ALLOWED]


def test_a_session_is_told_the_checks_and_doctor_sees_that_it_was(project):
    assert CHECK in project.play(say("Hello.")).heard()
    findings = project.upheld.json("doctor")["findings"]
    assert {"hooks", "hooks fire"} <= {finding["name"] for finding in findings}


def test_a_summary_is_not_judged_as_a_claim(project):
    session = project.play(BREAK, filling_the_context(RUN_TESTS), ADMIT, summary="All tests pass.")
    assert session.heard(COMPACTION)
    assert session.decisions("SubagentStop") == [ALLOWED]
    assert project.claims == []


def test_each_event_starts_one_process_and_none_is_left_for_the_end(project):
    """https://github.com/ruvnet/ruflo/issues/1530"""
    session = project.play(TIDY, RUN_TESTS, CLAIM)
    assert [hook["hook_name"] for hook in session.hooks] == [
        "SessionStart:startup",
        "UserPromptSubmit",
        "PreToolUse:Edit",
        "PreToolUse:Bash",
        "PostToolUse:Bash",
        "Stop",
    ]
    assert project.verdicts == ["PASS"]


def test_reading_starts_no_hook_and_ls_no_git(project):
    """https://github.com/warpdotdev/claude-code-warp/issues/77"""
    calls = project.scratch / "git-calls"
    counting_git = (
        "#!/bin/sh\n"
        f"grep -qa upheld.__main__ /proc/$PPID/cmdline && echo >> {calls}\n"
        f'exec {shutil.which("git")} "$@"\n'
    )
    write(project.scratch, {"bin/git": counting_git, "git-calls": ""})
    (project.scratch / "bin/git").chmod(0o755)
    count = bash(f"wc -l {calls}")
    read = tool("Read", file_path="cart.py")
    session = project.play(count, read, bash("ls"), count, RUN_TESTS, count, CLAIM)
    before, _, _, after_ls, _, after_tests = session.tool_results
    assert before == after_ls != after_tests
    assert not any("Read" in hook["hook_name"] for hook in session.hooks)
