"""One experiment, carried out in a copy. It touches no ledger, so any thread may do it."""

from typing import NamedTuple

from attrs import evolve

from upheld.domain.change.proof.clues import ClueReader
from upheld.domain.change.proof.experiment import Clues, Experiment
from upheld.domain.confinement import Confinement
from upheld.domain.evidence.commands import Ending
from upheld.domain.evidence.output import Output
from upheld.domain.tools import counts_of, output_reader
from upheld.engine.report_files import report_stamps, reported_counts
from upheld.ports.checkouts import Copy


class Observation(NamedTuple):
    ending: Ending
    output: Output
    clues: Clues
    timeout: float | None
    was_confined: bool


def observe(
    copy: Copy, experiment: Experiment, timeout: float | None, confinement: Confinement | None
) -> Observation:
    """What the check needs is built first. If that fails, so has the check."""
    check, reader, clues = experiment.check, output_reader(), ClueReader()

    def on_output(chunk: bytes) -> None:
        reader.feed(chunk)
        clues.feed(chunk)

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
    return Observation(
        evolve(ending, duration_ms=spent_ms),
        evolve(output, counts=counts or counts_of(step.run, step.kind, ending, output)),
        clues.finish(output.log),
        timeout,
        confinement is not None,
    )
