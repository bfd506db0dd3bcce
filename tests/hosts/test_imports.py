"""What the hooks around tool calls import. Each is a new process, and imports are most of that."""

import json
import subprocess
import sys

import pytest

import upheld
from tests.hosts.played_client import CHECK, GOOD, calculator

NEVER = {"asyncio", "logging", "email", "http", "xml", "decimal", "click", "rich", "git"}
NOT_TO_APPEND = NEVER | {"attr", "cryptography", "sqlite3", "rfc8785"}
PARSERS = {"tree_sitter", "tree_sitter_bash"}

LISTING = """\
import io, sys
known, sys.stdout = set(sys.modules), io.StringIO()
from upheld.hosts import entry
entry.main()
assert "Upheld failed" not in sys.stdout.getvalue(), sys.stdout.getvalue()
print(*set(sys.modules) - known, file=sys.__stdout__)
"""


@pytest.fixture
def check(tmp_path):
    """Sends an event, and holds it to the libraries that it may load."""
    upheld.open(calculator(tmp_path)).init()

    def check(name, *, without, **fields):
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(tmp_path)} | fields
        done = subprocess.run(
            [sys.executable, "-c", LISTING], input=json.dumps(event), text=True, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        modules = done.stdout.split()
        assert {module.partition(".")[0] for module in modules} & without == set()

    return check


def bash(command, **fields):
    return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t"} | fields


def test_a_command_that_only_reads_imports_only_the_filter(check):
    check("PreToolUse", without=NOT_TO_APPEND | PARSERS | {"typing"}, **bash("ls -la"))


def test_each_event_of_a_turn(check, tmp_path):
    check("SessionStart", without=set())
    check("UserPromptSubmit", without=NOT_TO_APPEND | PARSERS, prompt="Go.")
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(tmp_path / "calc.py")}}
    check("PreToolUse", without=NOT_TO_APPEND | PARSERS, **edit)

    check("PreToolUse", without=NOT_TO_APPEND, **bash("./generate"))
    (tmp_path / "calc.py").write_text(GOOD + "# edited\n")
    ended = bash("./generate", tool_response={"stdout": ""})
    check("PostToolUse", without=NOT_TO_APPEND | PARSERS, **ended)

    check("PreToolUse", without=NOT_TO_APPEND, **bash(CHECK))
    passed = {"stdout": "-" * 70 + "\nRan 1 test in 0.1s\n\nOK\n"}
    check("PostToolUse", without=NEVER, **bash(CHECK, tool_response=passed))
