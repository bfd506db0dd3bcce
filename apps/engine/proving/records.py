"""Experiments in the ledger. One is found again by its command and by the files that it ran on."""

from hashlib import sha256

from attrs import asdict

from upheld.domain.canonical import digest, escaped
from upheld.domain.change.proof.experiment import EXPERIMENT, Experiment
from upheld.domain.confinement import Reach
from upheld.domain.contracts.inputs import depends_on_any, inputs_digest
from upheld.domain.evidence.history import Run, history_of
from upheld.domain.evidence.record import Evidence
from upheld.domain.trees import Entry
from upheld.engine.check_status import CheckStatus
from upheld.engine.context import Context
from upheld.engine.masking import masker_of
from upheld.engine.proving.in_copy import RunInCopy
from upheld.engine.recording import sign_run
from upheld.engine.traces import keep_trace, trace_of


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
        how += [sorted(map(escaped, experiment.watched))] if experiment.watched else []
        return digest([how, inputs_digest(sorted(inputs.values())), experiment.attempt])

    def newest(self, subject: str, experiment: Experiment) -> Run | None:
        pins = self._context.ledger.find(EXPERIMENT, ("subject", subject))
        run = history_of(pins, self._trusted, self._context.ledger.recall).newest
        if run is None or run.evidence.is_opaque:
            return None
        if experiment.watched and trace_of(self._context, run) is None:
            return None
        return None if self._status.stamps.changes_around(run, experiment.check) else run

    def add(self, subject: str, experiment: Experiment, seen: RunInCopy) -> Run:
        check = experiment.check
        evidence = Evidence(
            subject=subject,
            invocation=check.invocation,
            inputs="",
            tree=experiment.variant.tree,
            check=check.name,
            kind=check.kind,
            command=check.run,
            cwd=escaped(check.cwd),
            place=self._status.stamps.place,
            ending=seen.ending,
            timeout=seen.timeout,
            confined=seen.was_confined,
        )
        about = {"purpose": experiment.purpose, **asdict(seen.marks)}
        masker = masker_of(self._context, (*check.needs, check))
        run = sign_run(self._context, EXPERIMENT, evidence, seen.output, masker, **about)
        self._status.stamps.keep(run, self._status.stamps.of_the_present(check))
        keep_trace(self._context, run, seen.trace)
        return run
