"""A scripted agent. It sends the installed hooks the events that Claude Code would."""

import json

from upheld.cli.demo.stage import DemoStage, DemoStep

_SETTINGS = ".claude/settings.local.json"


class ScriptedAgent:
    def __init__(self, stage: DemoStage, model: str) -> None:
        self._stage = stage
        self._model = model
        self._send("SessionStart", source="startup")

    def is_asked(self, prompt: str) -> None:
        self._stage.quote("You", prompt)
        self._send("UserPromptSubmit", prompt=prompt)

    def writes(self, name: str, text: str) -> None:
        target = {"file_path": str(self._stage.project / name)}
        self._send("PreToolUse", tool_name="Write", tool_input=target, tool_use_id=name)
        self._stage.write(name, text)

    def says(self, message: str, *, expect_refusal: bool) -> None:
        self._stage.quote(self._model, message)
        answer = self._send("Stop", last_assistant_message=message)
        refused = answer.get("decision") == "block"
        notice = answer.get("systemMessage")
        output = answer["reason"] if refused else notice or "(The hook lets it stop.)"
        as_expected = refused if expect_refusal else output.startswith("Upheld: PASS")
        self._stage.show(DemoStep("upheld hook", 0, output, as_expected))

    def _send(self, name: str, **fields: object) -> dict[str, str]:
        settings = json.loads((self._stage.project / _SETTINGS).read_bytes())
        hook = settings["hooks"][name][0]["hooks"][0]
        session = {"session_id": self._model, "model": self._model, "cwd": str(self._stage.project)}
        event = session | {"hook_event_name": name} | fields
        done = self._stage.run(["sh", "-c", hook["command"]], json.dumps(event))
        done.check_returncode()
        answer: dict[str, str] = json.loads(done.stdout or "{}")
        return answer
