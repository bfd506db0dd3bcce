"""`handoff`. The commands that only read need no repository, so a third party can use them."""

import json
import os
from collections.abc import Iterator

import click
from rich.text import Text

from upheld.cli.call import (
    MAX_INPUT_BYTES,
    CliCall,
    Function,
    old_records_option,
    output_option,
    read_text,
    shared_options,
    with_call,
)
from upheld.cli.output import as_json, plain, print_json, print_rows, say
from upheld.cli.trust import named_identity
from upheld.domain.canonical import escaped
from upheld.domain.handoff.carried import carried_in
from upheld.domain.handoff.digests import content_hash, items_in, proof_holds, set_digest
from upheld.domain.handoff.state import HandoffState
from upheld.domain.handoff.values import parse_json
from upheld.domain.wording import counted, listed, size_in_words
from upheld.engine.handoff.ack import Acknowledgement
from upheld.engine.handoff.facade import made_by_people
from upheld.engine.handoff.state import Handoff

_DIFFERENCES = {
    "changed": "differs from what was offered",
    "absent": "is not in this work tree",
    "unseen": "is not here, so it was not checked",
    "stale": "ran on other files than these (no mismatch)",
}
_payload = click.option("--payload", is_flag=True, help="Print it for a wallet; record nothing.")
_allow = click.option(
    "--allow", multiple=True, metavar="FILE", help="What seems a secret in it is none."
)

_STYLES = {
    HandoffState.SETTLED: "bold green",
    HandoffState.BROKEN: "bold red",
    HandoffState.INVALID: "bold red",
}


@click.group()
@shared_options
def handoff() -> None:
    """Hand work over as a set that anyone can recompute.

    \b
    Example:
      upheld handoff offer --to bob --with-content && upheld sync
      upheld sync && upheld handoff take    # in Bob's clone
    """


def _source_options(function: Function) -> Function:
    pins = click.option("--pins", metavar="FILE", help="Read pins from a bundle, or a JSON list.")
    indexer = click.option("--indexer", metavar="URL", help="Read pins from this MetaID indexer.")
    return pins(indexer(function))


@handoff.command()
@click.argument("files", nargs=-1, metavar="[FILE|FOLDER]...")
@click.option("--to", required=True, metavar="NAME", help="A local name, public line, file or id.")
@click.option("--pin", "ids", multiple=True, metavar="PIN", help="Include this record.")
@click.option("--note", "notes", multiple=True, metavar="TEXT", help="Include this note.")
@click.option("--no-evidence", is_flag=True, help="Leave out the checks' current evidence.")
@click.option("--task", metavar="PIN", help="What it is for, such as a list from `expect`.")
@click.option("--with-content", is_flag=True, help="Let `sync` carry the uncommitted files.")
@_allow
@_payload
@click.option("--from", "sender", metavar="ID", help="With --payload: the wallet's identity.")
@click.option("--prev", metavar="PIN", help="With --payload: the offer before this one.")
@_source_options
@with_call
def offer(
    call: CliCall,
    files: tuple[str, ...],
    to: str,
    ids: tuple[str, ...],
    notes: tuple[str, ...],
    no_evidence: bool,
    task: str | None,
    with_content: bool,
    allow: tuple[str, ...],
    payload: bool,
    sender: str | None,
    prev: str | None,
    pins: str | None,
    indexer: str | None,
) -> int:
    """Offer your uncommitted changes, or these files, with notes and evidence.

    \b
    Example:
      upheld handoff offer --to bob.pub src/ --note "Rounding is still to do."
    """
    if not payload and (sender or prev or pins or indexer):
        raise click.UsageError("--from, --prev, --pins and --indexer go with --payload.")
    if payload and len(notes) > 1:
        raise click.UsageError("An offer for a wallet has room for one --note.")
    if payload and (files or not ids):
        raise click.UsageError("A wallet can offer only pins that exist. Name each with --pin.")
    if payload and indexer and not sender:
        raise click.UsageError(
            "Give the wallet's identity with --from. A local key is on no chain."
        )
    successor = named_identity(call, to)
    if payload:
        text = _chosen_source(call, pins, indexer)
        handoffs = call.engine.handoff
        print_json(
            handoffs.offer_payload(
                successor,
                ids,
                sender=sender,
                task=task,
                prev=prev,
                pins=text,
                note=next(iter(notes), None),
            )
        )
        return 0
    paths = [call.from_root(path) for path in files]
    made = call.engine.handoff.offer(
        successor,
        files=paths,
        pins=ids,
        notes=notes,
        evidence=not no_evidence,
        task=task,
        with_content=with_content,
        allow=[call.from_root(path) for path in allow],
    )
    if made.uncommitted:
        say(
            f"Warning: a clone would lack your edits to {listed(made.uncommitted)}. Commit and "
            "push them, or use --with-content, here or in `export`.",
            stderr=True,
        )
    return call.answer(made, lambda: _render(made))


