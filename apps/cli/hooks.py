"""`hooks`: Claude Code's settings."""

import os
from collections.abc import Callable
from contextlib import suppress

import click

from upheld.adapters.git.location import locate
from upheld.cli.call import CliCall, shared_options, with_call
from upheld.cli.output import say
from upheld.domain.errors import WorkspaceError
from upheld.hosts import settings
from upheld.hosts.claude_code import LOCAL_FILE, SHARED_FILE, user_file
from upheld.wiring import real_checkouts, real_taps, real_workspace


def _with_place(function: Callable[..., int]) -> Callable[..., int]:
    user = click.option("--user", is_flag=True, help="Your own settings, for every project.")
    shared = click.option("--shared", is_flag=True, help=f"{SHARED_FILE}, to be committed.")
    return shared(user(function))


@click.group()
@shared_options
def hooks() -> None:
    """Have Claude Code check its claims with Upheld.

    \b
    Example:
      upheld init && upheld hooks install
    """


@hooks.command()
@_with_place
@with_call
def install(call: CliCall, shared: bool, user: bool) -> int:
    """Add the hooks to this repository's local settings, keeping all else in the file.

    \b
    Example:
      upheld hooks install --user
    """
    path, root = _place(shared, user)
    change = settings.install(path, root, portable=shared)
    if root and not (shared or user):
        settings.keep_out_of_git(root)

    def render() -> None:
        _render(change, "Installed the hooks in" if change.changed else "The hooks are already in")
        if shared:
            say("Claude Code reads this file only when it is started in the repository's root.")

    return call.answer(change, render)


@hooks.command()
@_with_place
@with_call
def uninstall(call: CliCall, shared: bool, user: bool) -> int:
    """Remove the hooks from this repository's local settings, keeping all else in the file.

    \b
    Example:
      upheld hooks uninstall --shared
    """
    path, root = _place(shared, user)
    change = settings.uninstall(path, root)
    if root:
        real_taps(lambda: root).remove()
        real_checkouts(real_workspace(root)).remove()
    lead = "Removed the hooks from" if change.changed else "The hooks are not in"
    return call.answer(change, lambda: _render(change, lead))


def _place(shared: bool, user: bool) -> tuple[str, str | None]:
    """The settings file to change, and the root of the work tree if there is one."""
    if shared and user:
        raise click.UsageError("Give --shared or --user, not both.")
    if user:
        with suppress(WorkspaceError):
            return user_file(), locate(".").root
        return user_file(), None
    root = locate(".").root
    return os.path.join(root, SHARED_FILE if shared else LOCAL_FILE), root


def _render(change: settings.SettingsEdit, lead: str) -> None:
    say(f"{lead} {change.file}.")
    for warning in change.warnings:
        say(f"Warning: {warning}", stderr=True)
