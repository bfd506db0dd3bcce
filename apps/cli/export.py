"""`export`."""

import json

import click

from upheld.cli.call import CliCall, with_call, write_file
from upheld.cli.output import badge, say
from upheld.domain.wording import counted


@click.command()
@click.argument("pins", nargs=-1, metavar="[PIN]...")
@click.option("-o", "--output", metavar="FILE", help="Write them here, not to standard output.")
@with_call
def export(call: CliCall, pins: tuple[str, ...], output: str | None) -> int:
    """Sign runs as in-toto attestations, one DSSE envelope a line.

    With no PIN, it takes the run that decides each check on this tree, and exits 1 if a required
    check has none. It runs nothing.

    \b
    Example:
      upheld export -o ../checks.intoto.jsonl
    """
    result = call.engine.export(*pins)
    lines = "".join(f"{json.dumps(envelope)}\n" for envelope in result.envelopes)
    file = None if output == "-" else output
    if file is not None:
        write_file(file, lines)

    def render() -> None:
        if file is None:
            click.echo(lines, nl=False)
        else:
            say(f"Wrote {counted(len(result.envelopes), 'envelope')} to {file}.")
        for check in result.missing:
            why = f"{check.reason} {check.advice}"
            say(badge(check.verdict), f"  {check.name} is not exported. {why}", stderr=True)

    missing = [{"name": check.name, "reason": check.reason} for check in result.missing]
    data = {"envelopes": result.envelopes, "missing": missing, "file": file}
    return call.answer(data, render, holds=not missing)
