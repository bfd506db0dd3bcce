"""The commands that move a handoff on."""

import click

from upheld.cli.call import CliCall, read_text, with_call
from upheld.cli.handoff.common import MAX_FILE_BYTES, as_data, chosen_source, render, source_options
from upheld.cli.output import print_json, print_rows, say
from upheld.cli.trust import named_identity
from upheld.domain.wording import counted

_DIFFERENCES = {
    "changed": "differs from what was offered",
    "absent": "is not in this work tree",
    "unseen": "is not here, so it was not checked",
    "stale": "ran on other files than these (no mismatch)",
}
_payload = click.option("--payload", is_flag=True, help="Print it for a wallet; record nothing.")


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE|FOLDER]...")
@click.option("--to", required=True, metavar="NAME", help="A local name, public line, file or id.")
@click.option("--pin", "ids", multiple=True, metavar="PIN", help="Include this pin.")
@click.option("--note", "notes", multiple=True, metavar="TEXT", help="Include this note.")
@click.option("--no-evidence", is_flag=True, help="Leave out the checks' current evidence.")
@click.option("--task", metavar="PIN", help="What it is for, such as a list from `expect`.")
@_payload
@click.option("--from", "sender", metavar="ID", help="With --payload: the wallet's identity.")
@click.option("--prev", metavar="PIN", help="With --payload: the offer before this one.")
@source_options
@with_call
def offer(
    call: CliCall,
    files: tuple[str, ...],
    to: str,
    ids: tuple[str, ...],
    notes: tuple[str, ...],
    no_evidence: bool,
    task: str | None,
    payload: bool,
    sender: str | None,
    prev: str | None,
    pins: str | None,
    indexer: str | None,
) -> int:
    """Offer files, pins, notes and the current evidence to a successor.

    \b
    Example:
      upheld handoff offer --to bob.pub src/ --note "Rounding is still to do."
    """
    if not payload and (sender or prev or pins or indexer):
        raise click.UsageError("--from, --prev, --pins and --indexer go with --payload.")
    if payload and (files or notes or not ids):
        raise click.UsageError("A wallet can offer only pins that exist. Name each with --pin.")
    if payload and indexer and not sender:
        raise click.UsageError(
            "Give the wallet's identity with --from. A local key is on no chain."
        )
    successor = named_identity(to)
    if payload:
        text = chosen_source(call, pins, indexer)
        handoffs = call.engine.handoff
        print_json(
            handoffs.offer_payload(successor, ids, sender=sender, task=task, prev=prev, pins=text)
        )
        return 0
    paths = [call.from_root(path) for path in files]
    made = call.engine.handoff.offer(
        successor, files=paths, pins=ids, notes=notes, evidence=not no_evidence, task=task
    )
    return call.answer(as_data(made), lambda: render(made))


@click.command()
@click.argument("offer")
@_payload
@source_options
@with_call
def ack(call: CliCall, offer: str, payload: bool, pins: str | None, indexer: str | None) -> int:
    """Recompute an offer's items against this work tree, and record the result.

    \b
    Example:
      upheld handoff ack 3f9a1c
    """
    if payload:
        text = chosen_source(call, pins, indexer)
        print_json(call.engine.handoff.ack_payload(offer, pins=text))
        return 0
    if pins or indexer:
        raise click.UsageError("--pins and --indexer go with --payload. Import a bundle first.")
    result = call.engine.handoff.ack(offer)

    def show() -> None:
        render(result.handoff)
        print_rows(
            (each.kind, f"{each.name} {_DIFFERENCES[each.kind]}") for each in result.differences
        )
        if not result.acked:
            say(
                "It was acknowledged before, and that stands. To hand over again, make a new offer."
            )

    data = as_data(result.handoff) | {
        "acked": result.acked,
        "differences": as_data(result.differences),
    }
    return call.answer(data, show, holds=result.holds)


@click.command()
@click.argument("text")
@with_call
def note(call: CliCall, text: str) -> int:
    """Leave a note for the next Claude Code session in this work tree.

    \b
    Example:
      upheld handoff note "The flaky test needs TZ=UTC."
    """
    pin = call.engine.handoff.note(read_text("-", MAX_FILE_BYTES) if text == "-" else text)
    return call.answer({"pin": pin}, lambda: say(f"Noted as {pin[:12]}."))


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE|FOLDER]...")
@click.option("--check", "checks", multiple=True, metavar="NAME", help="Expect its evidence.")
@click.option("--pin", "ids", multiple=True, metavar="PIN", help="Expect this pin.")
@with_call
def expect(
    call: CliCall, files: tuple[str, ...], checks: tuple[str, ...], ids: tuple[str, ...]
) -> int:
    """Pin beforehand what a handoff should deliver, and print the id for `offer --task`.

    \b
    Example:
      upheld handoff expect src/cart.py docs/cart.md --check tests
    """
    paths = [call.from_root(path) for path in files]
    pin = call.engine.handoff.expect(files=paths, checks=checks, pins=ids)
    return call.answer({"pin": pin}, lambda: say(pin))


@click.command()
@click.argument("offer")
@click.option("-o", "--output", metavar="FILE", help="Write it here, not to standard output.")
@with_call
def export(call: CliCall, offer: str, output: str | None) -> int:
    """Write one signed file from which anyone can recompute the state.

    \b
    Example:
      upheld handoff export 3f9a1c -o ../cart.json
    """
    return call.deliver(call.engine.handoff.export(offer), output)


@click.command("import")
@click.argument("file")
@with_call
def import_bundle(call: CliCall, file: str) -> int:
    """Add an exported handoff to the ledger. A second time changes nothing.

    \b
    Example:
      upheld handoff import cart.json
    """
    handoff, new = call.engine.handoff.import_(read_text(file, MAX_FILE_BYTES))

    def show() -> None:
        say(f"Imported {counted(new, 'new pin')}.")
        render(handoff)

    return call.answer(as_data(handoff) | {"new": new}, show)
