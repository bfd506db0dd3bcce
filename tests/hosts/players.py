"""Each host's side of a session, played from its recorded payloads against the real hook.

Cursor has no recording, so its payloads follow its documentation.
"""

import io
import json
import subprocess
from contextlib import redirect_stdout
from itertools import count
from typing import NamedTuple
from unittest import mock

from tests.support import FIXTURES
from upheld.hosts import entry


class Heard(NamedTuple):
    refusal: str
    briefing: str
    notice: str


class Player:
    """A subclass gives the payloads of one host, and reads its replies."""

    name = ""
    shows_receipts = True
    echoes_refusals = False  # as if a person had typed them

    def __init__(self, folder, session="one"):
        self.folder, self.session = folder, session
        self.transcript = folder.parent / f"rollout-{self.name}-{session}.jsonl"
        self.source = [self.name]  # stands for the line in a settings file
        self.ids = map("call-{}".format, count())

    def recorded(self, name, **fields):
        payload = json.loads((FIXTURES / "hosts" / self.name / f"{name}.json").read_text())
        return payload | self.common() | fields

    def common(self):
        return {
            "session_id": self.session,
            "cwd": str(self.folder),
            "transcript_path": str(self.transcript),
        }

    def log(self, line):
        with self.transcript.open("a") as file:
            print(json.dumps(line), file=file)

    def send(self, payload, *options):
        stdin = io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode()))
        with (
            mock.patch.multiple("sys", stdin=stdin, orig_argv=self.source),
            mock.patch("signal.signal"),
            redirect_stdout(io.StringIO()) as output,
        ):
            assert entry.main(["--host", self.name, *options]) == 0
        assert "Upheld failed" not in output.getvalue(), output.getvalue()
        replies = map(json.loads, output.getvalue().splitlines())
        return self.heard({key: value for reply in replies for key, value in reply.items()})

    def heard(self, reply):
        specific = reply.get("hookSpecificOutput", {})
        refusal = reply.get("reason") or specific.get("permissionDecisionReason", "")
        return Heard(refusal, specific.get("additionalContext", ""), reply.get("systemMessage", ""))

    def write(self, name, text):
        heard = self.will_write(str(self.folder / name))
        if not heard.refusal:
            (self.folder / name).write_text(text)
        return heard

    def shell(self, command):
        call = next(self.ids)
        heard = self.will_run(call, command)
        if not heard.refusal:
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            done = subprocess.run(command, shell=True, cwd=self.folder, **pipes)
            self.has_run(call, command, done.returncode, done.stdout)
        return heard

    def say(self, message):
        heard = self.stop(message)
        if heard.refusal and self.echoes_refusals:
            self.prompt(heard.refusal)
        return heard


def patch_of(path):
    return f"*** Begin Patch\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch\n"


class ClaudeCode(Player):
    name = "claude-code"

    def event(self, name, **fields):
        return self.send(self.common() | {"hook_event_name": name, "model": "model-a"} | fields)

    def start(self):
        return self.event("SessionStart")

    def prompt(self, text):
        self.event("UserPromptSubmit", prompt=text)

    def will_write(self, path):
        return self.event("PreToolUse", tool_name="Write", tool_input={"file_path": path})

    def will_run(self, call, command):
        return self.event(
            "PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id=call
        )

    def has_run(self, call, command, code, output):
        tool = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": call}
        if code:
            self.event("PostToolUseFailure", **tool, error=f"Exit code {code}\n{output}")
        else:
            self.event("PostToolUse", **tool, tool_response={"stdout": output})

    def stop(self, message):
        return self.event("Stop", last_assistant_message=message)

    def subagent_says(self, message):
        return self.event(
            "SubagentStop", agent_id="a", agent_type="helper", last_assistant_message=message
        )


class Codex(Player):
    name = "codex"

    def start(self):
        return self.send(self.recorded("session_start"))

    def prompt(self, text):
        self.send(self.recorded("prompt", prompt=text))

    def will_write(self, path):
        return self.send(self.recorded("patch_pre", tool_input={"command": patch_of(path)}))

    def will_run(self, call, command):
        return self.send(
            self.recorded("shell_pre", tool_input={"command": command}, tool_use_id=call)
        )

    def has_run(self, call, command, code, output):
        item = {
            "type": "CommandExecution",
            "id": call,
            "exit_code": code,
            "aggregated_output": output,
        }
        self.log({"type": "event_msg", "payload": {"type": "item_completed", "item": item}})
        fields = {"tool_input": {"command": command}, "tool_use_id": call, "tool_response": output}
        self.send(self.recorded("shell_fail", **fields))

    def stop(self, message):
        return self.send(self.recorded("stop", last_assistant_message=message))

    def subagent_says(self, message):
        return self.send(self.recorded("subagent_stop", last_assistant_message=message))


