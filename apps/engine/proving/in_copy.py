"""One experiment, carried out in a copy. It touches no ledger, so any thread may do it."""

from attrs import evolve, frozen

from upheld.domain.change.proof.experiment import Experiment, OutputMarks
from upheld.domain.change.proof.output_marks import MarkReader
from upheld.domain.confinement import Confinement
from upheld.domain.evidence.commands import Ending
from upheld.domain.evidence.output import Output
from upheld.domain.tools import counts_of, output_reader
from upheld.engine.report_files import report_stamps, reported_counts
from upheld.ports.checkouts import Copy


@frozen
class RunInCopy:
    ending: Ending
    output: Output
    marks: OutputMarks
    timeout: float | None
    was_confined: bool


def observe(
    copy: Copy, experiment: Experiment, timeout: float | None, confinement: Confinement | None
) -> RunInCopy:
    """What the check needs is built first. If that fails, so has the check."""
    check, reader, marks = experiment.check, output_reader(), MarkReader()

    def on_output(chunk: bytes) -> None:
        reader.feed(chunk)
        marks.feed(chunk)

    copy.fill(experiment.variant)
    old_reports = report_stamps(copy.files, check.junit_path)
    spent_ms = 0
    for step in (*check.needs, check):
        left = None if timeout is None else max(timeout - spent_ms / 1000, 0)
        ending = copy.run(evolve(step.command, timeout=left, confinement=confinement), on_output)
        spent_ms += ending.duration_ms
        if ending.exit_code != 0:
            break
    output = reader.finish()
    written = report_stamps(copy.files, check.junit_path).items() - old_reports.items()
    counts = reported_counts(copy.files, dict(written))
    return RunInCopy(
        evolve(ending, duration_ms=spent_ms),
        evolve(output, counts=counts or counts_of(step.run, step.kind, ending, output)),
        marks.finish(output.log),
        timeout,
        confinement is not None,
    )
