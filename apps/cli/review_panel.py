"""A review's panel, from the clients that are installed: those that are named, or a proposal."""

import shlex
import shutil
import sys
from collections.abc import Iterator

import click
from click.core import ParameterSource

from upheld.domain.contracts.reviewer import Reviewer
from upheld.domain.errors import InputError
from upheld.domain.maip.vocabulary import QUORUM
from upheld.domain.review.recipes import RECIPES, agents_in, seats_for
from upheld.domain.wording import counted
from upheld.engine.branch.start import BRANCH_START


def panel_of(text: str) -> list[Reviewer]:
    agents = agents_in(text)
    for agent, _ in agents:
        if not shutil.which(agent):
            raise InputError(
                f"`{agent}` is not on the PATH. Install it, or leave it out of --with."
            )
    return seats_for(agents)


def installed_agents() -> str:
    """Enough to fill a panel, as --with takes them."""
    return ",".join([agent for agent in RECIPES if shutil.which(agent)][:QUORUM])


def require_consent(agents: str, most_calls: int, *, may_ask: bool) -> None:
    """Nobody chose these agents, and their calls cost money and carry the change."""
    cost = f"sends the change to {agents}, in at most {counted(most_calls, 'call')}"
    can_ask = may_ask and all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
    if not (can_ask and click.confirm(f"No panel is named. This {cost}. Go on?", err=True)):
        command = shlex.join(["upheld", "review", *_as_typed(), "--with", agents])
        raise InputError(f"No panel is named, so nobody was called. This {cost}: {command}")


def _as_typed() -> Iterator[str]:
    context = click.get_current_context()
    for param in context.command.params:
        value = context.params.get(name := str(param.name))
        if value is None or context.get_parameter_source(name) is not ParameterSource.COMMANDLINE:
            continue
        for each in value if param.multiple else [value]:
            if isinstance(param, click.Argument):
                yield each
            else:
                is_bare = each is True or each == BRANCH_START
                yield param.opts[0] if is_bare else f"{param.opts[0]}={each}"
