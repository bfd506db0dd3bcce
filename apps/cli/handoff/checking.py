"""The commands that only read, and that a third party can use with no repository."""

import os

import click

from upheld.cli.call import CliCall, read_text, with_call
from upheld.cli.handoff.common import (
    MAX_FILE_BYTES,
    as_data,
    chosen_source,
    render,
    source_options,
    state_badge,
)
from upheld.cli.output import print_json, print_rows, say
from upheld.domain.handoff.digests import content_hash, items_in, proof_holds, set_digest
from upheld.domain.handoff.state import HandoffState
from upheld.domain.handoff.values import parse_json
from upheld.domain.wording import counted


@click.command()
@click.argument("offer")
@source_options
@with_call
def state(call: CliCall, offer: str, pins: str | None, indexer: str | None) -> int:
    """Derive an offer's state. Exits with 0 only for SETTLED.

    \b
    Example:
      upheld handoff state 3f9a1c --pins cart.json
    """
    text = chosen_source(call, pins, indexer)
    found = call.engine.handoff.state(offer, pins=text)
    return call.answer(
        as_data(found), lambda: render(found), holds=found.state is HandoffState.SETTLED
    )


@click.command("list")
@click.option("-n", "--limit", default=20, type=click.IntRange(min=0), help="At most this many.")
@with_call
def list_handoffs(call: CliCall, limit: int) -> int:
    """List the ledger's handoffs, newest first.

    \b
    Example:
      upheld handoff list -n 5
    """
    found = call.engine.handoff.list(limit=limit)
    rows = [
        (
            each.offer[:12],
            state_badge(each.state),
            counted(each.items, "item"),
            f"to {each.successor}",
        )
        for each in found
    ]
    data = {"handoffs": as_data(found)}
    return call.answer(data, lambda: print_rows(rows) if rows else say("There is no handoff yet."))


@click.command()
@click.argument("file")
@with_call
def digest(call: CliCall, file: str) -> int:
    """Print the root of an array of items, or of an offer's items.

    \b
    Example:
      upheld handoff digest offer.json
    """
    root = set_digest(items_in(parse_json(read_text(file, MAX_FILE_BYTES), file)))
    return call.answer({"setDigest": root}, lambda: say(root))


@click.command("hash")
@click.argument("file")
@with_call
def hash_payload(call: CliCall, file: str) -> int:
    """Print the content address of a JSON payload.

    \b
    Example:
      upheld handoff hash payload.json
    """
    address = content_hash(parse_json(read_text(file, MAX_FILE_BYTES, keep_bom=True), file))
    return call.answer({"cHash": address}, lambda: say(address))


@click.command()
@click.argument("offer", required=False)
@click.argument("item", required=False)
@click.option("--verify", "proof", metavar="FILE", help="Check this proof instead.")
@click.option("--root", metavar="DIGEST", help="With --verify: the setDigest that it must reach.")
@source_options
@with_call
def prove(
    call: CliCall,
    offer: str | None,
    item: str | None,
    proof: str | None,
    root: str | None,
    pins: str | None,
    indexer: str | None,
) -> int:
    """Prove that one item is in an offer, without showing the others; or check such a proof.

    \b
    Examples:
      upheld handoff prove 3f9a1c src/cart.py > proof.json
      upheld handoff prove --verify proof.json --root sha256:344e...
    """
    if proof is not None:
        value = parse_json(read_text(proof, MAX_FILE_BYTES), proof)
        holds = proof_holds(value, root)
        reached = value["setDigest"] if holds else None
        words = "The proof does not hold."
        if holds:
            words = f"The item {value['item']['pinId']} is in the set {reached}."
        return call.answer({"ok": holds, "setDigest": reached}, lambda: say(words), holds=holds)
    if not offer or not item:
        raise click.UsageError("Give an offer and one of its items, or --verify FILE.")
    text = chosen_source(call, pins, indexer)
    if os.path.lexists(item) and call.root:
        item = call.from_root(item)
    print_json(call.engine.handoff.prove(offer, item, pins=text))
    return 0
