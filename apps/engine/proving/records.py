"""Experiments in the ledger. One is found again by its command and by the files that it ran on."""

from hashlib import sha256

from attrs import evolve

from upheld.domain.canonical import digest, escaped
from upheld.domain.change.proof.experiment import EXPERIMENT, Experiment
from upheld.domain.confinement import Reach
from upheld.domain.contracts.inputs import depends_on_any, inputs_digest
from upheld.domain.evidence.history import Run, history_of
from upheld.domain.evidence.record import Evidence
from upheld.domain.trees import Entry
from upheld.engine.check_status import CheckStatus
from upheld.engine.context import Context
from upheld.engine.proving.in_copy import Observation
from upheld.engine.recording import keep_log, shareable

_TAIL_CHARS = 1500  # a proof takes several runs, and the rest of each is in the private store


class ExperimentRecords:
    def __init__(self, context: Context, status: CheckStatus, reach: Reach) -> None:
        self._reach = reach
        self._context = context
        self._status = status
        self._trusted = context.evidence_keys()

    def subject_of(self, experiment: Experiment) -> str:
        check, variant = experiment.check, experiment.variant
        steps = (*check.needs, check)
        inputs = {
            entry.path: entry
            for step in steps
            for entry in self._status.input_entries(step, variant.tree)
        }
        for tree in set(variant.undone.values()):
            paths = {path for path, origin in variant.undone.items() if origin == tree}
            paths = {path for path in paths if path in inputs or depends_on_any(check, [path])}
            inputs = {path: entry for path, entry in inputs.items() if path not in paths}
            inputs |= {each.path: each for each in self._status.entries(tree) if each.path in paths}
        for path, content in variant.rewritten.items():
            inputs[path] = Entry(path, "", sha256(content).hexdigest())
        how = [[step.invocation for step in steps], check.junit, variant.is_clean, [*self._reach]]
        return digest([how, inputs_digest(sorted(inputs.values())), experiment.attempt])

    def newest(self, subject: str) -> Run | None:
        pins = self._context.ledger.find(EXPERIMENT, ("subject", subject))
        return history_of(pins, self._trusted).newest

    def add(self, subject: str, experiment: Experiment, seen: Observation) -> Run:
        check, ending = experiment.check, seen.ending
        output = seen.output._replace(tail=seen.output.tail[-_TAIL_CHARS:])
        evidence = Evidence(
            subject=subject,
            invocation=check.invocation,
            inputs="",
            tree=experiment.variant.tree,
            check=check.name,
            kind=check.kind,
            command=shareable(check.run),
            cwd=escaped(check.cwd),
            ending=evolve(ending, error=ending.error and shareable(ending.error)),
            timeout=seen.timeout,
            confined=seen.was_confined,
            output_digest=output.digest,
            output_bytes=output.size,
            tail=output.tail,
            counts=output.counts,
        )
        about = {"purpose": shareable(experiment.purpose), **seen.clues._asdict()}
        pin = self._context.record(EXPERIMENT, evidence.to_payload() | about)
        keep_log(self._context, pin.id, output)
        return Run(pin, evidence)
