"""`run` and `verify`."""

import signal
import sys
from typing import Any

import click

from upheld.cli.call import CliCall, read_text, with_call
from upheld.cli.gate import MAX_MESSAGE_BYTES
from upheld.cli.output import badge, plain, print_json, say
from upheld.cli.progress import LiveWatcher
from upheld.cli.views.text import print_assessment
from upheld.domain.evidence.commands import Ending
from upheld.domain.evidence.history import Run
from upheld.domain.verdicts import worst
from upheld.domain.wording import counted
from upheld.engine.branch.start import BRANCH_START
from upheld.engine.verify import Report

base_option = click.option(
    "--base",
    metavar="[REF]",
    is_flag=False,
    flag_value=BRANCH_START,
    help="Judge the branch since this commit, by its contract. Alone: since the branch began.",
)


class _TakesCommand(click.Command):
    """Takes a command after `--`. Click itself forgets where that stood."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if "--" in args:
            ctx.meta["argv"] = args[args.index("--") + 1 :]
            args = args[: args.index("--")]
        return super().parse_args(ctx, args)


@click.command(cls=_TakesCommand)
@click.argument("checks", nargs=-1, metavar="[CHECK... | -- COMMAND...]")
@with_call
def run(call: CliCall, checks: tuple[str, ...]) -> int:
    """Run checks, or any command, and record the evidence.

    With no argument it runs every required check. It exits as the first command that failed did.

    \b
    Examples:
      upheld run tests lint
      upheld run -- pytest -q tests/test_cart.py
    """
    argv = click.get_current_context().meta.get("argv")
    if checks and argv is not None:
        raise click.UsageError("Give checks' names, or a command after `--`, but not both.")
    with LiveWatcher(sys.stderr if call.json else sys.stdout, is_asked_for=True) as watcher:
        if argv is None:
            runs = call.engine.run(*checks, watcher=watcher)
        else:
            runs = (call.engine.run_command(argv, cwd=call.folder, watcher=watcher),)
    if call.json:
        verdict = worst(run.outcome.verdict for run in runs)
        print_json({"verdict": verdict, "runs": [_run_data(run) for run in runs]})
    return next(filter(None, (_exit_status(run.evidence.ending) for run in runs)), 0)


@click.command()
@click.option("--no-run", is_flag=True, help="Judge by the record alone.")
@click.option("--rerun", is_flag=True, help="Run every required check, fresh evidence or not.")
@base_option
@click.option("--claim", metavar="TEXT", help="Also judge this message; `-` reads standard input.")
@click.option(
    "--agent", metavar="NAME", help="Put the judgement of --claim on this agent's record."
)
@click.option(
    "--prove/--no-prove", default=None, help="Run the experiments, or not. Default: with --base."
)
@with_call
def verify(
    call: CliCall,
    no_run: bool,
    rerun: bool,
    base: str | None,
    claim: str | None,
    agent: str | None,
    prove: bool | None,
) -> int:
    """Judge the contract, running only the checks that lack fresh evidence.

    With --base it says whether the branch can be merged, and what to read first.

    \b
    Examples:
      upheld verify
      upheld verify --base
      upheld verify --base origin/main --json
      upheld verify --claim "All 12 tests pass, and it is pushed."
    """
    if claim == "-":
        claim = read_text("-", MAX_MESSAGE_BYTES)
    with LiveWatcher(sys.stderr) as watcher:
        report = call.engine.verify(
            run=not no_run,
            rerun=rerun,
            base=base,
            claim=claim,
            agent=agent,
            prove=prove,
            watcher=watcher,
        )
    return call.answer(report, lambda: _render(report), holds=report.verdict.holds)


def _run_data(run: Run) -> dict[str, Any]:
    outcome = run.outcome
    return {
        "name": run.evidence.check,
        "verdict": outcome.verdict,
        "reason": outcome.reason,
        "advice": outcome.advice,
        "pin": run.pin.id,
        "evidence": run.evidence,
    }


def _exit_status(ending: Ending) -> int:
    """What a shell, or timeout(1), would report."""
    if ending.timed_out:
        return 124
    if ending.signal:
        return 128 + getattr(signal, ending.signal, 0)
    return 127 if ending.exit_code is None else ending.exit_code


def _render(report: Report) -> None:
    tree = f"on tree {report.tree[:12]}"
    if report.base is None:
        say(badge(report.verdict), plain(f"  {tree}", "dim"))
        print_assessment(report)
        return
    say(badge(report.verdict), f"  {report.sentence}")
    print_assessment(report)
    say(
        plain(f"{counted(len(report.changed), 'file')} changed since {report.base}, {tree}.", "dim")
    )
    if report.next_step:
        say(plain("Next: ", "bold"), report.next_step)
