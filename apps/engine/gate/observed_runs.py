"""Evidence from the agent's own commands, so that a suite need not run twice."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack, nullcontext, suppress
from functools import cache

from upheld.domain.change.trace.model import Trace, merged
from upheld.domain.contracts.inputs import is_own_report, undeclared
from upheld.domain.contracts.model import Check, Contract
from upheld.domain.errors import TreeGoneError
from upheld.domain.evidence.commands import Ending
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.output import Output
from upheld.domain.journal.entries import CallBegan
from upheld.domain.observed_runs.matching import Whereabouts
from upheld.domain.observed_runs.tapped import TappedCheck, checks_among, tap_plan
from upheld.domain.observed_runs.untapped import observe_runs
from upheld.domain.shell.line import read_line
from upheld.domain.shell.result import CommandResult
from upheld.domain.shell.wrappers import bare_name
from upheld.domain.surroundings.stamp import Span
from upheld.domain.surroundings.variables import Variables
from upheld.domain.tap import SECONDS_TO_SIGN
from upheld.domain.tools import program_names
from upheld.domain.verdicts import Grade, Verdict
from upheld.engine.check_status import CheckStatus
from upheld.engine.contents import ProjectFiles
from upheld.engine.context import Context
from upheld.engine.record.trees import WatchedTree, WatchedTrees
from upheld.engine.recording import overtaking, record_run
from upheld.engine.report_files import reported_counts
from upheld.engine.runners import runners_of
from upheld.engine.stamps import Shell
from upheld.engine.traces import keep_trace
from upheld.ports import WorkTrees
from upheld.ports.taps import Spooled


def install_taps(trees: WatchedTrees, contract: Contract) -> str:
    """The line that loads them in the agent's shell. Empty if there are none."""
    if trees.taps is None or not contract.tap:
        return ""
    plan = tap_plan(contract, _whereabouts(trees.own, trees.work_trees))
    return trees.taps.install(trees.own.root, plan) if plan.programs else ""


def record_tapped_runs(trees: WatchedTrees, spooled: Sequence[Spooled]) -> set[str]:
    """Sign what the taps saw. The answer has the invocation of each run that was signed."""
    signed = set()
    fresh = [each for each in spooled if trees.now() - each[0].ended < SECONDS_TO_SIGN]
    for tree in filter(None, map(trees.at, dict.fromkeys(run.root for run, _ in fresh))):
        if tree.contract is None or not tree.contract.tap:
            continue
        outputs = {run.salt: output for run, output in fresh}
        runs = [run for run, _ in fresh if run.root == tree.root]
        around = _whereabouts(tree, trees.work_trees)
        with tree.context.ledger.kept_open():
            found = list(checks_among(runs, tree.contract.checks, around))
            status = CheckStatus(tree.context)
            for tapped in [each for each in found if not _is_outdated(status, each, found)]:
                chunks = (chunk for run in tapped.runs for chunk in outputs[run.salt]())
                trace = _trace_of(trees, tapped)
                with suppress(TreeGoneError):
                    if _record_tapped(tree.context, tapped, chunks, trace):
                        signed.add(tapped.check.invocation)
    return signed


def _trace_of(trees: WatchedTrees, tapped: TappedCheck) -> Trace | None:
    """Of a check with several commands, only the files that were watched in each."""
    traces = [(trees.taps and trees.taps.trace_of(run)) or {} for run in tapped.runs]
    whole = merged(traces).items()
    return {path: file for path, file in whole if all(path in each for each in traces)} or None


def _is_outdated(status: CheckStatus, tapped: TappedCheck, found: Sequence[TappedCheck]) -> bool:
    """Signing makes a run the newest, and ties it to the newest build. It may be neither.

    `pytest; upheld run build` is one line, and its hook comes after both.
    """
    check, first, last = tapped.check, tapped.runs[0], tapped.runs[-1]
    needed = {need.invocation for need in check.needs}
    if any(
        other.runs[0].began <= first.began < other.runs[-1].ended
        for other in found
        if other.check.invocation in needed
    ):
        return True
    rivals = [run for need in check.needs for run in status.runs_of(need)]
    if not last.exit_code and check.is_needed:
        rivals += status.runs_of(check)
    elif not last.exit_code:
        with suppress(TreeGoneError):
            runs = status.runs_on(check, last.tree_after)
            rivals += filter(_speaks_against_its_tree, runs)
    return any(run.time.timestamp() > first.began for run in rivals)


