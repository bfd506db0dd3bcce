"""An agent's session at the gate, on the fakes."""

from upheld.domain.claims.reading import read_message
from upheld.domain.shell.line import read_line
from upheld.domain.shell.observed_runs import ShellResult
from upheld.engine.context import Context
from upheld.engine.contracts import accepted_contract
from upheld.engine.gate import tracking
from upheld.engine.gate.session import Place, Speaker
from upheld.engine.gate.stopping import Occasion, at_stop
from upheld.engine.gate.witnessing import record_call

ROOT = "/project"


def pytest_output(passed, *failing):
    lines = ["=== short test summary info ===", *(f"FAILED {test} - boom" for test in failing)]
    failed = f"{len(failing)} failed, " if failing else ""
    return "\n".join([*(lines if failing else ()), f"{failed}{passed} passed in 0.01s\n"])


class Agent:
    def __init__(self, project, session="one", subagent="", model="model-a"):
        self.project = project
        self.speaker = Speaker(session, "agent", subagent, model)
        self.prompt()

    @property
    def place(self):
        context = Context(**self.project.ports)
        return Place(ROOT, context, accepted_contract(context))

    def prompt(self, by_person=True):
        self.project.clock.advance(1)
        if not self.speaker.subagent:
            tracking.begin_turn(self.place.context, self.speaker, by_person=by_person)

    def edit(self, path, text):
        tracking.before_edit(self.place, self.speaker, path)
        self.project.files.write(path, text.encode())

    def shell(self, command, output="", exit_code=0, effect=lambda: None, goes_on=False):
        line = read_line(command, ROOT, "/home")
        named = [path.removeprefix(f"{ROOT}/") for path in line.file_names]
        tracking.before_call(
            self.place, self.speaker, "call", named=named, brings_history=line.brings_history
        )
        effect()
        trees = tracking.after_call(self.place, self.speaker, "call", goes_on=goes_on)
        result = ShellResult(
            exit_code=exit_code, output=output.encode(), complete=True, suspect=False, duration_ms=9
        )
        if not goes_on:
            record_call(self.place, line, result, *trees)

    def stop(self, text, occasion=Occasion.TURN_ENDS):
        place = self.place
        return at_stop(
            place,
            self.speaker,
            read_message(text),
            occasion,
            open_place=lambda _: place,
            seconds=570,
        )

    @property
    def record(self):
        """The verdicts on its claims, oldest first."""
        entries = self.project.engine.log(kind="claim", limit=None)
        return [entry.pin.payload["verdict"] for entry in reversed(entries)]
