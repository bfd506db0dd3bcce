"""`log`, `show` and `audit`."""

import json
from typing import Any

import attrs
import click

from upheld.cli.call import CliCall, with_call
from upheld.cli.output import plain, print_rows, say
from upheld.domain.ledger.audit import Audit
from upheld.domain.wording import counted
from upheld.engine.log import LogEntry


@click.command()
@click.option("-n", "--limit", type=click.IntRange(0, 10**9), default=20, help="0 for all.")
@click.option("--kind", help="Only pins of this kind, such as evidence.")
@with_call
def log(call: CliCall, limit: int, kind: str | None) -> int:
    """List the newest pins.

    \b
    Example:
      upheld log --kind evidence -n 5
    """
    entries = call.engine.log(limit=limit or None, kind=kind)

    def render() -> None:
        if not entries:
            say("The ledger has no such pin." if kind else "The ledger is empty.")
        print_rows((plain(e.pin.id[:12], "yellow"), e.pin.time, _by(e), e.summary) for e in entries)

    return call.answer({"pins": [_data(entry) for entry in entries]}, render)


@click.command()
@click.argument("pin")
@with_call
def show(call: CliCall, pin: str) -> int:
    """Show one pin, by the start of its id. Exits 1 if it was altered.

    \b
    Example:
      upheld show 3f9a1c
    """
    entry = call.engine.show(pin)
    return call.answer(
        _data(entry) | {"log": entry.log}, lambda: _render(entry), holds=entry.intact
    )


@click.command()
@with_call
def audit(call: CliCall) -> int:
    """Check every signature and link, and name each altered, missing or reordered pin.

    \b
    Example:
      upheld audit
    """
    result = call.engine.audit()
    data = {"ok": result.ok, **attrs.asdict(result)}
    return call.answer(data, lambda: _render_audit(result), holds=result.ok)


def _data(entry: LogEntry) -> dict[str, Any]:
    return attrs.asdict(entry.pin, recurse=False) | {
        "creator": entry.pin.creator if entry.intact else None,
        "signer": entry.signer,
        "intact": entry.intact,
        "trusted": entry.trusted,
        "summary": entry.summary,
    }


def _by(entry: LogEntry) -> str:
    return entry.signer if entry.trusted else f"{entry.signer} (not trusted)"


def _render(entry: LogEntry) -> None:
    pin = entry.pin
    say(plain(pin.id, "yellow"))
    say(entry.summary)
    fields = dict(pin.payload) if isinstance(pin.payload, dict) else {"payload": pin.payload}
    output = fields.pop("tail", None)
    heading = {"path": pin.path, "signer": _by(entry), "time": pin.time, "order": pin.order}
    rows = [*heading.items(), *fields.items()]
    print_rows(((plain(name, "dim"), _value(value)) for name, value in rows), indent=2)
    if output:
        say("\n", entry.log or str(output))


def _value(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=repr)


def _render_audit(result: Audit) -> None:
    pins = counted(result.pins, "pin")
    if result.ok:
        say(plain("ok", "bold green"), f"  {pins}: every signature and link holds.")
    else:
        say(plain(counted(len(result.problems), "problem"), "bold red"), f" in {pins}:")
        print_rows(((problem.kind, problem.message) for problem in result.problems), indent=2)
    if result.partial:
        say(f"Only imported parts of {counted(len(result.partial), 'other writer')} are here.")
