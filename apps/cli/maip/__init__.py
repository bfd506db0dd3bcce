"""`maip`."""

import click

from upheld.cli.call import shared_options
from upheld.cli.maip import advance, baits, cases, check, net_value, pre_review, rulings


@click.group(
    commands=[
        advance.advance,
        *cases.COMMANDS,
        *rulings.COMMANDS,
        check.check,
        baits.bait,
        pre_review.pre_review,
        net_value.net_value,
    ]
)
@shared_options
def maip() -> None:
    """Referee a multi-agent review, or take a case through it step by step (SXJ-MAIP/1.0).

    \b
    Examples:
      upheld maip check round.json
      upheld maip status release-2.4
    """
