"""An agent's session at the gate, on the fakes."""

from upheld import events

ROOT = "/project"


class Agent:
    def __init__(self, project, session="one", subagent="", model="model-a"):
        self.project = project
        self.who = events.Agent(session, "agent", subagent, model)
        self.prompt()

    def send(self, kind, *fields, **named):
        self.project.clock.advance(1)
        return self.project.engine.gate.handle(kind(self.who, *fields, **named))

    def prompt(self, by_person=True):
        if not self.who.subagent:
            self.send(events.TurnBegins, by_person)

    def edit(self, path, text):
        self.send(events.FileWillChange, f"{ROOT}/{path}")
        self.project.files.write(path, text.encode())

    def shell(self, command, output="", exit_code=0, effect=lambda: None, goes_on=False):
        self.send(events.CommandStarts, "call", command, ROOT)
        effect()
        result = None if goes_on else events.CommandResult(exit_code, output.encode())
        self.send(events.CommandEnded, "call", command, result, in_background=goes_on)

    def stop(self, text, waiting=False, running=()):
        return self.send(events.Stops, text, waiting or bool(running), running=running)

    @property
    def claims(self):
        """What its claims put on record, oldest first."""
        entries = self.project.engine.log(kind="claim", limit=None)
        return [entry.pin.payload for entry in reversed(entries)]

    @property
    def record(self):
        return [claim["verdict"] for claim in self.claims]
