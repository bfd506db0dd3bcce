"""`hooks`: the settings of the programs that agents run in."""

from collections.abc import Callable
from contextlib import suppress

import click

from upheld.adapters.git.location import locate
from upheld.cli.call import CliCall, shared_options, with_call
from upheld.cli.output import say
from upheld.domain.errors import WorkspaceError
from upheld.hosts.host import Host
from upheld.hosts.registry import CLAUDE_CODE, HOSTS
from upheld.hosts.setup import installing
from upheld.hosts.setup.checkup import places_with_hooks
from upheld.hosts.setup.installing import Audience, SettingsEdit
from upheld.wiring import real_checkouts, real_taps, real_workspace


def _with_place(function: Callable[..., int]) -> Callable[..., int]:
    host = click.option(
        "--host",
        type=click.Choice(list(HOSTS), case_sensitive=False),
        help=f"The program that the agent runs in. Default: {CLAUDE_CODE.name}.",
    )
    user = click.option("--user", is_flag=True, help="Your own settings, for every project.")
    shared = click.option("--shared", is_flag=True, help="The project's settings, to be committed.")
    return host(shared(user(function)))


@click.group()
@shared_options
def hooks() -> None:
    """Have Upheld check each turn of an agent, in Claude Code, Codex and other hosts.

    \b
    Example:
      upheld init && upheld hooks install
    """


@hooks.command()
@_with_place
@with_call
def install(call: CliCall, host: str | None, shared: bool, user: bool) -> int:
    """Add the hooks to a host's settings for this clone, keeping all else in the file.

    \b
    Examples:
      upheld hooks install --user
      upheld hooks install --host codex
    """
    chosen, (audience, root) = HOSTS[host or CLAUDE_CODE.name], _place(shared, user)
    change = installing.install(chosen, audience, root)

    def render() -> None:
        render_installation(change, chosen)
        if shared and chosen is CLAUDE_CODE:
            say("Claude Code reads this file only when it is started in the repository's root.")
        for other in () if host else installing.hosts_without_hooks(root):
            say(f"{other.title} is here too: `upheld hooks install --host {other.name}`.")

    return call.answer(change, render)


@hooks.command()
@_with_place
@with_call
def uninstall(call: CliCall, host: str | None, shared: bool, user: bool) -> int:
    """Remove the hooks from a host's settings for this clone, keeping all else in the file.

    The private copies that experiments use are removed too.

    \b
    Example:
      upheld hooks uninstall --shared
    """
    chosen, (audience, root) = HOSTS[host or CLAUDE_CODE.name], _place(shared, user)
    change = installing.uninstall(chosen, audience, root)
    if root:
        real_checkouts(real_workspace(root)).remove()
        if chosen is CLAUDE_CODE:
            real_taps(lambda: root).remove()

    def render() -> None:
        _render(change, "Removed the hooks from" if change.changed else "The hooks are not in")
        others = (each for each in HOSTS.values() if each is not chosen)
        for other in (each for each in others if places_with_hooks(each, root)):
            say(f"{other.title} still has them: `upheld hooks uninstall --host {other.name}`.")

    return call.answer(change, render)


def _place(shared: bool, user: bool) -> tuple[Audience, str | None]:
    """Whom the hooks are for, and the root of the work tree if there is one."""
    if shared and user:
        raise click.UsageError("Give --shared or --user, not both.")
    if user:
        with suppress(WorkspaceError):
            return Audience.USER, locate(".").root
        return Audience.USER, None
    return Audience.SHARED if shared else Audience.LOCAL, locate(".").root


def render_installation(change: SettingsEdit, host: Host) -> None:
    _render(change, "Installed the hooks in" if change.changed else "The hooks are already in")
    if host.caveat:
        say(host.caveat)


def _render(change: SettingsEdit, lead: str) -> None:
    say(f"{lead} {change.file}.")
    for warning in change.warnings:
        say(f"Warning: {warning}", stderr=True)
