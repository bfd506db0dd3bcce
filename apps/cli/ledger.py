"""Reading the ledger and sharing it: `log`, `show`, `audit`, `export` and `sync`."""

import json
import sys
from base64 import b64encode
from typing import Any

import click

from upheld.cli.call import CliCall, old_records_option, with_call, write_file
from upheld.cli.output import as_json, badge, plain, print_rows, say
from upheld.domain.ledger.audit import Audit
from upheld.domain.wording import counted
from upheld.engine.log import LogEntry
from upheld.engine.log import log as list_pins
from upheld.engine.sync import Sync


@click.command()
@click.option("-n", "--limit", type=click.IntRange(0, 10**9), default=20, help="0 for all.")
@click.option("--kind", help="Only records of this kind, such as evidence.")
@click.option(
    "--session", metavar="ID", help="Only this session's: the start of its id, or `last`."
)
@click.option("--all", "whole", is_flag=True, help="Also list the hooks' own bookkeeping.")
@with_call
def log(call: CliCall, limit: int, kind: str | None, session: str | None, whole: bool) -> int:
    """List the newest records. With --json, nothing is left out.

    \b
    Example:
      upheld log --kind evidence -n 5
    """
    bookkeeping = whole or call.json or kind is not None
    entries = list_pins(call.context, limit or None, kind, session, bookkeeping=bookkeeping)

    def render() -> None:
        if not entries:
            say("The ledger has no such record." if kind or session else "The ledger is empty.")
        print_rows((plain(e.pin.id[:12], "yellow"), e.pin.time, _by(e), e.summary) for e in entries)

    return call.answer({"pins": entries}, render)


@click.command()
@click.argument("pin", metavar="ID")
@click.option(
    "--before", metavar="FILE", help="Print this file, from the root, as that run found it."
)
@with_call
def show(call: CliCall, pin: str, before: str | None) -> int:
    """Show one record, by the start of its id. Exits 1 if it was altered.

    \b
    Examples:
      upheld show 3f9a1c
      upheld show 3f9a1c --before README.md > ../README.old
    """
    entry = call.engine.show(pin)
    if before is not None:
        content = call.engine.content_before(pin, before)
        data = {"path": before, "base64": b64encode(content).decode()}
        return call.answer(data, lambda: _print_file(content))
    return call.answer(
        as_json(entry) | {"log": entry.log}, lambda: _render_pin(entry), holds=entry.intact
    )


@click.command()
@click.argument("name", metavar="ID")
@with_call
def recover(call: CliCall, name: str) -> int:
    """Bring back uncommitted work that an agent discarded. The receipt gives the ID.

    Nothing is overwritten: where a file is in the way, the work is put beside it, as
    FILE.recovered. Exits 1 if some is no longer kept.

    \b
    Example:
      upheld recover 5c1e07b2
    """
    recovery = call.engine.recover(name)
    places = [(each.file, each.recovered_as) for each in recovery.files]

    def render() -> None:
        for path, place in places:
            where = "is back" if place == path else f"is in {place}"
            say(f"{path} {where if place else 'is not kept'}.")

    data = {"files": [{"file": path, "recovered_as": place} for path, place in places]}
    return call.answer(data, render, holds=bool(recovery))


@click.command()
@with_call
def audit(call: CliCall) -> int:
    """Check every signature and link, and name each altered, missing or reordered record.

    \b
    Example:
      upheld audit
    """
    result = call.engine.audit()
    return call.answer(result, lambda: _render_audit(result), holds=result.ok)


def _print_file(content: bytes) -> None:
    """A terminal gets it as text. Anything else gets its very bytes."""
    if sys.stdout.isatty():
        say(content.decode(errors="replace").removesuffix("\n"))
    else:
        click.echo(content, nl=False)


def _by(entry: LogEntry) -> str:
    return entry.signer if entry.trusted else f"{entry.signer} (not trusted)"


def _render_pin(entry: LogEntry) -> None:
    pin = entry.pin
    say(plain(pin.id, "yellow"))
    say(entry.summary)
    fields = dict(pin.payload) if isinstance(pin.payload, dict) else {"payload": pin.payload}
    old_tail = fields.pop("tail", None)
    heading = {"path": pin.path, "signer": _by(entry), "time": pin.time, "order": pin.order}
    rows = [*heading.items(), *fields.items()]
    print_rows(((plain(name, "dim"), _value(value)) for name, value in rows), indent=2)
    if old_tail:
        say("\n", str(old_tail))
    elif entry.log:
        say("\n", plain("Its output, which stays on this machine:", "dim"), "\n", entry.log)


def _value(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=repr)


def _render_audit(result: Audit) -> None:
    pins = counted(result.pins, "record")
    if result.ok:
        say(plain("ok", "bold green"), f"  {pins}: every signature and link holds.")
    else:
        say(plain(counted(len(result.problems), "problem"), "bold red"), f" in {pins}:")
        print_rows(((problem.kind, problem.message) for problem in result.problems), indent=2)
    if result.partial:
        say(f"Only imported parts of {counted(len(result.partial), 'other writer')} are here.")


@click.command()
@click.argument("pins", nargs=-1, metavar="[ID]...")
@click.option("-o", "--output", metavar="FILE", help="Write them here, not to standard output.")
@with_call
def export(call: CliCall, pins: tuple[str, ...], output: str | None) -> int:
    """Sign runs as in-toto attestations, one DSSE envelope a line.

    With no ID, it takes the run that decides each check on this tree, and exits 1 if a required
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


@click.command()
@click.argument("remote", required=False)
@click.option("--dry-run", is_flag=True, help="List what would leave. Send and store nothing.")
@old_records_option
@with_call
def sync(call: CliCall, remote: str | None, dry_run: bool, with_old_records: bool) -> int:
    """Exchange records with a git remote: by default `origin`, or the only one.

    Keys, output, private notes, baits and blind positions never leave.

    \b
    Example:
      upheld sync --dry-run && upheld sync
    """
    result = call.engine.sync(remote, dry_run=dry_run, with_old_records=with_old_records)

    def show() -> None:
        _render_sync(result)
        for offer in call.engine.handoff.waiting():
            say(str(offer))

    return call.answer(result, show, holds=result.ok)


def _render_sync(result: Sync) -> None:
    sent, received = counted(len(result.sent), "record"), counted(result.received, "record")
    if result.dry_run:
        say(f"Would send {sent} to {result.remote}, and receive {received}.")
        for pin in result.sent:
            say(f"  {pin.id[:12]}  {pin.path}")
        if result.sent:
            say("`upheld show ID` prints all that a record holds.")
    else:
        say(f"Sent {sent} to {result.remote}, and received {received}.")
    if result.withheld:
        say(
            f"Kept back {counted(result.withheld, 'record')} of an earlier release, which wrote "
            "output and private notes into them. To send them, add --with-old-records."
        )
    if result.untrusted:
        say("Evidence from these keys does not count here. If you know whose a key is, trust it:")
    for stranger in result.untrusted:
        say(f"  {stranger.command}  # {counted(stranger.evidence, 'run')} by {stranger.id}")
    print_rows((plain(each.kind, "bold red"), each.message) for each in result.problems)