@handoff.command()
@click.argument("offer")
@click.option("--dry-run", is_flag=True, help="Show every difference, and record nothing.")
@click.option("--note", metavar="TEXT", help="A remark of up to 256 characters.")
@_payload
@_source_options
@with_call
def ack(
    call: CliCall,
    offer: str,
    dry_run: bool,
    note: str | None,
    payload: bool,
    pins: str | None,
    indexer: str | None,
) -> int:
    """Recompute an offer's items against this work tree, and record the result.

    A difference breaks the handoff for good, so try --dry-run first.

    \b
    Example:
      upheld handoff ack 3f9a1c --dry-run
    """
    if payload:
        text = _chosen_source(call, pins, indexer)
        print_json(call.engine.handoff.ack_payload(offer, pins=text, note=note))
        return 0
    if pins or indexer:
        raise click.UsageError("--pins and --indexer go with --payload. Import a bundle first.")
    result = call.engine.handoff.ack(offer, dry_run=dry_run, note=note)

    def show() -> None:
        _render_acknowledgement(result)
        if dry_run:
            outcome = "This work tree has" if result.holds else "An ack would not find"
            say(f"{outcome} what was offered. Nothing was recorded.")
        elif not result.acked:
            say(
                "It was acknowledged before, and that stands. To hand over again, make a new offer."
            )

    return call.answer(result, show, holds=result.holds)


@handoff.command()
@click.argument("offer", required=False, metavar="[OFFER|BUNDLE]")
@click.option("--note", metavar="TEXT", help="A remark of up to 256 characters.")
@with_call
def take(call: CliCall, offer: str | None, note: str | None) -> int:
    """Check an offer, write the files that it carries, and acknowledge it.

    If your files would still differ from the offer, it shows how, and does nothing.

    \b
    Example:
      upheld handoff take 3f9a1c
    """
    bundle = read_text(offer, MAX_INPUT_BYTES) if offer and os.path.isfile(offer) else None
    result = call.engine.handoff.take(offer, bundle=bundle, note=note)

    def show() -> None:
        if result.applied:
            say(f"Applied {listed(result.applied, 50)}.")
        _render_acknowledgement(result)
        if result.dry_run:
            say("It was not acknowledged. Get those files by git, or ask for --with-content.")

    return call.answer(result, show, holds=result.holds)


@handoff.command()
@click.argument("text")
@with_call
def note(call: CliCall, text: str) -> int:
    """Leave a note for the next session of any agent in this work tree.

    \b
    Example:
      upheld handoff note "The flaky test needs TZ=UTC."
    """
    pin = call.engine.handoff.note(read_text("-", MAX_INPUT_BYTES) if text == "-" else text)
    return call.answer({"pin": pin}, lambda: say(f"Noted as {pin[:12]}."))


@handoff.command()
@click.argument("files", nargs=-1, metavar="[FILE|FOLDER]...")
@click.option("--check", "checks", multiple=True, metavar="NAME", help="Expect its evidence.")
@click.option("--pin", "ids", multiple=True, metavar="PIN", help="Expect this record.")
@with_call
def expect(
    call: CliCall, files: tuple[str, ...], checks: tuple[str, ...], ids: tuple[str, ...]
) -> int:
    """Record beforehand what a handoff should deliver, and print the id for `offer --task`.

    \b
    Example:
      upheld handoff expect src/cart.py docs/cart.md --check tests
    """
    paths = [call.from_root(path) for path in files]
    pin = call.engine.handoff.expect(files=paths, checks=checks, pins=ids)
    return call.answer({"pin": pin}, lambda: say(pin))


