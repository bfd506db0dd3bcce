"""Running a command with probes, and keeping what they saw beside its record."""

from collections.abc import Callable, Mapping

from attrs import evolve

from upheld.domain.change.trace.model import Trace, trace_from_json, trace_to_json
from upheld.domain.confinement import Reach
from upheld.domain.evidence.commands import Command, Ending
from upheld.domain.evidence.history import Run
from upheld.domain.private_state import TRACE
from upheld.engine.context import Context


def run_traced(
    context: Context, command: Command, files: Mapping[str, bytes], run: Callable[[Command], Ending]
) -> tuple[Ending, Trace | None]:
    if context.tracer is None or not files:
        return run(command), None
    inherited = context.environment.variables() if context.environment else {}
    with context.tracer.watching(files, {**inherited, **command.env}) as watch:
        confinement = command.confinement and command.confinement.allowing(Reach((watch.folder,)))
        env = {**command.env, **watch.variables}
        return run(evolve(command, env=env, confinement=confinement)), watch.seen()


def keep_trace(context: Context, run: Run, trace: Trace | None) -> None:
    """It is private, since the names of its tests are not masked."""
    if trace is not None:
        context.private(TRACE, run.pin.id).put(trace_to_json(trace))


def trace_of(context: Context, run: Run) -> Trace | None:
    stored = context.private(TRACE, run.pin.id).get()
    return trace_from_json(stored) if stored else None
