"""`review`."""

import os
import sys
from collections.abc import Iterator

import click
from rich.status import Status
from rich.text import Text

from upheld.cli.call import CliCall, read_text, with_call, write_file
from upheld.cli.output import badge, console, plain, print_note, print_rows, say
from upheld.cli.progress import LiveWatcher
from upheld.domain.errors import InputError
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.transcript import document_text
from upheld.domain.maip.vocabulary import DEFAULT_ROUND_LIMIT
from upheld.domain.review.dossier import MAX_PACKET_BYTES
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import counted
from upheld.engine.review.plan import Plan
from upheld.engine.review.result import Review, Vote

_ANSWERS = {"ACCEPT": "gave way", "PARTIAL": "gave way in part", "REJECT": "stood firm"}


@click.command()
@click.argument("question")
@click.option("--base", metavar="REF", help="Review what differs from this commit, not from HEAD.")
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
    base: str | None,
    attach: tuple[str, ...],
    transcript: str | None,
    adjudicator: str | None,
    rounds: int,
    jobs: int,
    max_calls: int | None,
    dry_run: bool,
) -> int:
    """Have the contract's panel review the change. Run it again to resume.

    Exits with 0 only if the panel converged on PASS or CONDITIONAL.

    \b
    Example:
      upheld review "Is this change safe to merge?" --base origin/main
    """
    if "UPHELD_PHASE" in os.environ:
        raise InputError("A reviewer cannot start a review of its own. Answer the prompt.")
    if transcript:
        _require_writable(transcript)
    question = read_text("-", MAX_PACKET_BYTES) if question == "-" else question
    texts = {os.path.relpath(path): _attachment(path) for path in attach}
    if dry_run:
        plan = call.engine.plan_review(question, base=base, attachments=texts, rounds=rounds)
        return _answer_plan(call, plan, max_calls)
    with _Progress(sys.stderr, with_outcomes=False) as watcher:
        result = call.engine.review(
            question,
            base=base,
            attachments=texts,
            adjudicator=adjudicator,
            rounds=rounds,
            jobs=jobs,
            max_calls=max_calls,
            watcher=watcher,
        )
    # Written into the tree, half a transcript would change the packet, and so forbid resuming.
    if transcript and result.finished:
        write_file(transcript, document_text(call.engine.maip.export(result.case)))
    return call.answer(result, lambda: _render(result), holds=result.holds)


class _Progress(LiveWatcher):
    """A line for each answer and, on a terminal, who is still thinking."""

    _status: Status | None = None
    _thinking: tuple[str, ...] = ()
    _title = ""

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        if self._status:
            self._status.stop()

    def asked(self, agent: str, phase: str, round: int) -> None:
        self._title = f"round {round}, {phase}" if round else phase
        self._show((*self._thinking, agent))

    def answered(self, agent: str, phase: str, trouble: str | None) -> None:
        say(
            plain(f"{agent}: {phase}: {trouble or 'answered'}", "yellow" if trouble else "dim"),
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
    most = plan.most_calls if max_calls is None else min(max_calls, plan.most_calls)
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
        say(plain("A review first runs any check that lacks fresh evidence, and adds that.", "dim"))

    return call.answer(data, render)


def _render(result: Review) -> None:
    say(badge(result.verdict), f"  {result.reason}")
    agreement = "" if result.agreement is None else f", agreement {result.agreement:.0%}"
    spent = f"{counted(result.rounds, 'round')}, {counted(result.calls, 'call')}{agreement}"
    say(plain(f"{result.case} is at {result.state}: {spent}.", "dim"))
    print_rows((_row(vote, result.verdict) for vote in result.votes), indent=2)
    for each in result.challenges:
        answer = _ANSWERS.get(each["response"], "has not answered")
        say(f"{each['agent']} challenged {each['target']}, who {answer}: {each['grounds']}")
    for note in result.notes:
        print_note(note)
    for line in _next_steps(result):
        say(line)


def _row(vote: Vote, verdict: Verdict) -> tuple[Text | str, ...]:
    dissents = vote.verdict != verdict and Verdict.UNKNOWN not in (vote.verdict, verdict)
    rationale = f"Dissents: {vote.rationale}" if dissents else vote.rationale
    return (
        badge(vote.verdict),
        vote.agent,
        f"{vote.grade}, weight {vote.weight:g}",
        "\n".join([rationale, *vote.reservations]),
    )


def _next_steps(result: Review) -> Iterator[str]:
    if result.state is CaseState.S5_CONVERGED:
        yield f'To rule: upheld maip adjudicate {result.case} {result.verdict} "Your decision."'
    elif result.verdict is Verdict.FAIL:
        yield f"To record whether they were right: upheld maip outcome {result.case} FAIL"
