"""Evidence from the agent's own commands, so that a suite need not run twice."""

from contextlib import ExitStack, suppress
from functools import partial

from upheld.domain.errors import InputError
from upheld.domain.shell.line import Line
from upheld.domain.shell.observed_runs import ShellResult, Witnessed, witness
from upheld.domain.verdicts import Grade, Verdict
from upheld.engine.check_status import Standing
from upheld.engine.gate.session import Place
from upheld.engine.recording import overtaking, record_run

_MAX_SCRIPT_BYTES = 1 << 20


def record_call(place: Place, line: Line, result: ShellResult, before: str, after: str) -> None:
    """Record what a finished call proves. One that changed the tree proves nothing."""
    if before != after:
        return
    context = place.context
    seen = witness(line, result, place.contract.checks, place.root, partial(_text_of, place))
    runs = [run for run in seen if not _hides_a_known_failure(place, run, after)]
    with ExitStack() as unrecorded:
        for run in runs:
            if run.ending.exit_code != 0:
                unrecorded.enter_context(overtaking(context, run.check, after))
        for run in runs:
            ending, output = run.ending, run.output
            record_run(
                context, run.check, ending, output, before=before, after=after, grade=Grade.E2
            )


def _text_of(place: Place, path: str) -> str:
    with suppress(InputError):
        return (place.context.files.read(path, _MAX_SCRIPT_BYTES) or b"").decode(errors="replace")
    return ""


def _hides_a_known_failure(place: Place, run: Witnessed, tree: str) -> bool:
    """A check can fail with every test passing, as on a coverage limit. A summary won't tell."""
    if run.ending.exit_code is not None:
        return False
    verdict = Standing(place.context).judge(run.check, tree)
    counts = verdict.evidence.counts if verdict.evidence else None
    return verdict.verdict is Verdict.FAIL and counts is not None and not counts.failed
