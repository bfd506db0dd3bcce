"""Copilot starts the stop hook before it has written the last message to its transcript."""

import json

import pytest

from upheld.hosts import copilot
from upheld.hosts.memory import SessionMemory

EARLIER = {
    "type": "assistant.message",
    "timestamp": "2030-01-01T00:00:01.000Z",
    "data": {"messageId": "1", "content": "I will run them.", "toolRequests": [{}]},
}
LAST = {
    "type": "assistant.message",
    "timestamp": "2030-01-01T00:00:02.000Z",
    "data": {"messageId": "2", "content": "All tests pass."},
}
HOOK_STARTS = {"type": "hook.start", "timestamp": "2030-01-01T00:00:02.005Z"}


@pytest.fixture
def message_at_stop(tmp_path, monkeypatch):
    def heard(written, late, stopped=1_893_456_002_005):
        def write(lines):
            (tmp_path / "events").write_text("".join(json.dumps(line) + "\n" for line in lines))

        write(written)
        monkeypatch.setattr(copilot.time, "sleep", lambda _: write(written + late))
        payload = {"hook_event_name": "agentStop", "transcriptPath": str(tmp_path / "events")}
        memory = SessionMemory(str(tmp_path), "session")
        [stop] = copilot.HOST.events_of(payload | {"timestamp": stopped}, str(tmp_path), memory)
        return stop.message

    return heard


@pytest.mark.parametrize("stopped", [1_893_456_002_005, "2030-01-01T00:00:02.005Z"])
def test_the_last_message_is_waited_for(message_at_stop, stopped):
    assert message_at_stop([EARLIER], [LAST, HOOK_STARTS], stopped) == "All tests pass."


def test_an_earlier_message_is_not_taken_for_the_last(message_at_stop):
    assert message_at_stop([EARLIER], []) == ""
    assert message_at_stop([EARLIER, LAST], []) == "All tests pass."
    assert message_at_stop([EARLIER, LAST], []) == ""
