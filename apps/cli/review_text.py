"""A review's result, as a code review reads. The protocol's terms are left to `maip` and JSON."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from upheld.cli.output import badge, plain, print_note, print_rows, say
from upheld.domain.maip.states import CaseState
from upheld.domain.review.attached_tests import OUTCOMES, TestOutcome
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import counted, listed
from upheld.engine.review.result import Review

_ANSWERS = {"ACCEPT": "gave way", "PARTIAL": "gave way in part", "REJECT": "stood firm"}

Row = tuple[Text | str, ...]


def render_review(result: Review, saved_tests: Sequence[str]) -> None:
    say(badge(result.verdict), f"  {result.reason}")
    spent = f"{counted(result.rounds, 'round')}, {counted(result.calls, 'call')}"
    say(plain(f"{result.case}: {counted(len(result.votes), 'reviewer')}, {spent}.", "dim"))
    sections = {
        "Shown by running": [*_tests(result, saved_tests), *_own_results(result)],
        "What the reviewers found": [*_comments(result)],
        "Verdicts": [*_votes(result)],
        "The debate": [*_debate(result)],
    }
    for title, rows in sections.items():
        if rows:
            say(plain(f"\n{title}", "bold"))
            print_rows(rows, indent=2)
    say("")
    for note in result.notes:
        print_note(note)
    if result.state is CaseState.S5_CONVERGED:
        say(f'To rule: upheld maip adjudicate {result.case} {result.verdict} "Your decision."')
    elif result.finished:
        say(f"To record what was true: upheld maip outcome {result.case} PASS, or FAIL")


def _tests(result: Review, saved: Sequence[str]) -> Iterator[Row]:
    for test, path in zip(result.tests, saved, strict=True):
        lines = [f"This test, by {test.agent}, {OUTCOMES[test.outcome]}", test.detail]
        if test.outcome is TestOutcome.NOT_RUN and not test.detail:
            lines.append("Read it, then run it yourself or review again with --run-tests.")
        yield test.path, "\n".join([*filter(None, lines), f"It is saved as {path}"])


def _own_results(result: Review) -> Iterator[Row]:
    yield from ((finding.place, finding.reason) for finding in result.findings)
    yield from (("", text) for text in result.shown)


def _comments(result: Review) -> Iterator[Row]:
    """What several say of one place stands together, under its name."""
    last = None
    for comment in result.comments:
        place = f"{comment.file}:{comment.line}" if comment.line else comment.file
        said = plain(comment.text) + plain(f" ({listed(comment.by)})", "dim")
        yield "" if place == last else place, said
        last = place


def _votes(result: Review) -> Iterator[Row]:
    """Those who dissent come first. Those who say the same share a row."""
    agents: dict[tuple[Verdict, str], list[str]] = {}
    for vote in sorted(result.votes, key=lambda each: not each.dissents):
        rationale = f"Dissents: {vote.rationale}" if vote.dissents else vote.rationale
        said = "\n".join([rationale, *vote.reservations])
        agents.setdefault((vote.verdict, said), []).append(vote.agent)
    for (verdict, said), names in agents.items():
        yield badge(verdict), ", ".join(names), said


def _debate(result: Review) -> Iterator[Row]:
    for each in result.challenges:
        answer = _ANSWERS.get(each.response or "", "has not answered")
        yield (f"{each.agent} challenged {each.target}, who {answer}: {each.grounds}",)
