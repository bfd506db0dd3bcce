"""`status`."""

import click

from upheld.cli.call import CliCall, with_call
from upheld.cli.output import badge, plain, print_note, say
from upheld.cli.views.text import print_assessment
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

    def show() -> None:
        _render(receipt)
        for offer in call.engine.handoff.waiting():
            say(str(offer))

    return call.answer(receipt, show, holds=bool(receipt))


def _render(receipt: Receipt) -> None:
    say("Upheld: ", badge(receipt.verdict), receipt.headline.removeprefix(receipt.verdict))
    print_assessment(receipt)
    if not receipt.time:
        return
    if receipt.changed:
        say(f"\nChanged: {listed(receipt.changed, _FILES_NAMED)}")
    when = receipt.time[:16].replace("T", " ")
    say(plain(f"{receipt.agent}, session {receipt.session}, at {when} UTC.", "dim"))
    if receipt.sent_back:
        print_note("The agent was sent back on this, and has not stopped since.")
    if not receipt.is_current:
        print_note("The files have changed since. `upheld verify` judges them as they are now.")
