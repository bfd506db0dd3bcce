"""`rank`."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import click
from rich.text import Text

from upheld.cli.call import MAX_INPUT_BYTES, CliCall, name_of, read_bytes, with_call
from upheld.cli.output import plain, print_note, print_rows, say
from upheld.domain.ranking.dates import read_moment, read_span
from upheld.domain.ranking.outcome_files import look_alikes, read_outcomes
from upheld.domain.wording import counted, listed
from upheld.engine.rank import Filters, Ranked
from upheld.engine.track_record import KINDS, TRUTHFULNESS

_BAR_CELLS = 25


@click.command()
@click.option("--from", "file", metavar="FILE", help="Rank rows of agent, task and success.")
@click.option(
    "--kind",
    default=TRUTHFULNESS,
    type=click.Choice(KINDS, False),
    metavar="KIND",
    help="truthfulness (the default), success, claims, reviews, or a kind of claim.",
)
@click.option("--by", default="both", type=click.Choice(["agent", "model", "both"], False))
@click.option("--since", metavar="WHEN", help="A date, or a span such as 30d.")
@click.option("--until", metavar="WHEN", help="Only outcomes before this.")
@click.option("--half-life", metavar="SPAN", help="An outcome this old counts half.")
@click.option("--explain", metavar="AGENT", help="List the records behind its figure.")
@click.option("--pick", is_flag=True, help="Choose who gets the next task.")
@click.option("--seed", type=int, help="With --pick: the same seed gives the same choice.")
@with_call
def rank(
    call: CliCall,
    file: str | None,
    kind: str,
    by: str,
    since: str | None,
    until: str | None,
    half_life: str | None,
    explain: str | None,
    pick: bool,
    seed: int | None,
) -> int:
    """Rank agents by their verified outcomes, with 90% intervals.

    \b
    Examples:
      upheld rank --kind success --since 30d
      upheld rank --from results.csv --pick
    """
    if file and (explain or kind != TRUTHFULNESS or by != "both"):
        raise click.UsageError("--explain, --kind and --by are for the ledger, not for a file.")
    if seed is not None and not pick:
        raise click.UsageError("--seed goes with --pick.")
    now, rankings = datetime.now(UTC), call.engine.ranking
    filters = Filters(
        kind=kind,
        by=by,
        since=read_moment(since, now) if since else None,
        until=read_moment(until, now) if until else None,
        half_life=read_span(half_life) if half_life else None,
    )
    if (start := filters["since"]) and (end := filters["until"]) and start >= end:
        raise click.UsageError("--since must be earlier than --until.")
    if explain:
        found = rankings.explain(explain, **filters)
        rows = [
            (_mark(e.success), e.time, " ".join(p[:12] for p in e.pins), e.summary) for e in found
        ]
        return call.answer({"agent": explain, "outcomes": found}, lambda: print_rows(rows))
    outcomes, unscored, timed = None, dict[str, int](), bool(since or until or half_life)
    if file is not None:
        content = read_bytes(file, MAX_INPUT_BYTES)
        outcomes, unscored = read_outcomes(content, name_of(file), timed=timed)
    if unscored:
        print_note(_left_out(unscored), stderr=True)
    ranking = rankings.rank(outcomes, **filters)
    for names in look_alikes(each.agent for each in ranking) if file else ():
        note = f"{listed(names)} are ranked apart. If they are one agent, spell it one way."
        print_note(note, stderr=True)
    data = {"kind": None if file else kind, "ranking": ranking, "unscored": unscored}
    subject = ("success" if file else kind) + (" in that period" if since or until else "")
    if not pick:
        return call.answer(data, lambda: _render(ranking, subject))
    seed = secrets.randbelow(2**32) if seed is None else seed
    chosen = rankings.pick(seed, outcomes, **filters)
    if not call.json:
        say(plain(f"With --seed {seed}:", "dim"), stderr=True)
    words = chosen or "There is no outcome to choose by."
    return call.answer(
        data | {"pick": chosen, "seed": seed}, lambda: say(words), holds=bool(chosen)
    )


def _left_out(unscored: Mapping[str, int]) -> str:
    most_first = sorted(unscored, key=lambda agent: (-unscored[agent], agent))
    shares = listed([f"{unscored[agent]:,} of {agent}" for agent in most_first])
    return f"Left out {counted(sum(unscored.values()), 'row')} with no pass or failure: {shares}."


def _render(ranking: Sequence[Ranked], subject: str) -> None:
    if not ranking:
        say(f"There is no outcome for {subject}.")
        say("Outcomes come from turns that the hooks judged, rulings on reviews, or --from FILE.")
        return
    say(plain(f"By {subject}, with 90% intervals:", "dim"))
    print_rows(
        (
            each.agent,
            f"{each.mean:.0%}",
            _bar(each),
            f"{each.low:.0%} to {each.high:.0%}",
            f"n={each.n}",
            _against_next(each),
        )
        for each in ranking
    )


def _bar(ranked: Ranked) -> str:
    low, mean, high = (round(x * (_BAR_CELLS - 1)) for x in (ranked.low, ranked.mean, ranked.high))
    cells = ("●" if n == mean else "━" if low <= n <= high else "·" for n in range(_BAR_CELLS))
    return "".join(cells)


def _against_next(ranked: Ranked) -> str:
    if ranked.beats_next is None:
        return ""
    chance = f"beats the next: {min(ranked.beats_next, 0.99):.0%}"
    return f"{chance}, too close to call" if ranked.too_close else chance


def _mark(success: bool) -> Text:
    return plain("upheld", "green") if success else plain("refuted", "red")