@handoff.command()
@click.argument("offer")
@click.option("--with-content", is_flag=True, help="Carry the offered files that are uncommitted.")
@_allow
@old_records_option
@output_option
@with_call
def export(
    call: CliCall,
    offer: str,
    with_content: bool,
    allow: tuple[str, ...],
    with_old_records: bool,
    output: str | None,
) -> int:
    """Write one signed file from which anyone can recompute the state.

    \b
    Example:
      upheld handoff export 3f9a1c -o ../cart.json
    """
    allowed = [call.from_root(path) for path in allow]
    bundle = call.engine.handoff.export(
        offer, with_content=with_content, allow=allowed, with_old_records=with_old_records
    )
    for each in carried_in(json.loads(bundle)):
        what = "its deletion" if each.content is None else size_in_words(len(each.content))
        say(f"Carries {each.path} ({what})", stderr=True)
    return call.deliver(bundle, output)


@handoff.command("import")
@click.argument("file")
@click.option("--apply", is_flag=True, help="Write the files that it carries, never over your own.")
@with_call
def import_bundle(call: CliCall, file: str, apply: bool) -> int:
    """Add an exported handoff to the ledger. A second time changes nothing.

    \b
    Example:
      upheld handoff import cart.json
    """
    bundle = read_text(file, MAX_INPUT_BYTES)
    handoff, new = call.engine.handoff.import_(bundle)
    carried = [escaped(each.path) for each in carried_in(parse_json(bundle, file))]
    applied = call.engine.handoff.apply(bundle) if apply else []

    def show() -> None:
        say(f"Imported {counted(new, 'new record')}.")
        _render(handoff)
        if apply:
            say(f"Applied {listed(applied, 50)}." if applied else "Its files were here already.")
        elif carried:
            say(f"It carries {listed(carried, 50)}. To write them, import it again with --apply.")

    more = {"new": new, "carried": carried, "applied": applied}
    return call.answer(as_json(handoff) | more, show)


@handoff.command()
@click.argument("offer")
@_source_options
@with_call
def state(call: CliCall, offer: str, pins: str | None, indexer: str | None) -> int:
    """Derive an offer's state. Exits with 0 only for SETTLED.

    \b
    Example:
      upheld handoff state 3f9a1c --pins cart.json
    """
    text = _chosen_source(call, pins, indexer)
    found = call.engine.handoff.state(offer, pins=text)
    return call.answer(found, lambda: _render(found), holds=found.state is HandoffState.SETTLED)


@handoff.command("list")
@click.option("-n", "--limit", default=20, type=click.IntRange(min=0), help="At most this many.")
@click.option("--all", "whole", is_flag=True, help="Also those between agents' sessions.")
@with_call
def list_handoffs(call: CliCall, limit: int, whole: bool) -> int:
    """List the ledger's handoffs, newest first.

    \b
    Example:
      upheld handoff list -n 5
    """
    whole = whole or call.json
    found = call.engine.handoff.list(limit=limit) if whole else made_by_people(call.context, limit)
    rows = [
        (
            each.offer[:12],
            _state_badge(each.state),
            counted(each.items, "item"),
            f"to {each.successor}" + (f"\n{each.reason}" if each.mismatches else ""),
        )
        for each in found
    ]
    data = {"handoffs": found}
    return call.answer(data, lambda: print_rows(rows) if rows else say("There is no handoff yet."))


@handoff.command()
@click.argument("file")
@with_call
def digest(call: CliCall, file: str) -> int:
    """Print the root of an array of items, or of an offer's items.

    \b
    Example:
      upheld handoff digest offer.json
    """
    root = set_digest(items_in(parse_json(read_text(file, MAX_INPUT_BYTES), file)))
    return call.answer({"setDigest": root}, lambda: say(root))


