"""The one way into the gate, for hooks, host tools and tests.

A hook is a new process for each event. So what only appends to the journal imports next to nothing,
and the ledger, the keys and the rules are loaded by the few events that judge or sign.
"""

from contextlib import nullcontext
from functools import cached_property
from typing import TYPE_CHECKING

from upheld.domain.journal import events
from upheld.domain.journal.events import Answer
from upheld.engine.record.recorder import Recorder

if TYPE_CHECKING:
    from collections.abc import Callable
    from concurrent.futures import Executor

    from upheld.engine.record.trees import WatchedTrees


class Gate:
    def __init__(self, open_trees: "Callable[[], WatchedTrees]") -> None:
        self._open_trees = open_trees

    @property
    def root(self) -> str:
        """Of the work tree that it watches."""
        return self._open_trees().own.root

    @cached_property
    def thread(self) -> "Executor":
        """Where awaited events are handled: in order, since they share the ports."""
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(max_workers=1, thread_name_prefix="upheld-gate")

    async def handle_async(self, event: events.Event) -> Answer:
        """`handle`, without holding up the event loop. Once begun, it cannot be cancelled."""
        from asyncio import wrap_future

        return await wrap_future(self.thread.submit(self.handle, event))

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
