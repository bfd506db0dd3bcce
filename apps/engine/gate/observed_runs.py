"""Evidence from the agent's own commands, so that a suite need not run twice."""

from contextlib import ExitStack, suppress
from functools import partial

from upheld.domain.contracts.model import Contract
from upheld.domain.errors import InputError
from upheld.domain.observed_runs import ObservedRun, observe_runs
from upheld.domain.shell.line import read_line
from upheld.domain.shell.result import CommandResult
from upheld.domain.shell.wrappers import bare_name
from upheld.domain.tools import program_names
from upheld.domain.verdicts import Grade, Verdict
from upheld.engine.check_status import CheckStatus
from upheld.engine.context import Context
from upheld.engine.gate.trees import WatchedTree
from upheld.engine.recording import overtaking, record_run

_MAX_SCRIPT_BYTES = 1 << 20


def record_observed_runs(
    tree: WatchedTree, command: str, folder: str, home: str, result: CommandResult
) -> None:
    """Sign what a command shows, which began in `folder` and left the tree as it found it."""
    context, contract, fingerprint = tree.context, tree.contract, tree.fingerprint()
    if contract is None:
        return
    line = read_line(command, folder, home)
    seen = observe_runs(line, result, contract.checks, tree.root, partial(_text_of, context))
    runs = [run for run in seen if not _hides_a_known_failure(context, run, fingerprint)]
    with context.ledger.kept_open(), ExitStack() as unrecorded:
        for run in runs:
            if run.ending.exit_code != 0:
                unrecorded.enter_context(overtaking(context, run.check, fingerprint))
        for run in runs:
            ending, output = run.ending, run.output
            record_run(
                context,
                run.check,
                ending,
                output,
                before=fingerprint,
                after=fingerprint,
                grade=Grade.E2,
            )


def _text_of(context: Context, path: str) -> str:
    with suppress(InputError):
        return (context.files.read(path, _MAX_SCRIPT_BYTES) or b"").decode(errors="replace")
    return ""


def _hides_a_known_failure(context: Context, run: ObservedRun, tree: str) -> bool:
    """A check can fail with every test passing, as on a coverage limit. A summary won't tell."""
    if run.ending.exit_code is not None:
        return False
    verdict = CheckStatus(context).judge(run.check, tree)
    counts = verdict.evidence.counts if verdict.evidence else None
    return verdict.verdict is Verdict.FAIL and counts is not None and not counts.failed


def programs_of_checks(contract: Contract) -> set[str]:
    """A command that has none of these among its words cannot be recorded as a run."""
    lines = [read_line(check.run, "/", "/") for check in contract.checks]
    own = {bare_name(step.program) for line in lines for step in line.steps}
    return (own - {"cd", "export"}) | program_names()
