"""`prove`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click
from rich.text import Text

from upheld.cli.call import CliCall, with_call
from upheld.cli.output import badge, plain, print_error, print_note, print_rows, say
from upheld.cli.progress import LiveWatcher
from upheld.domain.change.proof.model import Proof
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import counted, span_seconds


@click.command()
@click.option("--base", metavar="REF", help="Prove the change since this commit. Default: HEAD.")
@click.option("--hunks", is_flag=True, help="Also undo each hunk, to see whether a test notices.")
@click.option(
    "--clean", is_flag=True, help="Also run the tests without the files that git ignores."
)
@click.option("--jobs", type=int, default=1, metavar="N", help="Try so many hunks side by side.")
@click.option(
    "--budget", metavar="TIME", help="Time for the runs in the copy. Default: 5m for the hunks."
)
@click.option("--rerun", is_flag=True, help="Run everything again, on record or not.")
@with_call
def prove(
    call: CliCall,
    base: str | None,
    hunks: bool,
    clean: bool,
    jobs: int,
    budget: str | None,
    rerun: bool,
) -> int:
    """Show by experiment that the tests need the change, and whether a failure is old.

    The experiments run in a private copy of the project. They are confined there, and reach
    only what the contract's `reach` allows.

    \b
    Examples:
      upheld prove
      upheld prove --base origin/main --hunks --clean
    """
    seconds = None if budget is None else span_seconds(budget)
    if budget is not None and seconds is None:
        raise click.UsageError(f"--budget is {budget!r}. Give a time such as 90 or 5m.")
    with _ending_told(), LiveWatcher(sys.stderr) as watcher:
        proof = call.engine.prove(
            base=base,
            hunks=hunks,
            clean=clean,
            jobs=jobs,
            budget=seconds,
            rerun=rerun,
            watcher=watcher,
        )
    return call.answer(proof, lambda: _render(proof), holds=proof.verdict.holds)


def _rows(proof: Proof) -> Iterator[tuple[Text | str, ...]]:
    """The worst news first."""
    yield from ((badge(finding.verdict), str(finding)) for finding in proof.findings)
    yield from ((badge(Verdict.UNKNOWN), f"{d.reason}\n{d.advice}".strip()) for d in proof.doubts)
    yield from ((badge(Verdict.PASS), shown.text) for shown in proof.shown)


@contextmanager
def _ending_told() -> Iterator[None]:
    """SIGTERM and SIGHUP arrive as an exit. After the second, the terminal may be gone."""
    try:
        yield
    except SystemExit:
        with suppress(OSError):
            print_error("Ended by a signal. Run `upheld prove` again, which goes on from there.")
        raise


def _render(proof: Proof) -> None:
    say(badge(proof.verdict), plain(f"  by {counted(len(proof.runs), 'run')} in a copy", "dim"))
    print_rows(_rows(proof), indent=2)
    for note in proof.notes:
        print_note(note)
