"""`maip bait`: the upkeep of the pool. No command here prints a bait's text."""

import click

from upheld.cli.call import CliCall, read_text, shared_options, with_call
from upheld.cli.output import print_rows, say
from upheld.domain.maip.bait import trap_in
from upheld.engine.maip.baits import BaitListing

_MAX_TRAP_BYTES = 64 << 10


@click.group()
@shared_options
def bait() -> None:
    """Keep the private pool of baits that test whether a party is cold.

    \b
    Example:
      upheld maip bait list
    """


@bait.command()
@click.argument("file")
@with_call
def add(call: CliCall, file: str) -> int:
    """Add a logic trap. FILE (or -) has the question, then a line `tell: ...` for each answer
    that would give away a reader of internal material.

    \b
    Example:
      upheld maip bait add ~/trap.txt
    """
    return _answer(call, call.engine.maip.bait.add(*trap_in(read_text(file, _MAX_TRAP_BYTES))))


@bait.command("list")
@with_call
def list_baits(call: CliCall) -> int:
    """List the baits, and the platforms that each was used on.

    \b
    Example:
      upheld maip bait list --json
    """
    listings = call.engine.maip.bait.list()

    def render() -> None:
        print_rows(map(_row, listings))
        if not listings:
            say("The pool is empty. A false term is made whenever a probe needs one.")

    return call.answer({"baits": listings}, render)


@bait.command()
@click.argument("bait_id", metavar="ID")
@with_call
def expose(call: CliCall, bait_id: str) -> int:
    """Void a bait that has been mentioned in public.

    \b
    Example:
      upheld maip bait expose b_3fa85f645717
    """
    return _answer(call, call.engine.maip.bait.expose(bait_id))


def _answer(call: CliCall, listing: BaitListing) -> int:
    return call.answer(listing, lambda: print_rows([_row(listing)]))


def _row(listing: BaitListing) -> tuple[str, ...]:
    used = ", ".join(listing.platforms) or "unused"
    return listing.bait_id, listing.kind, listing.quarter, listing.status, used
