"""What the shell may offer for a parameter, beyond the names and choices that click knows."""

import click


def offer_paths(command: click.Command) -> None:
    """Let each parameter that help calls a FILE complete as a path, in subcommands too."""
    for parameter in command.params:
        if "FILE" in f"{parameter.metavar} {parameter.name}".upper():
            parameter.type = click.Path()
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            offer_paths(subcommand)
