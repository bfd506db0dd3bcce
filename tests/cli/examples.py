"""The `upheld` commands in a piece of shell, and whether the real command tree takes them."""

import shlex
from itertools import groupby, takewhile

import click

from upheld.cli.program import program

SEPARATORS = {"&&", "||", "|", ";"}
REDIRECTIONS = {"<", ">", ">>"}


def commands_in(script):
    """The words after each `upheld`, redirections included."""
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True) if "upheld " in line else []
        for _, command in groupby(words, SEPARATORS.__contains__):
            name, *rest = command
            if name == "upheld":
                yield rest


def arguments(words):
    return list(takewhile(lambda word: word not in REDIRECTIONS, words))


def parse(words):
    """The path of the command that would run. Raises click's error for bad usage."""
    command, name, rest, context = program, "upheld", arguments(words), None
    while isinstance(command, click.Group):
        context = click.Context(command, context, name)
        rest = click.Command.parse_args(command, context, rest)
        name, command, rest = command.resolve_command(context, rest)
    return command.make_context(name, rest, context).command_path