class Gemini(Player):
    name = "gemini"
    echoes_refusals = True
    said = ()

    def start(self):
        return self.send(self.recorded("session_start"))

    def prompt(self, text):
        self.said = self.said if text.startswith("Upheld: ") else ()
        self.send(self.recorded("prompt", prompt=text))

    def will_write(self, path):
        return self.send(self.recorded("write_pre", tool_input={"file_path": path}))

    def will_run(self, call, command):
        return self.send(self.recorded("shell_pre", tool_input={"command": command}))

    def has_run(self, call, command, code, output):
        ending = f"\nExit Code: {code}" if code else ""
        told = f"Output: {output.rstrip()}{ending}\nProcess Group PGID: 7"
        told = f"<untrusted_context>\n{told}\n</untrusted_context>"
        fields = {"tool_input": {"command": command}, "tool_response": {"llmContent": told}}
        self.send(self.recorded("shell_fail", **fields))

    def stop(self, message):
        self.said = (*self.said, message)
        self.log({"id": next(self.ids), "type": "gemini", "content": message, "model": "gemini-x"})
        return self.send(self.recorded("stop", prompt_response="\n".join(self.said)))

    def subagent_says(self, message):
        self.send(self.recorded("subagent_pre"))
        result = {"hook_event_name": "BeforeTool", "tool_input": {"result": {"response": message}}}
        heard = self.send(self.recorded("subagent_complete_task", **result))
        self.send(self.recorded("subagent_done"))
        return heard


class Copilot(Player):
    name = "copilot"
    echoes_refusals = True

    def common(self):
        return {
            "sessionId": self.session,
            "cwd": str(self.folder),
            "transcriptPath": str(self.transcript),
        }

    def heard(self, reply):
        refusal = reply.get("reason") or reply.get("permissionDecisionReason", "")
        return Heard(refusal, reply.get("additionalContext", ""), reply.get("message", ""))

    def event(self, name, recording, **fields):
        return self.send(self.recorded(recording, **fields), "--event", name)

    def start(self):
        return self.event("sessionStart", "session_start")

    def prompt(self, text):
        self.event("userPromptSubmitted", "prompt", prompt=text)

    def will_write(self, path):
        return self.event("preToolUse", "write_pre", toolArgs={"path": path})

    def will_run(self, call, command):
        return self.event("preToolUse", "shell_pre", toolArgs={"command": command})

    def has_run(self, call, command, code, output):
        told = {"textResultForLlm": f"{output}<shellId: 1 completed with exit code {code}>"}
        self.event("postToolUse", "shell_fail", toolArgs={"command": command}, toolResult=told)

    def stop(self, message):
        self.log({"type": "assistant.message", "data": {"content": message, "model": "model-c"}})
        return self.event("agentStop", "stop")

    def subagent_says(self, message):
        self.event("agentStop", "subagent_agent_stop", parentAgentId=self.session)
        return self.event(
            "subagentStop", "subagent_stop", parentAgentId=self.session, response=message
        )


class OpenCode(Player):
    """The payloads are those of the plugin's handlers, with what the plugin adds."""

    name = "opencode"
    echoes_refusals = True

    def heard(self, reply):
        return Heard(*(reply.get(field, "") for field in Heard._fields))

    def event(self, name, **fields):
        return self.send(self.common() | {"hook_event_name": name, "model": "model-o"} | fields)

    def start(self):
        return self.event("session.created")

    def prompt(self, text):
        self.event("chat.message", prompt=text)

    def will_write(self, path):
        return self.event(
            "tool.execute.before", **self.recorded("write_pre", output={"args": {"filePath": path}})
        )

    def will_run(self, call, command):
        return self.event(
            "tool.execute.before",
            **self.recorded("shell_pre", output={"args": {"command": command}}),
        )

    def has_run(self, call, command, code, output):
        payload = self.recorded("shell_fail", output={"metadata": {"exit": code}, "output": output})
        payload["input"]["args"]["command"] = command
        self.event("tool.execute.after", **payload)

    def stop(self, message):
        return self.event("stop", message=message)

    def subagent_says(self, message):
        return self.event("stop", message=message, agent_id="child", agent_type="general")


class Cursor(Player):
    name = "cursor"
    shows_receipts = False
    echoes_refusals = True

    def heard(self, reply):
        refusal = reply.get("followup_message") or reply.get("agent_message", "")
        return Heard(refusal, reply.get("additional_context", ""), "")

    def event(self, name, **fields):
        common = {
            "conversation_id": self.session,
            "cursor_version": "3",
            "model": "model-u",
            "cwd": "",
        }
        return self.send(
            common | {"hook_event_name": name, "workspace_roots": [str(self.folder)]} | fields
        )

    def start(self):
        return self.event("sessionStart")

    def prompt(self, text):
        self.event("beforeSubmitPrompt", prompt=text)

    def will_write(self, path):
        return self.event("preToolUse", tool_name="Write", tool_input={"file_path": path})

    def will_run(self, call, command):
        return self.event(
            "preToolUse", tool_name="Shell", tool_input={"command": command}, tool_use_id=call
        )

    def has_run(self, call, command, code, output):
        told = json.dumps({"exitCode": code, "stdout": output})
        self.event(
            "postToolUse",
            tool_name="Shell",
            tool_input={"command": command},
            tool_use_id=call,
            tool_output=told,
        )

    def stop(self, message):
        self.event("afterAgentResponse", text=message)
        return self.event("stop", status="completed", loop_count=0)

    def subagent_says(self, message):
        return self.event(
            "subagentStop", status="completed", subagent_type="explore", summary=message
        )


PLAYERS = {each.name: each for each in (ClaudeCode, Codex, Gemini, Copilot, OpenCode, Cursor)}
