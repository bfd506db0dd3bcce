"""Fuzz targets for each host's payloads, and for the editing of its settings."""

import json
from functools import cache, partial
from types import SimpleNamespace
from unittest.mock import patch

from tests.fuzz import seeds
from tests.support import FIXTURES
from upheld.domain.journal.events import Answer
from upheld.hosts import copilot
from upheld.hosts.registry import HOSTS
from upheld.hosts.setup import settings_file
from upheld.hosts.setup.launch import entries_for

ANSWER = Answer(refusal="No.", briefing=("Hello.",))
# Two hosts' payloads do not name their event, and two hosts have no recordings of their own.
EVENTS = {
    "copilot": "sessionStart userPromptSubmitted preToolUse postToolUse agentStop subagentStop",
    "opencode": "session.created chat.message tool.execute.before tool.execute.after session.idle",
    "claude-code": "PreToolUse PostToolUse PostToolUseFailure Stop SubagentStop TaskCompleted",
    "cursor": "preToolUse postToolUse postToolUseFailure afterAgentResponse stop subagentStop",
}
BY_HAND = {
    "claude-code": [
        {"tool_name": "Write", "tool_input": {"file_path": "a.py"}, "agent_type": "helper"},
        {"tool_name": "Bash", "tool_response": {"stdout": "ok"}, "duration_ms": 5.5},
        {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": "Exit code 1\nno"},
        {"last_assistant_message": "Done.", "background_tasks": [{"status": "running"}]},
    ],
    "cursor": [
        {"tool_name": "Write", "tool_input": {"file_path": "a.py"}, "conversation_id": "one"},
        {"tool_name": "Shell", "tool_output": '{"exitCode": 0, "output": "ok"}', "duration": 5},
        {
            "tool_name": "Shell",
            "tool_input": {"command": "pytest", "cwd": "a"},
            "error_message": "1",
        },
        {"text": "Done.", "status": "completed", "summary": "Done.", "subagent_type": "a"},
    ],
}
HANDLER = {"type": "command", "command": "b"}


class Memory(dict):
    put = dict.__setitem__

    def is_our_refusal(self, prompt):
        return False


def payload(host, data):
    try:
        fields = {"hook_event_name": None} | json.loads(data)
    except (ValueError, TypeError, RecursionError):
        return  # the hook reports it before any translator is called
    host.session_of(fields)
    with patch.object(copilot, "time", SimpleNamespace(sleep=lambda _: None)):
        if host.events_of(fields, "/repo", Memory()):
            json.dumps(host.reply_to(fields, ANSWER))


def payloads(host):
    recorded = [
        json.loads(file.read_bytes()) for file in sorted(FIXTURES.glob(f"hosts/{host}/*.json"))
    ]
    names = EVENTS.get(host, "any").split()
    known = BY_HAND.get(host, recorded)
    texts = seeds.as_json(*({"hook_event_name": name} | each for each in known for name in names))
    return sorted({text for text in texts if len(text) < 2000})


def settings(host, data):
    """Installing and uninstalling must leave the file readable, and the user's part as it was."""
    with patch.object(settings_file, "_DISK", SimpleNamespace(read=lambda *_: data)):
        file = settings_file.SettingsFile.read("file", is_flat=host.is_flat, is_loose=host.is_loose)
    installed = file.with_hooks(entries(host.name))
    assert installed.ours
    removed = installed.without_hooks()
    assert not removed.ours
    assert _unrelated(removed) == _unrelated(file)


@cache
def entries(host):
    """One event's, since every other is spliced in the same way."""
    return dict([*entries_for(HOSTS[host], portable=True).items()][:1])


def _unrelated(file):
    return json.dumps({k: v for k, v in file.data.items() if k not in ("hooks", "version")})


def settings_seeds(host):
    [(event, ours)] = entries(host.name).items()
    theirs = HANDLER if host.is_flat else {"hooks": [HANDLER]}
    files = [
        {"model": "a"},
        {"hooks": {event: [theirs]}, "b": [1]},
        {"hooks": {event: [ours, theirs]}},
    ]
    texts = [json.dumps(file, indent=indent) for file in files for indent in (None, 1)]
    if host.is_loose:
        texts += [text.replace(",", ", // a, b\n").replace("{", "{/* c */") for text in texts]
    return [text.encode() for text in texts]


# The other hosts' settings have one of these three layouts.
LAYOUTS = {"settings": "claude-code", "settings-flat": "cursor", "settings-loose": "gemini"}
TARGETS = {
    **{name: (partial(payload, host), partial(payloads, name)) for name, host in HOSTS.items()},
    **{
        name: (partial(settings, HOSTS[host]), partial(settings_seeds, HOSTS[host]))
        for name, host in LAYOUTS.items()
    },
}