@handoff.command("hash")
@click.argument("file")
@with_call
def hash_payload(call: CliCall, file: str) -> int:
    """Print the content address of a JSON payload.

    \b
    Example:
      upheld handoff hash payload.json
    """
    address = content_hash(parse_json(read_text(file, MAX_INPUT_BYTES, keep_bom=True), file))
    return call.answer({"cHash": address}, lambda: say(address))


@handoff.command()
@click.argument("offer", required=False)
@click.argument("item", required=False)
@click.option("--verify", "proof", metavar="FILE", help="Check this proof instead.")
@click.option("--root", metavar="DIGEST", help="With --verify: the setDigest that it must reach.")
@_source_options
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
        value = parse_json(read_text(proof, MAX_INPUT_BYTES), proof)
        holds = proof_holds(value, root)
        reached = value["setDigest"] if holds else None
        words = "The proof does not hold."
        if holds:
            words = f"The item {value['item']['pinId']} is in the set {reached}."
        return call.answer({"ok": holds, "setDigest": reached}, lambda: say(words), holds=holds)
    if not offer or not item:
        raise click.UsageError("Give an offer and one of its items, or --verify FILE.")
    text = _chosen_source(call, pins, indexer)
    if os.path.lexists(item) and call.root:
        item = call.from_root(item)
    print_json(call.engine.handoff.prove(offer, item, pins=text))
    return 0


def _chosen_source(call: CliCall, pins: str | None, indexer: str | None) -> str | None:
    """Point the engine at the indexer, or return the text of the pins."""
    if pins is not None and indexer is not None:
        raise click.UsageError("Choose --pins or --indexer, not both.")
    call.indexer = indexer
    return None if pins is None else read_text(pins, MAX_INPUT_BYTES)


def _state_badge(state: HandoffState) -> Text:
    return Text(state, _STYLES.get(state, "bold yellow"))


def _render_acknowledgement(result: Acknowledgement) -> None:
    _render(result.handoff)
    print_rows((each.kind, f"{each.name} {_DIFFERENCES[each.kind]}") for each in result.differences)


def _render(handoff: Handoff) -> None:
    say(_state_badge(handoff.state), f"  {handoff.reason}")
    print_rows(_rows(handoff), indent=2)
    if not handoff.signed:
        say("No signature was checked: the source is taken at its word for who made each pin.")
    if handoff.state is HandoffState.SETTLED:
        say("The successor has what was offered. That does not show that all was offered.")


def _rows(handoff: Handoff) -> Iterator[tuple[str, Text | str]]:
    yield "offer", handoff.offer
    if handoff.predecessor:
        yield "parties", f"{handoff.predecessor} to {handoff.successor}"
        parts = f" in {len(handoff.parts)} parts" if len(handoff.parts) > 1 else ""
        yield "set", f"{counted(handoff.items, 'item')}{parts}  {handoff.set_digest or ''}"
    yield from _context_rows(handoff)
    yield from _fault_rows(handoff)


def _context_rows(handoff: Handoff) -> Iterator[tuple[str, Text | str]]:
    for link in handoff.chain:
        yield "chain", plain(f"{link.offer[:12]}  ") + _state_badge(link.state)
    for note in handoff.notes:
        yield "note", note


def _fault_rows(handoff: Handoff) -> Iterator[tuple[str, Text | str]]:
    if handoff.after_baseline:
        late = listed([pin[:12] for pin in handoff.after_baseline])
        yield "too late", f"{late}  Not yet on chain at the offer's `baselineHeight`."
    for mismatch in handoff.mismatches:
        yield "mismatch", plain(mismatch.name, "red")
    for ignored in handoff.ignored:
        yield "ignored", f"{ignored.pin_id[:12]}  {ignored.reason}"
    for title in ("contradictions", "unseen", "unhashable", "changed"):
        if pins := getattr(handoff, title):
            yield title, listed([pin[:12] for pin in pins])
    for name in handoff.missing or ():
        yield "missing", plain(name, "red")
    if handoff.missing == ():
        yield "expected", "Everything on the task's list is in the offer."
