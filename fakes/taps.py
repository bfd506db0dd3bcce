"""Taps with no shell. A test leaves in the spool what a recorder would have."""

from collections.abc import Iterator
from contextlib import contextmanager

from upheld.domain.change.trace.model import Trace
from upheld.domain.tap import TappedRun, TapPlan
from upheld.ports.taps import Spooled


class FakeTaps:
    def __init__(self) -> None:
        self.plans: dict[str, TapPlan] = {}  # by root
        self.is_paused = False
        self._spool: list[Spooled] = []
        self._traces: dict[str, Trace | None] = {}  # by salt

    def leave(self, run: TappedRun, output: bytes, trace: Trace | None = None) -> None:
        self._traces[run.salt] = trace
        self._spool.append((run, lambda: iter([output])))

    def install(self, root: str, plan: TapPlan) -> str:
        self.plans[root] = plan
        return "true"

    def remove(self) -> None:
        self.plans.clear()
        self._spool.clear()

    def pause(self, paused: bool) -> None:
        self.is_paused = paused

    @contextmanager
    def collect(self) -> Iterator[list[Spooled]]:
        runs, self._spool = self._spool, []
        yield sorted(runs, key=lambda each: each[0].began)

    def trace_of(self, run: TappedRun) -> Trace | None:
        return self._traces.get(run.salt)
