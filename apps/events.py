"""What a host tells `Engine.gate`, and what it hears back.

    agent = Agent(session="42", name="my-agent")
    answer = engine.gate.handle(Stops(agent, "All tests pass."))

Give an event's required fields by position or by keyword, and the others by keyword.
"""

from upheld.domain.confinement import Confinement, Reach
from upheld.domain.journal.events import (
    Agent,
    Answer,
    CommandEnded,
    CommandStarts,
    Event,
    FileWillChange,
    SessionStarts,
    Stops,
    TaskEnds,
    TurnBegins,
    WillCompact,
)
from upheld.domain.shell.result import CommandResult

__all__ = [
    "Agent",
    "Answer",
    "CommandEnded",
    "CommandResult",
    "CommandStarts",
    "Confinement",
    "Event",
    "FileWillChange",
    "Reach",
    "SessionStarts",
    "Stops",
    "TaskEnds",
    "TurnBegins",
    "WillCompact",
]
