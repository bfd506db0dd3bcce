"""The command tree, and the one place where an error becomes a message and an exit code."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import takewhile
from types import FrameType
from typing import Any

import click

from upheld.cli.call import shared_options
from upheld.cli.output import print_error, print_json
from upheld.domain.errors import UpheldError
from upheld.domain.wording import suggestion

BAD_INPUT = 2

# Each command's module, under the heading and in the order that help lists them.
TASKS = {
    "Every day": {
        "status": "status",
        "verify": "checks",
        "prove": "prove",
        "run": "checks",
        "report": "report",
        "pause": "gate",
        "resume": "gate",
    },
    "Set up": {
        "demo": "demo",
        "init": "setup",
        "hooks": "hooks",
        "accept": "setup",
        "doctor": "setup",
    },
    "Work with others": {
        "review": "review",
        "handoff": "handoff",
        "rank": "rank",
        "trust": "trust",
        "sync": "ledger",
    },
    "Read the record": {
        "log": "ledger",
        "show": "ledger",
        "recover": "ledger",
        "audit": "ledger",
        "export": "ledger",
        "claims": "gate",
    },
    "For programs and protocols": {"hook": "gate", "mcp": "mcp", "maip": "maip"},
}
_COMMANDS = {name: module for commands in TASKS.values() for name, module in commands.items()}


class _LazyGroup(click.Group):
    """Imports only the command that is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(
            import_module(f"upheld.cli.{_COMMANDS[cmd_name]}"), cmd_name
        )
        if ctx.resilient_parsing:  # the shell is completing a line
            _offer_paths(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for task, names in TASKS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(task):
                formatter.write_dl(
                    [
                        (name.ljust(width), each.get_short_help_str(200))
                        for name, each in commands
                        if each
                    ]
                )

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in _COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}. {suggestion(args[0], _COMMANDS)}")
        return super().resolve_command(ctx, args)


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="upheld")
@shared_options
def program() -> None:
    """Check an agent's word against signed evidence of what ran on which work tree.

    Exit 0: it holds. Exit 1: it does not hold, or is unknown. Exit 2: bad usage or input.

    \b
    Example:
      upheld init && upheld verify
    """


def run(argv: Sequence[str]) -> int:
    as_json = "--json" in takewhile(lambda word: word != "--", argv)
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115 (the caller closed it)
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):  # not every locale has every character
        sys.stdout.reconfigure(errors="backslashreplace")
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, _unwind)
    try:
        return int(program.main(list(argv), "upheld", standalone_mode=False) or 0)
    except click.ClickException as error:
        if not as_json:
            error.show()
            return BAD_INPUT
        return _refuse(error.format_message(), as_json)
    except UpheldError as error:
        return _refuse(str(error), as_json)
    except click.Abort:
        _refuse("Interrupted. What had not finished was not recorded.", as_json)
        return 128 + signal.SIGINT
    except MemoryError:
        return _refuse("Out of memory. Give a smaller input, or allow more memory.", as_json)
    except OSError as error:
        where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        return _refuse(f"{where}{error.strerror or error}.", as_json)


def _refuse(message: str, as_json: bool) -> int:
    if as_json:
        print_json({"error": message})
    else:
        print_error(message)
    return BAD_INPUT


def _unwind(number: int, frame: FrameType | None) -> None:
    """Leave by an exception, so that a running check's process group is ended too."""
    sys.exit(128 + number)


def _offer_paths(command: click.Command) -> None:
    """Let each parameter that help calls a FILE complete as a path, in subcommands too."""
    for parameter in command.params:
        if "FILE" in f"{parameter.metavar} {parameter.name}".upper():
            parameter.type = click.Path()
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            _offer_paths(subcommand)
