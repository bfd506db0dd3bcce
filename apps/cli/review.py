"""`review`."""

import os
import sys
from collections.abc import Sequence
from functools import partial

import click
from rich.status import Status

from upheld.adapters.own_files import make_private
from upheld.adapters.work_trees import store_of
from upheld.cli.call import CliCall, read_text, with_call, write_file
from upheld.cli.output import console, plain, print_note, say
from upheld.cli.progress import LiveWatcher
from upheld.cli.review_panel import installed_agents, panel_of, require_consent
from upheld.cli.review_text import render_review
from upheld.domain.errors import InputError
from upheld.domain.maip.transcript import document_text
from upheld.domain.maip.vocabulary import DEFAULT_ROUND_LIMIT
from upheld.domain.review.attached_tests import ReviewersTest
from upheld.domain.review.dossier import MAX_PACKET_BYTES
from upheld.domain.review.recipes import DEFAULT_QUESTION, MAX_SEATS
from upheld.domain.wording import counted, listed
from upheld.engine.branch.start import BRANCH_START
from upheld.engine.contracts import contract_if_any
from upheld.engine.review.plan import Plan

_DONE = {
    "position": "gave its verdict",
    "challenge": "has read the others",
    "rebuttal": "answered a challenge",
}


@click.command()
@click.argument("question", default=DEFAULT_QUESTION)
@click.option("--with", "agents", metavar="AGENTS", help="Ask these agents, such as claude,codex.")
@click.option("--run-tests", is_flag=True, help="Run the tests that reviewers attach, confined.")
@click.option(
    "--base",
    metavar="[REF]",
    is_flag=False,
    flag_value=BRANCH_START,
    help="Review what differs from this commit. Alone: the whole branch.",
)
@click.option("--attach", multiple=True, metavar="FILE", help="Add a text to the packet.")
@click.option("--transcript", metavar="FILE", help="Write the signed transcript here.")
@click.option("--adjudicator", metavar="NAME", help="Who will rule. By default, the git user.")
@click.option("--rounds", default=DEFAULT_ROUND_LIMIT, type=click.IntRange(1, DEFAULT_ROUND_LIMIT))
@click.option("--jobs", default=8, type=click.IntRange(min=1), help="Calls at once: 8.")
@click.option("--max-calls", type=click.IntRange(min=0), help="Stop after this many calls in all.")
@click.option("--dry-run", is_flag=True, help="Show the packet and the most calls; run nothing.")
@with_call
def review(
    call: CliCall,
    question: str,
    agents: str | None,
    run_tests: bool,
    base: str | None,
    attach: tuple[str, ...],
    transcript: str | None,
    adjudicator: str | None,
    rounds: int,
    jobs: int,
    max_calls: int | None,
    dry_run: bool,
) -> int:
    """Have several agents review the change. Run it again to resume.

    With nothing uncommitted, it reviews the branch. The reviewers are those of --with or of
    upheld.toml, or else are proposed. It exits with 0 only if they agree on PASS or CONDITIONAL.

    \b
    Examples:
      upheld review --with claude,codex --base origin/main
      upheld review "Can this lose an order?" --with claude:opus,codex --run-tests
    """
    if "UPHELD_PHASE" in os.environ:
        raise InputError("A reviewer cannot start a review of its own. Answer the prompt.")
    if transcript:
        _require_writable(transcript)
    question = read_text("-", MAX_PACKET_BYTES) if question == "-" else question
    texts = {os.path.relpath(path): _attachment(path) for path in attach}
    call.disregard_own_logs()
    plan_for = partial(
        call.engine.plan_review, question, base=base, attachments=texts, rounds=rounds
    )
    proposed = installed_agents() if agents is None and not _has_reviewers(call) else None
    agents = proposed or agents
    panel = None if agents is None else panel_of(agents)
    if dry_run:
        return _answer_plan(call, plan_for(panel=panel), max_calls)
    if proposed:
        most_calls = _most_calls(plan_for(panel=panel), max_calls)
        require_consent(proposed, most_calls, may_ask=not call.json)
    with _Progress(sys.stderr) as watcher:
        result = call.engine.review(
            question,
            base=base,
            attachments=texts,
            panel=panel,
            run_tests=run_tests,
            adjudicator=adjudicator,
            rounds=rounds,
            jobs=jobs,
            max_calls=max_calls,
            watcher=watcher,
        )
    # Written into the tree, half a transcript would change the packet, and so forbid resuming.
    if transcript and result.finished:
        write_file(transcript, document_text(call.engine.maip.export(result.case)))
    saved = [
        _save(test, result.case, number, call.root) for number, test in enumerate(result.tests, 1)
    ]
    return call.answer(result, lambda: render_review(result, saved), holds=result.holds)


