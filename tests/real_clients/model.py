"""A scripted model, served as the Messages API on loopback.

A turn is one reply, and each request takes the next. A refused stop costs one more request.
"""

import json
import threading
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

EXHAUSTED = "(the script has no more turns)"
MAIN, COMPACTION, HOUSEKEEPING = "main", "compaction", "housekeeping"

# How the client asks for a summary. Check it when the client is upgraded.
_COMPACTION_PHRASE = "detailed summary of the conversation"


def say(text):
    """A turn that only talks, so the client tries to stop."""
    return {"text": text}


def tool(name, /, **arguments):
    return {"tool": {"name": name, "input": arguments}}


def bash(command, **options):
    """Options: timeout (ms), run_in_background."""
    return tool("Bash", command=command, **options)


def filling_the_context(turn):
    """The same turn, after which the client compacts the conversation."""
    return turn | {"input_tokens": 990_000}


def text_of(value):
    """All the text in a message, a content block or a list of them."""
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    if isinstance(value, dict):
        return text_of(value.get("text") or value.get("content"))
    return value or ""


class Model(ThreadingHTTPServer):
    """`lanes` holds the turns of MAIN, of COMPACTION, and of each subagent under its prompt."""

    def __init__(self, lanes):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.lanes = lanes
        self.requests = []
        self._lock = threading.Lock()

    def reply(self, body):
        with self._lock:
            lane = self._lane(body)
            self.requests.append((lane, text_of(body["messages"])))
            turns = self.lanes.get(lane)
            return turns.pop(0) if turns else say(EXHAUSTED)

    def _lane(self, body):
        asked = [text_of(message) for message in body["messages"] if message["role"] == "user"]
        if _COMPACTION_PHRASE in asked[-1]:
            return COMPACTION
        if not body.get("tools"):
            return HOUSEKEEPING
        subagents = self.lanes.keys() - {MAIN, COMPACTION}
        return next((prompt for prompt in subagents if prompt in asked[0]), MAIN)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] != "/v1/messages":
            self.send_error(404)
            return
        events = _events(self.server.reply(body), body["model"])
        with suppress(ConnectionError):  # the client may have been ended
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for name, fields in events:
                data = json.dumps({"type": name, **fields})
                self.wfile.write(f"event: {name}\ndata: {data}\n\n".encode())

    def log_message(self, *args):
        pass


def _events(turn, model):
    """A turn as the API streams it."""
    if call := turn.get("tool"):
        block = {"type": "tool_use", "id": _new_id("toolu"), "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": turn["text"]}
    usage = {"input_tokens": turn.get("input_tokens", 100), "output_tokens": 10}
    message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": model}
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        ("message_start", {"message": message | {"content": [], "usage": usage}}),
        ("content_block_start", {"index": 0, "content_block": block}),
        ("content_block_delta", {"index": 0, "delta": delta}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": ending, "usage": usage}),
        ("message_stop", {}),
    ]


def _new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"