def _speaks_against_its_tree(run: Run) -> bool:
    """A run during which someone edited the files says nothing of the tree that they left."""
    verdict = run.outcome.verdict
    was_disturbed = verdict is Verdict.UNKNOWN and run.evidence.changed and not run.evidence.writes
    return not (verdict.holds or was_disturbed)


def _record_tapped(
    context: Context, tapped: TappedCheck, chunks: Iterable[bytes], trace: Trace | None
) -> bool:
    """False for a run that cannot be tied to one tree, since its inputs changed meanwhile."""
    check, first, last = tapped.check, tapped.runs[0], tapped.runs[-1]
    before, after = first.tree_before, last.tree_after
    if undeclared(check, CheckStatus(context).changed_inputs(check, before, after)):
        return False
    runners = runners_of(check, context.files)
    written = {path: stamp for run in tapped.runs for path, stamp in run.reports.items()}
    own = {path: stamp for path, stamp in written.items() if is_own_report(check, path)}
    seconds = sum(run.ended - run.began for run in tapped.runs)
    ending = Ending(exit_code=last.exit_code, duration_ms=round(seconds * 1000))
    reported = reported_counts(context.files, own)
    output = runners.counted(check.kind, ending, runners.read(chunks), reported)
    if _tells_less_than_the_record(context, check, after, ending, output):
        return True
    with overtaking(context, check, after) if last.exit_code else nullcontext():
        signed = record_run(
            context,
            check,
            ending,
            output,
            before=before,
            after=after,
            grade=Grade.E2,
            span=Span(first.began, last.ended),
            shell=Shell(last.search_path, Variables.of(last.salt, last.digests)),
        )
    keep_trace(context, signed, None if signed.evidence.changed else trace)
    return True


def _tells_less_than_the_record(
    context: Context, check: Check, tree: str, ending: Ending, output: Output
) -> bool:
    """A replay, or Go's count of packages, must not displace a real pass on the same files."""
    counts = output.counts
    is_vague = output.replayed or (counts is not None and counts.unit == "packages")
    if not is_vague or ending.exit_code != 0 or (counts and counts.failed):
        return False
    return any(run.outcome.verdict.holds for run in CheckStatus(context).runs_on(check, tree)[:1])


def record_observed_runs(
    tree: WatchedTree,
    work_trees: WorkTrees,
    command: str,
    call: CallBegan,
    result: CommandResult,
    tapped: Collection[str],
) -> None:
    """Sign what a command shows, whose call left the tree as it found it.

    Where a tap has seen its runs, the line can add only a check that the tap did not know.
    """
    context, contract, fingerprint = tree.context, tree.contract, tree.fingerprint()
    if contract is None:
        return
    line = read_line(command, call.folder, work_trees.home())
    span = Span(call.time, context.clock.now().timestamp())
    runs = [
        run
        for run in observe_runs(line, result, contract.checks, _whereabouts(tree, work_trees))
        if not (tapped and (run.is_partial or run.check.invocation in tapped))
    ]
    if runs and context.workspace.remove_stale_bytecode():
        return  # they may have run code that is no longer there
    with context.ledger.kept_open(), ExitStack() as unrecorded:
        for run in runs:
            if run.ending.exit_code != 0:
                unrecorded.enter_context(overtaking(context, run.check, fingerprint))
        for run in runs:
            ending, output = run.ending, run.output
            if _tells_less_than_the_record(context, run.check, fingerprint, ending, output):
                continue
            record_run(
                context,
                run.check,
                ending,
                output,
                before=fingerprint,
                after=fingerprint,
                grade=Grade.E2,
                span=span,
            )


def _whereabouts(tree: WatchedTree, work_trees: WorkTrees) -> Whereabouts:
    return Whereabouts(
        root=tree.root,
        home=work_trees.home(),
        read=cache(ProjectFiles(tree.context.files).text),
        names=cache(ProjectFiles(tree.context.files).names),
        real_path=work_trees.real_path,
        program_file=cache(work_trees.program_file),
    )


def programs_of_checks(contract: Contract) -> set[str]:
    """A command that has none of these among its words cannot be recorded as a run."""
    lines = [read_line(text, "/", "/") for c in contract.checks for text in (c.run, *c.also)]
    own = {bare_name(step.program) for line in lines for step in line.steps}
    return (own - {"cd", "export"}) | program_names()
