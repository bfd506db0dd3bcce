"""What each host's translator makes of its agent's sandbox."""

import json

import pytest

from tests.support import write
from upheld.domain.confinement import Reach
from upheld.hosts import claude_code, codex, copilot, cursor, gemini, opencode


def sandbox(host, root, *lines):
    transcript = root / "transcript.jsonl"
    transcript.write_text("".join(json.dumps(x, separators=(",", ":")) + "\n" for x in lines))
    return host.HOST.sandbox_of({"transcript_path": str(transcript)}, str(root))


def turn(**policy):
    return {"type": "turn_context", "payload": {"sandbox_policy": policy}}


def test_codex_goes_by_the_newest_turns_policy(tmp_path):
    wide = turn(type="workspace-write", network_access=True, writable_roots=["/data"])
    forged = turn(type="danger-full-access") | {"type": "response_item"}
    assert sandbox(codex, tmp_path, wide, forged).reach == Reach(("/data",), network=True)
    assert not sandbox(codex, tmp_path, wide, turn(type="read-only")).writes_project
    assert sandbox(codex, tmp_path, wide, turn(type="danger-full-access")) is None
    assert sandbox(codex, tmp_path).reach == Reach()


def test_claude_code_hides_what_its_instructions_name(tmp_path):
    rules = {"read": {"denyOnly": ["/h/.ssh"]}, "write": {"denyWithinAllow": [f"{tmp_path}/x"]}}
    told = {"type": "sandbox_instructions", "content": f"Intro\nFilesystem: {json.dumps(rules)}\n"}
    found = sandbox(claude_code, tmp_path, {"attachment": told}, *[{"type": "user"}] * 9)
    assert found.hidden == ("/h/.ssh",)
    assert {f"{tmp_path}/x", ".claude/"} <= set(found.read_only)


@pytest.mark.parametrize(
    ("host", "line", "settings"),
    [
        (claude_code, {"sandboxed": True}, {}),
        (claude_code, {}, {".claude/settings.json": '\ufeff{"sandbox": {"enabled": true}}'}),
        (gemini, {}, {".gemini/settings.json": '// on\n{"security": {"toolSandboxing": true}}'}),
        (copilot, {"data": {"sandboxApplied": "true"}}, {}),
    ],
)
def test_a_sandbox_that_is_off_by_default_is_noticed(tmp_path, host, line, settings):
    assert sandbox(host, tmp_path, {"text": json.dumps(line)}) is None
    write(tmp_path, settings)
    assert sandbox(host, tmp_path, line) is not None


def test_cursor_is_taken_to_have_one_and_opencode_has_none(tmp_path):
    assert sandbox(cursor, tmp_path) is not None
    assert sandbox(opencode, tmp_path) is None
