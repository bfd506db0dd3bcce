"""The one way into the gate, for hooks, host tools and tests.

A hook is a new process for each event. So what only appends to the journal imports next to nothing,
and the ledger, the keys and the rules are loaded by the few events that judge or sign.
"""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from upheld.domain.journal import events
from upheld.domain.journal.events import Answer
from upheld.engine.record.recorder import Recorder

if TYPE_CHECKING:
    from collections.abc import Callable

    from upheld.engine.record.trees import WatchedTrees


class Gate:
    def __init__(self, open_trees: "Callable[[], WatchedTrees]") -> None:
        self._open_trees = open_trees

    def handle(self, event: events.Event) -> Answer:
        """Take in one of `upheld.events`. The answer says whether the agent may go ahead."""
        trees = self._open_trees()
        recorder = Recorder(trees, event.agent)
        match event:
            case events.TurnBegins():
                return recorder.turn_begins(event)
            case events.FileWillChange():
                return recorder.file_will_change(event)
            case events.CommandStarts():
                return recorder.command_starts(event)
            case events.CommandEnded():
                return recorder.command_ended(event)
            case events.SessionStarts():
                with nullcontext() if event.agent.subagent else trees.own.looking_ahead():
                    from upheld.engine.gate.start import answer_start

                return answer_start(trees, event)
        with trees.own.looking_ahead():
            from upheld.engine.gate.stop import answer_stop

        return answer_stop(trees, event)
