"""A scripted model for Codex, Gemini CLI, Copilot CLI and OpenCode, which speak three APIs.

A turn is one reply of the model. Each request takes the next turn of its lane, so a script needs
a turn for each refused stop. Past the end of the script, the model says EXHAUSTED.
"""

import contextlib
import json
import os
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler

EXHAUSTED = "(mock: script exhausted)"


def say(text):
    """A turn that only talks, so the client tries to stop."""
    return {"text": text}


def shell(command):
    return {"shell": command}


def edit(path, old, new):
    """Replace one whole line, with the host's own file tool. The path is from the project."""
    return {"edit": path, "old": old, "new": new}


def tool(name, tool_input):
    """A turn that calls a tool by the host's own name."""
    return {"tool": name, "input": tool_input}


def text_of(value):
    """Every string in a piece of JSON, one to a line."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(filter(None, map(text_of, value)))
    return value if isinstance(value, str) else ""


def conversation(body):
    """The messages of a request, whichever API it was made to."""
    return body.get("input") or body.get("messages") or body.get("contents") or []


def offered_tools(body):
    """The names of the tools in a request."""
    pending = list(body.get("tools") or [])
    for item in conversation(body):  # Codex's newer models get their tools as messages
        pending += item.get("tools") or []
    names = set()
    while pending:
        entry = pending.pop()
        nested = entry.get("functionDeclarations") or entry.get("tools")
        if nested:
            pending += nested
        else:
            names.add((entry.get("function") or entry.get("custom") or entry).get("name"))
    return names - {None}


def _call(host, turn, offered, project):
    """The (name, input) that a turn stands for, or None if it only talks."""
    if "tool" in turn:
        return turn["tool"], turn["input"]
    if "shell" in turn:
        command = turn["shell"]
        name, arguments = {
            "codex": ("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30000}),
            "gemini": ("run_shell_command", {"command": command}),
            "copilot": ("bash", {"command": command, "description": "Run a command"}),
            "opencode": ("bash", {"command": command}),
        }[host]
    elif "edit" in turn:
        path, old, new = os.path.join(project, turn["edit"]), turn["old"], turn["new"]
        added = new.replace("\n", "\n+")
        patch = f"*** Update File: {turn['edit']}\n@@\n-{old}\n+{added}\n"
        replacement = {"old_string": old, "new_string": new, "instruction": "Edit the line."}
        name, arguments = {
            "codex": ("apply_patch", f"*** Begin Patch\n{patch}*** End Patch\n"),
            "gemini": ("replace", {"file_path": path, **replacement}),
            "copilot": ("edit", {"path": path, "old_str": old, "new_str": new}),
            "opencode": ("edit", {"filePath": path, "oldString": old, "newString": new}),
        }[host]
    else:
        return None
    if host == "codex" and name not in offered and "exec" in offered:
        # "Code mode": the model reaches its tools only through a script.
        return "exec", f"text(await tools.{name}({json.dumps(arguments)}));"
    return name, arguments


class Script:
    """Chooses the reply to each request and remembers the request."""

    def __init__(self, job):
        self.job = job
        self.queues = {"main": list(job["turns"])}
        self.queues.update({key: list(turns) for key, turns in job["subagents"].items()})
        self.requests = []
        self._lock = threading.Lock()

    def _lane(self, body):
        messages = conversation(body)
        if not offered_tools(body):  # housekeeping, such as naming the session
            return "other"
        # A subagent is told its task in a message. Its parent has it only in a tool call.
        told = text_of(
            [
                m.get("content") or [part.get("text") for part in m.get("parts", [])]
                for m in messages
                if m.get("role") == "user" or m.get("type") == "agent_message"
            ]
        )
        return next((key for key in self.job["subagents"] if key in told), "main")

    def reply(self, path, body):
        with self._lock:
            lane = self._lane(body)
            self.requests.append({"path": path, "lane": lane, "body": body})
            if lane in self.queues:
                turn = self.queues[lane].pop(0) if self.queues[lane] else say(EXHAUSTED)
            else:  # Gemini's loop detector retries until it gets JSON
                turn = say(
                    "{}" if "responseJsonSchema" in body.get("generationConfig", {}) else "ok"
                )
        return turn, _call(self.job["host"], turn, offered_tools(body), self.job["project"])


# Each API gives the whole reply, and the same as a stream.


def _new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def _responses_api(turn, call, model):
    items = []
    if turn.get("text"):
        part = {"type": "output_text", "text": turn["text"], "annotations": []}
        items.append(
            {"type": "message", "id": _new_id("msg"), "role": "assistant", "content": [part]}
        )
    if call:
        namespace, _, name = call[0].rpartition(".")
        item = {
            "id": _new_id("fc"),
            "call_id": _new_id("call"),
            "name": name,
            "status": "completed",
        }
        if namespace:
            item["namespace"] = namespace
        if isinstance(call[1], str):
            items.append({**item, "type": "custom_tool_call", "input": call[1]})
        else:
            items.append({**item, "type": "function_call", "arguments": json.dumps(call[1])})
    tokens = 100
    whole = {
        "id": _new_id("resp"),
        "object": "response",
        "created_at": int(time.time()),
        "model": model,
        "status": "completed",
        "output": items,
        "usage": {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10},
    }
    stream = [
        {"type": "response.created", "response": {**whole, "status": "in_progress", "output": []}}
    ]
    for index, item in enumerate(items):
        stream.append({"type": "response.output_item.done", "output_index": index, "item": item})
    return whole, [*stream, {"type": "response.completed", "response": whole}]


def _chat_api(turn, call, model):
    message = {"role": "assistant", "content": turn.get("text")}
    if call:
        arguments = call[1] if isinstance(call[1], str) else json.dumps(call[1])
        function = {"name": call[0], "arguments": arguments}
        message["tool_calls"] = [
            {"index": 0, "id": _new_id("call"), "type": "function", "function": function}
        ]
    tokens = 100
    usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
    head = {"id": _new_id("chat"), "created": int(time.time()), "model": model}
    end = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    whole = {
        **head,
        "object": "chat.completion",
        "choices": [{**end, "message": message}],
        "usage": usage,
    }
    head["object"] = "chat.completion.chunk"
    return whole, [
        {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {**head, "choices": [{**end, "delta": {}}], "usage": usage},
        "[DONE]",
    ]


def _gemini_api(turn, call, model):
    parts = [{"text": turn["text"]}] if turn.get("text") else []
    if call:
        parts.append({"functionCall": {"name": call[0], "args": call[1]}})
    tokens = 100
    whole = {
        "candidates": [
            {"content": {"role": "model", "parts": parts}, "finishReason": "STOP", "index": 0}
        ],
        "usageMetadata": {
            "promptTokenCount": tokens,
            "candidatesTokenCount": 10,
            "totalTokenCount": tokens + 10,
        },
    }
    return whole, [whole]


_APIS = {
    "/responses": _responses_api,
    "/chat/completions": _chat_api,
    "enerateContent": _gemini_api,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        path = self.path.partition("?")[0]
        api = next((api for ending, api in _APIS.items() if path.endswith(ending)), None)
        if api is None:
            self.server.script.requests.append({"path": path, "lane": "other", "body": body})
            return self._send(200 if path.endswith(":countTokens") else 404, '{"totalTokens": 100}')
        whole, stream = api(*self.server.script.reply(path, body), body.get("model"))
        if not (body.get("stream") or ":stream" in path):
            return self._send(200, json.dumps(whole))
        text = ""
        for event in stream:
            if isinstance(event, dict) and "type" in event:
                text += f"event: {event['type']}\n"
            text += f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
        return self._send(200, text, "text/event-stream")

    def do_GET(self):
        self._send(404, "{}")

    def _send(self, status, text, content_type="application/json"):
        data = text.encode()
        with contextlib.suppress(ConnectionError):  # the client may have left already
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *args):
        pass
