"""One run of a check in a copy. It is evidence of its own kind, and decides no check's verdict."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from attrs import field, frozen

from upheld.domain.change.trace.model import Trace
from upheld.domain.contracts.model import Check
from upheld.domain.evidence.history import Run
from upheld.domain.trees import Variant

EXPERIMENT = "/upheld/experiment"


@frozen
class Experiment:
    check: Check  # with the line that is to be run, which may be narrowed to some files
    variant: Variant
    purpose: str  # completes "The check was run ..."
    attempt: int = 1
    patience: float | None = None  # the seconds after which it is taken to hang
    expected_seconds: float = 0
    watched: Mapping[str, bytes] = field(factory=dict)  # files to trace, as the tree has them


@frozen
class OutputMarks:
    """What is kept of an experiment's output, beside the counts."""

    canaries: Sequence[str] = ()  # the marks of those that fired
    missing_names: Sequence[str] = ()  # which it said are not defined


def marks_of(run: Run) -> OutputMarks:
    return OutputMarks(
        run.pin.payload.get("canaries", ()), run.pin.payload.get("missing_names", ())
    )


class ExperimentRunner(Protocol):
    """Runs experiments on variants of one tree, and reads that tree."""

    def run(self, experiment: Experiment) -> Run:
        """The result on record, or else a new one. Raises NoAnswerError if none can be had."""

    def run_ahead(self, experiments: Sequence[Experiment]) -> None:
        """Run some side by side, if that is allowed, so that `run` finds them on record."""

    def trace_of(self, run: Run) -> Trace | None:
        """What the probes of an experiment saw."""

    def own_trace(self, check: Check) -> Trace:
        """What those of the check's runs in the work tree saw, on these files."""

    @property
    def can_trace(self) -> bool: ...

    def limit_to(self, seconds: float) -> None:
        """Start a budget for what remains to be run, unless the caller gave one."""

    def paths(self) -> Collection[str]:
        """Every file of the tree."""

    def contents(self, paths: Collection[str]) -> Mapping[str, bytes | None]:
        """Those files of the tree, as far as they are kept."""

    def ignored(self) -> Sequence[str]:
        """The files that a clean checkout would lack."""
