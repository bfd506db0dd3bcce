"""What the handoff commands share: their sources, and how a handoff is shown."""

from collections.abc import Iterator
from typing import Any

import attrs
import click
from rich.text import Text

from upheld.cli.call import CliCall, Function, read_text
from upheld.cli.output import plain, print_rows, say
from upheld.domain.handoff.state import HandoffState
from upheld.domain.wording import counted, listed
from upheld.engine.handoff.state import Handoff

MAX_FILE_BYTES = 64 << 20

_STYLES = {
    HandoffState.SETTLED: "bold green",
    HandoffState.BROKEN: "bold red",
    HandoffState.INVALID: "bold red",
}


def source_options(function: Function) -> Function:
    pins = click.option("--pins", metavar="FILE", help="Read pins from a bundle, or a JSON list.")
    indexer = click.option("--indexer", metavar="URL", help="Read pins from this MetaID indexer.")
    return pins(indexer(function))


def chosen_source(call: CliCall, pins: str | None, indexer: str | None) -> str | None:
    """Point the engine at the indexer, or return the text of the pins."""
    if pins is not None and indexer is not None:
        raise click.UsageError("Choose --pins or --indexer, not both.")
    call.indexer = indexer
    return None if pins is None else read_text(pins, MAX_FILE_BYTES)


def as_data(value: Any) -> Any:
    """Keys as the protocol spells its own: `pinId`, `setDigest`."""
    if attrs.has(type(value)):
        fields = attrs.asdict(value, recurse=False)
        return {_camel(name): as_data(field) for name, field in fields.items()}
    return [as_data(each) for each in value] if isinstance(value, list | tuple) else value


def state_badge(state: HandoffState) -> Text:
    return Text(state, _STYLES.get(state, "bold yellow"))


def render(handoff: Handoff) -> None:
    say(state_badge(handoff.state), f"  {handoff.reason}")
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


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))
