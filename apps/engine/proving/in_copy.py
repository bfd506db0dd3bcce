"""One experiment, carried out in a copy. It touches no ledger, so any thread may do it."""

from attrs import evolve, frozen

from upheld.domain.change.proof.experiment import Experiment, OutputMarks
from upheld.domain.change.proof.output_marks import MarkReader
from upheld.domain.change.trace.model import Trace
from upheld.domain.confinement import Confinement
from upheld.domain.evidence.commands import Ending
from upheld.domain.evidence.output import Output
from upheld.engine.context import Context
from upheld.engine.report_files import report_stamps, reported_counts
from upheld.engine.runners import command_for, runners_of
from upheld.engine.traces import run_traced
from upheld.ports.checkouts import Copy


@frozen
class RunInCopy:
    ending: Ending
    output: Output
    marks: OutputMarks
    timeout: float | None
    was_confined: bool
    trace: Trace | None


def observe(
    context: Context,
    copy: Copy,
    experiment: Experiment,
    timeout: float | None,
    confinement: Confinement | None,
) -> RunInCopy:
    """What the check needs is built first. If that fails, so has the check."""
    check, marks = experiment.check, MarkReader()
    copy.fill(experiment.variant)
    reader = runners_of(check, copy.files).reader()

    def on_output(chunk: bytes) -> None:
        reader.feed(chunk)
        marks.feed(chunk)

    old_reports = report_stamps(copy.files, check.junit_path)
    spent_ms = 0
    for step in (*check.needs, check):
        left = None if timeout is None else max(timeout - spent_ms / 1000, 0)
        runners = runners_of(step, copy.files)
        command = command_for(context, step, runners)
        ending, trace = run_traced(
            context,
            evolve(command, timeout=left, confinement=confinement),
            experiment.watched if step is check else {},
            lambda traced: copy.run(traced, on_output),
        )
        spent_ms += ending.duration_ms
        if ending.exit_code != 0:
            break
    output = reader.finish()
    written = report_stamps(copy.files, check.junit_path).items() - old_reports.items()
    reported = reported_counts(copy.files, dict(written))
    return RunInCopy(
        evolve(ending, duration_ms=spent_ms),
        runners.counted(step.kind, ending, output, reported),
        marks.finish(output.log),
        timeout,
        confinement is not None,
        trace,
    )
