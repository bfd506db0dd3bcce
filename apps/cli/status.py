"""`status`."""

from collections.abc import Iterator

import click
from rich.text import Text

from upheld.cli.call import CliCall, with_call
from upheld.cli.output import badge, plain, print_note, print_rows, say
from upheld.domain.gate.receipt import Receipt
from upheld.domain.wording import listed

_FILES_NAMED = 20


@click.command()
@with_call
def status(call: CliCall) -> int:
    """Show the receipt of the last agent's turn in full. Nothing is run.

    It exits 1 unless the receipt holds, and the files are still as they were.

    \b
    Example:
      upheld status
    """
    receipt = call.engine.status()
    return call.answer(receipt, lambda: _render(receipt), holds=bool(receipt))


def _render(receipt: Receipt) -> None:
    say("Upheld: ", badge(receipt.verdict), receipt.headline.removeprefix(receipt.verdict))
    for line in receipt.lines:
        say(f"  {line}")
    if not receipt.time:
        return
    say("")
    print_rows(_details(receipt), indent=2)
    when = receipt.time[:16].replace("T", " ")
    say(plain(f"\n{receipt.agent}, session {receipt.session}, at {when} UTC.", "dim"))
    if receipt.sent_back:
        print_note("The agent was sent back on this, and has not stopped since.")
    if not receipt.is_current:
        print_note("The files have changed since. `upheld verify` judges them as they are now.")


def _details(receipt: Receipt) -> Iterator[tuple[Text | str, ...]]:
    for check in receipt.checks:
        yield check.name, badge(check.verdict) + plain(f"  {check.reason}")
    for claim in receipt.claims:
        yield "said", badge(claim.verdict) + plain(f'  "{claim.text}"\n{claim.reason}')
    if receipt.experiments:
        yield "in a copy", "\n".join(receipt.experiments)
    if receipt.unchecked:
        yield "not checked", listed(receipt.unchecked, _FILES_NAMED)
    if receipt.changed:
        yield "changed", listed(receipt.changed, _FILES_NAMED)
