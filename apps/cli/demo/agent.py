"""A scripted agent. It sends the installed hooks the events that Claude Code would."""

import json

from upheld.cli.demo.stage import DemoStage, DemoStep

_MODEL = "scripted"
_SETTINGS = ".claude/settings.local.json"


class ScriptedAgent:
    def __init__(self, stage: DemoStage) -> None:
        self._stage = stage
        self._send("SessionStart", source="startup")

    def is_asked(self, prompt: str) -> None:
        self._stage.quote("You", prompt)
        self._send("UserPromptSubmit", prompt=prompt)

    def writes(self, name: str, text: str) -> None:
        target = {"file_path": str(self._stage.project / name)}
        self._send("PreToolUse", tool_name="Write", tool_input=target, tool_use_id=name)
        self._stage.write(name, text)

    def is_sent_back_for(self, message: str) -> None:
        answer = self._stop(message)
        is_refused = answer.get("decision") == "block"
        self._stage.show(DemoStep("upheld hook", 0, answer.get("reason", ""), is_refused))

    def stops(self, message: str, *, expect: str) -> None:
        answer = self._stop(message)
        receipt = answer.get("systemMessage", "")
        self._stage.show(
            DemoStep("upheld hook", 0, answer.get("reason", receipt), expect in receipt)
        )

    def _stop(self, message: str) -> dict[str, str]:
        self._stage.quote("Agent", message)
        return self._send("Stop", last_assistant_message=message)

    def _send(self, name: str, **fields: object) -> dict[str, str]:
        settings = json.loads((self._stage.project / _SETTINGS).read_bytes())
        hook = settings["hooks"][name][0]["hooks"][0]
        session = {"session_id": "demo", "model": _MODEL, "cwd": str(self._stage.project)}
        event = session | {"hook_event_name": name} | fields
        done = self._stage.run(["sh", "-c", hook["command"]], json.dumps(event))
        done.check_returncode()
        answer: dict[str, str] = json.loads(done.stdout or "{}")
        return answer
