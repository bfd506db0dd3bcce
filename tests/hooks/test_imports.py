"""What each event may import. A hook is a new process, and imports are most of its time."""

import json
import subprocess
import sys

import pytest

import upheld
from tests.hooks.client import CHECK, GOOD, calculator

FILTER = {"hooks", "hooks.entry", "domain", "domain.shell"}
CORE = FILTER | {
    *("wiring", "adapters", "adapters.git", "adapters.sqlite", "engine", "engine.gate"),
    *("domain.contracts", "domain.evidence", "domain.trust", "domain.ledger", "domain.change"),
    "domain.tools",
    *("attr", "attrs", "cryptography", "rfc8785", "_cffi_backend", "_openssl"),
}
JUDGING = CORE | {"domain.gate", "domain.claims", "domain.ranking", "domain.change"}
HANDING_OVER = JUDGING | {"domain.handoff", "engine.handoff"}
SHELL = CORE | {"domain.gate", "tree_sitter", "tree_sitter_bash"}
SLOW_STANDARD = {"asyncio", "logging", "email", "http", "xml", "difflib", "decimal", "pathlib"}

LISTING = """\
import io, sys
known, sys.stdout = set(sys.modules), io.StringIO()
from upheld.hooks import entry
entry.main()
assert "Upheld failed" not in sys.stdout.getvalue(), sys.stdout.getvalue()
for name in set(sys.modules) - known:
    print(name, hasattr(sys.modules[name], "__path__"), file=sys.__stdout__)
"""


def imported(folder, name, **fields):
    """Libraries by their top name, and our own modules by their package."""
    event = json.dumps({"hook_event_name": name, "session_id": "s", "cwd": str(folder)} | fields)
    done = subprocess.run(
        [sys.executable, "-c", LISTING], input=event, text=True, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    found = set()
    for module, is_package in map(str.split, done.stdout.splitlines()):
        top, *rest = module.split(".")
        if top == "upheld":
            found.add(".".join((rest if is_package == "True" else rest[:-1] or rest)[:2]))
        elif top in SLOW_STANDARD or top not in sys.stdlib_module_names:
            found.add(top)
    return found - {""}


def bash(command, **fields):
    return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t"} | fields


@pytest.fixture
def folder(tmp_path):
    upheld.open(calculator(tmp_path)).init()
    return tmp_path


def test_a_command_that_only_reads_imports_only_the_filter(folder):
    assert imported(folder, "PreToolUse", **bash("ls -la")) <= FILTER


def test_each_event_of_a_turn(folder):
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(folder / "calc.py")}}
    passed = {"stdout": "-" * 70 + "\nRan 1 test in 0.1s\n\nOK\n"}
    assert imported(folder, "SessionStart") - HANDING_OVER == set()
    assert imported(folder, "UserPromptSubmit", prompt="Go.") - CORE == set()
    assert imported(folder, "PreToolUse", **edit) - SHELL == set()
    (folder / "calc.py").write_text(GOOD + "# edited\n")
    assert imported(folder, "PreToolUse", **bash(CHECK)) - SHELL == set()
    assert imported(folder, "PostToolUse", **bash(CHECK, tool_response=passed)) - SHELL == set()
    claim = {"last_assistant_message": "Tests pass."}
    assert imported(folder, "Stop", **claim) - HANDING_OVER == set()
    assert imported(folder, "SubagentStop", agent_type="x", **claim) - JUDGING == set()
    assert imported(folder, "Stop", **claim) - JUDGING == set()
    assert imported(folder, "PreCompact") - HANDING_OVER == set()
