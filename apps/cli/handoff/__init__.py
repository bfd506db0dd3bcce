"""`handoff`."""

import click

from upheld.cli.call import shared_options
from upheld.cli.handoff import checking, giving


@click.group(
    commands=[
        giving.offer,
        giving.ack,
        giving.note,
        giving.expect,
        giving.export,
        giving.import_bundle,
        checking.state,
        checking.list_handoffs,
        checking.digest,
        checking.hash_payload,
        checking.prove,
    ]
)
@shared_options
def handoff() -> None:
    """Hand work over as a set that anyone can recompute.

    \b
    Example:
      upheld handoff offer --to bob.pub src/cart.py
      upheld handoff export OFFER -o ../cart.json
      upheld handoff import cart.json && upheld handoff ack OFFER    # Bob, in his clone
    """
