"""Running a command with probes, and keeping what they saw beside its record."""

import re
import shlex
from collections.abc import Callable, Iterable, Mapping

from attrs import evolve

from upheld.domain.change.trace.model import Trace, trace_from_json, trace_to_json
from upheld.domain.change.trace.outline import can_be_watched, needs_a_copy
from upheld.domain.change.trace.subjects import MOST_WATCHED, is_to_be_opened, is_to_be_run
from upheld.domain.confinement import Reach
from upheld.domain.contracts.model import Check
from upheld.domain.evidence.commands import Command, Ending
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.record import Kind
from upheld.domain.private_state import TRACE
from upheld.engine.contents import changes_since, contents_of
from upheld.engine.context import Context

_SETS_SEARCH_PATH = r"(?:^|[;&(]) *(?:(?:env|export|\w+=\S*) +)*?PYTHONPATH=(?=\S)"


def files_to_watch(
    context: Context, check: Check, tree: str, also: Iterable[str]
) -> dict[str, bytes]:
    """In the work tree's own run: of those and the uncommitted ones, all that need no edit."""
    if context.tracer is None or check.kind is not Kind.TESTS:
        return {}
    changed = dict.fromkeys([*also, *changes_since(context.workspace, "HEAD", tree)])
    wanted = [
        path
        for path in changed
        if is_to_be_run(path) or is_to_be_opened(path)
        if can_be_watched(path) and not needs_a_copy(path)
    ]
    contents = contents_of(context.workspace, tree, wanted[:MOST_WATCHED]) if wanted else {}
    return {path: content for path, content in contents.items() if content}


def run_traced(
    context: Context, command: Command, files: Mapping[str, bytes], run: Callable[[Command], Ending]
) -> tuple[Ending, Trace | None]:
    if context.tracer is None or not files:
        return run(command), None
    inherited = context.environment.variables() if context.environment else {}
    with context.tracer.watching(files, {**inherited, **command.env}) as watch:
        confinement = command.confinement and command.confinement.allowing(Reach((watch.folder,)))
        env = {**command.env, **watch.variables}
        line = _keeping_the_probes(command.line, watch.variables.get("PYTHONPATH", ""))
        return run(evolve(command, line=line, env=env, confinement=confinement)), watch.seen()


def _keeping_the_probes(line: str, search_path: str) -> str:
    """`PYTHONPATH=src pytest` would drop the first entry, by which Python finds them."""
    if not search_path:
        return line
    entry = shlex.quote(search_path.partition(":")[0])
    return re.sub(_SETS_SEARCH_PATH, lambda start: f"{start[0]}{entry}:", line)


def keep_trace(context: Context, run: Run, trace: Trace | None) -> None:
    """It is private, since the names of its tests are not masked."""
    if trace is not None:
        context.private(TRACE, run.pin.id).put(trace_to_json(trace))


def trace_of(context: Context, run: Run) -> Trace | None:
    stored = context.private(TRACE, run.pin.id).get()
    return trace_from_json(stored) if stored else None