def _has_reviewers(call: CliCall) -> bool:
    return bool(contract_if_any(call.context).reviewers)


def _most_calls(plan: Plan, max_calls: int | None) -> int:
    return plan.most_calls if max_calls is None else min(max_calls, plan.most_calls)


def _save(test: ReviewersTest, case: str, number: int, root: str | None) -> str:
    """Beside the ledger, where it changes no tree and no runner finds it."""
    folder = os.path.join(store_of(root or "."), "reviews", case, str(number))
    make_private(folder)
    write_file(path := os.path.join(folder, os.path.basename(test.path)), test.content)
    return os.path.relpath(path)


class _Progress(LiveWatcher):
    """A line for each answer and, on a terminal, who is still thinking."""

    _status: Status | None = None
    _thinking: tuple[str, ...] = ()
    _title = ""
    _calls = 0

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        if self._status:
            self._status.stop()

    def reviewing(self, seats: Sequence[str], most_calls: int, notes: Sequence[str]) -> None:
        cost = f"at most {counted(most_calls, 'call')}; --max-calls sets a lower cap"
        say(plain(f"Asking {listed(seats, MAX_SEATS)}: {cost}.", "bold"), stderr=True)
        for note in notes:
            print_note(note, stderr=True)

    def asked(self, agent: str, phase: str, round: int) -> None:
        self._calls += 1
        self._title = f"call {self._calls}, round {round}" if round else f"call {self._calls}"
        self._show((*self._thinking, agent))

    def answered(self, agent: str, phase: str, trouble: str | None) -> None:
        say(
            plain(
                f"{agent}: {trouble or _DONE.get(phase, 'answered')}",
                "yellow" if trouble else "dim",
            ),
            stderr=True,
        )
        self._show(tuple(name for name in self._thinking if name != agent))

    def _show(self, thinking: tuple[str, ...]) -> None:
        self._thinking = thinking
        if self._status is None and console(stderr=True).is_interactive:
            self._status = console(stderr=True).status("")
            self._status.start()
        if self._status:
            self._status.update(plain(f"{self._title}: {', '.join(dict.fromkeys(thinking))}"))


def _require_writable(path: str) -> None:
    """Refuse a transcript that could not be written, before any call is paid for."""
    folder = os.path.dirname(os.path.abspath(path))
    if not os.path.isdir(folder):
        raise InputError(f"The folder for {path} does not exist.")
    if (os.path.exists(path) and not os.path.isfile(path)) or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {path}. Name a regular file in a folder that is writable.")


def _attachment(path: str) -> str:
    if path != "-" and (size := os.path.getsize(path)) > MAX_PACKET_BYTES:
        raise InputError(
            f"{path} has {size:,} bytes, and a packet's limit is {MAX_PACKET_BYTES:,}."
        )
    return read_text(path, MAX_PACKET_BYTES)


def _answer_plan(call: CliCall, plan: Plan, max_calls: int | None) -> int:
    most = _most_calls(plan, max_calls)
    size = len(plan.packet.encode())
    data = {
        "packet": plan.packet,
        "bytes": size,
        "ledger_sha256": plan.ledger_sha256,
        "max_calls": most,
    }

    def render() -> None:
        say(plan.packet)
        say(plain(f"{size:,} bytes, SHA-256 {plan.ledger_sha256}.", "bold"))
        say(plain(f"At most {counted(most, 'call')} to {len(plan.panel)} reviewers.", "bold"))
        for note in plan.cautions:
            print_note(note)
        say(plain("A review first runs any check that lacks fresh evidence, and adds that.", "dim"))

    return call.answer(data, render)
