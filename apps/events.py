"""What a host tells `Engine.gate`, and what it hears back.

    agent = Agent(session="42", name="my-agent")
    answer = engine.gate.handle(Stops(agent, "All tests pass."))

Make these by keyword or by position. Later releases may add fields at the end, with defaults.
"""

from upheld.domain.confinement import Confinement, Reach
from upheld.domain.journal.events import (
    Agent,
    Answer,
    CommandEnded,
    CommandStarts,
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
    "FileWillChange",
    "Reach",
    "SessionStarts",
    "Stops",
    "TaskEnds",
    "TurnBegins",
    "WillCompact",
]
