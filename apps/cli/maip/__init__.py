"""`maip`."""

import click

from upheld.cli.call import shared_options
from upheld.cli.maip import baits, cases, checking, net_value, pre_review, rounds, rulings

_COMMANDS: list[click.Command] = [
    *cases.COMMANDS,
    *rounds.COMMANDS,
    *rulings.COMMANDS,
    *checking.COMMANDS,
    *baits.COMMANDS,
    *pre_review.COMMANDS,
    *net_value.COMMANDS,
]


@click.group(commands=_COMMANDS)
@shared_options
def maip() -> None:
    """Referee a multi-agent review, or take a case through it step by step (SXJ-MAIP/1.0).

    \b
    Examples:
      upheld maip check round.json
      upheld maip status release-2.4
    """
