"""Running checks and other commands for evidence."""

import shlex
from collections.abc import Iterable, Sequence

from attrs import evolve

from upheld.domain.contracts import settings
from upheld.domain.contracts.inputs import run_lock
from upheld.domain.contracts.model import Check, Contract
from upheld.domain.contracts.run_line import runs_exactly
from upheld.domain.errors import InputError
from upheld.domain.evidence.history import Run
from upheld.domain.surroundings.stamp import Span
from upheld.domain.verdicts import Grade
from upheld.engine.check_status import CheckStatus
from upheld.engine.context import Context
from upheld.engine.contracts import contract_if_any, contract_to_run
from upheld.engine.recording import overtaking, record_run
from upheld.engine.report_files import report_stamps, reported_counts
from upheld.engine.rewrites import reason_not_to_start, rewrite_by
from upheld.engine.runners import command_for, runners_of
from upheld.engine.traces import files_to_watch, keep_trace, run_traced
from upheld.engine.watcher import Watcher


def run_checks(context: Context, names: Sequence[str], watcher: Watcher) -> tuple[Run, ...]:
    """Run the named checks, or every required one, fresh evidence or not, after their builds."""
    contract = contract_to_run(context)
    checks = [contract.check(name) for name in names] or contract.required
    if not checks:
        raise InputError("The contract requires no check. Name one, or give a command after `--`.")
    if context.sandbox and not (confiner := context.commands.confiner()).name:
        raise InputError(
            f"Nothing here can confine a check, so run `{checks[0].typed}` yourself. "
            f"For the person: {confiner.advice}"
        )
    for check in checks if context.is_for_an_agent else ():
        for each in (*_unbuilt(context, contract, check), check):
            if reason := reason_not_to_start(context, each):
                raise InputError(f"`{each.name}` was not run. {reason}")
    runs: dict[str, Run] = {}
    for check in checks:
        for each in (*_unbuilt(context, contract, check), check):
            if each.name not in runs:
                runs[each.name] = _run_announced(context, contract, each, watcher)
    return tuple(runs.values())


def run_command(context: Context, argv: Sequence[str], cwd: str, watcher: Watcher) -> Run:
    """Run any command. If the contract has it as a check, this is a run of that check."""
    if not argv or isinstance(argv, str):
        raise InputError("Give a command as a list of words, as in `upheld run -- pytest -q`.")
    try:
        cwd = settings.folder(cwd)
    except ValueError as error:
        raise InputError(f"`cwd` {error}") from None
    contract = contract_if_any(context)
    same = (c for c in contract.checks if c.cwd == cwd and not c.env and runs_exactly(c, argv))
    check = next(same, Check(name="", run=shlex.join(argv), cwd=cwd, timeout=None))
    return _run_announced(context, contract, check, watcher)


def on_rewrites(context: Context, runs: Sequence[Run]) -> list[str]:
    """What these runs of the contract's checks, which have just ended, did to the work tree."""
    contract = contract_to_run(context)
    found = (rewrite_by(context, contract.check(run.evidence.check), run) for run in runs)
    return [str(rewrite) for rewrite in found if rewrite]


def execute(
    context: Context,
    contract: Contract,
    check: Check,
    tree: str,
    watcher: Watcher,
    traced: Iterable[str] = (),
) -> Run:
    """Run a check on the work tree, whose fingerprint is `tree`, and record what happened."""
    watched = files_to_watch(context, check, tree, traced)
    runners = runners_of(check, context.files)
    command, reader = command_for(context, check, runners), runners.reader()

    def on_output(chunk: bytes) -> None:
        reader.feed(chunk)
        watcher.output(chunk)

    confinement = context.sandbox and context.sandbox.allowing(contract.reach)
    old_reports = report_stamps(context.files, check.junit_path)
    with overtaking(context, check, tree):
        watcher.started(check.name, check.run)
        context.workspace.remove_stale_bytecode()
        began = context.clock.now().timestamp()
        ending, trace = run_traced(
            context,
            evolve(command, confinement=confinement),
            watched,
            lambda each: context.commands.run(each, on_output),
        )
        span = Span(began, context.clock.now().timestamp())
        after = context.workspace.fingerprint(contract.reports)
        output = reader.finish()
        written = report_stamps(context.files, check.junit_path).items() - old_reports.items()
        reported = reported_counts(context.files, dict(written))
        output = runners.counted(check.kind, ending, output, reported)
        run = record_run(
            context, check, ending, output, before=tree, after=after, grade=Grade.E1, span=span
        )
    keep_trace(context, run, None if run.evidence.changed else trace)
    watcher.finished(run)
    return run


def _run_announced(context: Context, contract: Contract, check: Check, watcher: Watcher) -> Run:
    """Run at once, holding the check's lock if it is free, so that `verify` waits and shares."""
    context.trust()  # a missing key or a damaged ledger is reported before the run, not after
    tree = context.workspace.fingerprint(contract.reports)
    with context.ledger.lock(run_lock(check, tree), timeout=0):
        return execute(context, contract, check, tree, watcher)


def _unbuilt(context: Context, contract: Contract, check: Check) -> list[Check]:
    if not check.needs:
        return []
    status, tree = CheckStatus(context), context.workspace.fingerprint(contract.reports)
    return [need for need in check.needs if not status.is_built(need, tree)]
