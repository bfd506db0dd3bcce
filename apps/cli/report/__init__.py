"""`report`."""

from collections.abc import Callable
from pathlib import PurePath

import click

from upheld.cli.call import CliCall, read_text, with_call, write_file
from upheld.cli.checks import base_option
from upheld.cli.gate import MAX_MESSAGE_BYTES
from upheld.cli.output import badge, print_json, say
from upheld.cli.report.annotations import as_sarif, as_workflow_commands
from upheld.cli.report.formats import as_markdown, as_page
from upheld.engine.report.overview import DEFAULT_LIMIT, Overview

Render = Callable[[Overview], str]

_FORMATS: dict[str, Render] = {
    ".html": as_page,
    ".htm": as_page,
    ".md": as_markdown,
    ".markdown": as_markdown,
    ".sarif": as_sarif,
}
_IN_THE_TREE = (
    "{} is in the work tree, so it can make evidence stale. Move it, or ignore it in git."
)


@click.command()
@click.option("--html", metavar="FILE", help="Write one self-contained page.")
@click.option("--markdown", metavar="FILE", help="Write Markdown, as for a pull request.")
@click.option("--sarif", metavar="FILE", help="Write the findings as SARIF, for code scanning.")
@click.option("--annotations", is_flag=True, help="Print the findings as GitHub's annotations.")
@click.option("-o", "--output", metavar="FILE", help="Write a .html, .md or .sarif file.")
@base_option
@click.option("--claim", metavar="TEXT", help="Also judge this message; `-` reads standard input.")
@click.option(
    "-n",
    "--limit",
    metavar="N",
    default=DEFAULT_LIMIT,
    show_default=True,
    help="Show the newest N of each kind of record.",
)
@with_call
def report(
    call: CliCall,
    html: str | None,
    markdown: str | None,
    sarif: str | None,
    annotations: bool,
    output: str | None,
    base: str | None,
    claim: str | None,
    limit: int,
) -> int:
    """Show the verdict and the record behind it, as Markdown or as a page. Runs no check.

    With no file it prints Markdown. It exits 0 whatever the verdict: `verify` is the gate.

    \b
    Examples:
      upheld report -o ../report.html
      upheld report --base origin/main >> "$GITHUB_STEP_SUMMARY"
    """
    wanted = _wanted(
        (html, as_page),
        (markdown, as_markdown),
        (sarif, as_sarif),
        ("-" if annotations else None, as_workflow_commands),
        (output, _format_of(output or "-")),
    )
    if call.json and "-" in wanted:
        raise click.UsageError("With --json, standard output is taken. Name a file.")
    if claim == "-":
        claim = read_text("-", MAX_MESSAGE_BYTES)
    overview = call.engine.report(base=base, claim=claim, limit=limit)
    if not wanted and not call.json:
        wanted = {"-": as_markdown}
    for path, render in wanted.items():
        if path == "-":
            click.echo(render(overview).encode(), nl=False)
            continue
        tree = call.tree()
        write_file(path, render(overview))
        if not call.json:
            say(badge(overview.verdict), f"  Wrote {path}.", stderr="-" in wanted)
        if call.tree() != tree:
            say(_IN_THE_TREE.format(path), stderr=True)
    if call.json:
        print_json(overview)
    return 0


def _wanted(*asked: tuple[str | None, Render]) -> dict[str, Render]:
    """What to write, by file."""
    named = [path for path, _ in asked if path is not None]
    if "" in named or len(set(named)) < len(named):
        raise click.UsageError("Give each format a file of its own.")
    return {path: render for path, render in asked if path}


def _format_of(path: str) -> Render:
    render = as_markdown if path == "-" else _FORMATS.get(PurePath(path).suffix.lower())
    if render is None:
        raise click.UsageError(
            f"End {path!r} with .html, .md or .sarif, or use --html or --markdown."
        )
    return render
