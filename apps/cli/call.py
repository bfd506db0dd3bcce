"""One call of the program: its shared options, its engine and its way of answering."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

import click

from upheld.adapters.files import DiskFiles
from upheld.adapters.git.workspace import GitWorkspace
from upheld.cli.output import print_json, say
from upheld.cli.own_logs import own_logs
from upheld.domain.errors import InputError, WorkspaceError
from upheld.domain.trust.identities import DEFAULT_IDENTITY
from upheld.domain.wording import printable
from upheld.engine.context import Context
from upheld.engine.facade import Engine
from upheld.ports import Ports
from upheld.wiring import real_ports, real_workspace

Function = TypeVar("Function", bound=Callable[..., Any])

MAX_INPUT_BYTES = 64 << 20  # of a file that a command is given to read
_MAX_PASSPHRASE_BYTES = 4 << 10

output_option = click.option(
    "-o", "--output", metavar="FILE", help="Write it here, not to standard output."
)
old_records_option = click.option(
    "--with-old-records",
    is_flag=True,
    help="Also send earlier releases' records that hold output or a private note.",
)
passphrase_option = click.option(
    "--passphrase-file",
    metavar="FILE",
    help="Read the passphrase from this file's first line (- for standard input).",
)


class CliCall:
    """Its attributes are the shared options, which click fills in as it reads the line."""

    json = False
    verbose = False
    ledger: str | None = None
    identity: str | None = None
    indexer: str | None = None
    _logs: tuple[str, ...] = ()

    @cached_property
    def engine(self) -> Engine:
        return Engine(**self._ports, identity=self.identity or DEFAULT_IDENTITY)

    @property
    def context(self) -> Context:
        """For the use cases that only the command line offers."""
        return Context(**self._ports, identity=self.identity or DEFAULT_IDENTITY)

    @property
    def folder(self) -> str:
        """The current folder, from the root of the work tree."""
        return self.from_root(".")

    def from_root(self, path: str) -> str:
        """A path as the user gave it, from the root of the work tree."""
        folder, name = os.path.split(os.path.abspath(path))
        located = os.path.join(os.path.realpath(folder), name)
        return os.path.relpath(located, os.path.realpath(self._workspace.root))

    @property
    def root(self) -> str | None:
        """The root of the work tree, if this is one."""
        with suppress(WorkspaceError):
            return self._workspace.root
        return None

    def tree(self) -> str | None:
        """The work tree's fingerprint as it is now, if this is one."""
        return self._workspace.fingerprint() if self.root else None

    def disregard_own_logs(self) -> None:
        """Keep this command's redirected output from counting as a change. Call it first."""
        self._logs = tuple(own_logs(self._workspace))

    def answer(self, data: Any, render: Callable[[], None], *, holds: bool = True) -> int:
        """Print `data` as JSON, or else render it for a person. Returns the exit code."""
        if self.json:
            print_json(data)
        else:
            render()
        return 0 if holds else 1

    def deliver(self, text: str, path: str | None) -> int:
        """Write a document to a file, or else to standard output."""
        if path is None or path == "-":
            click.echo(printable(text) if sys.stdout.isatty() else text, nl=False)
            return 0
        write_file(path, text)
        return self.answer({"file": path}, lambda: say(f"Wrote {path}."))

    @cached_property
    def _workspace(self) -> GitWorkspace:
        return real_workspace(".", self.ledger)

    @cached_property
    def _ports(self) -> Ports:
        ports = real_ports(".", self.ledger, self.indexer, logs=self._logs)
        if not self.verbose:
            return ports
        from upheld.cli.tracing import traced  # structlog is slow to import

        return traced(ports)


def shared_options(function: Function) -> Function:
    """Options that mean the same before a command's name as after it."""

    def remember(context: click.Context, option: click.Parameter, value: Any) -> None:
        if value:
            setattr(context.ensure_object(CliCall), str(option.name), value)

    def option(*names: str, **settings: Any) -> Callable[[Function], Function]:
        return click.option(*names, callback=remember, expose_value=False, **settings)

    for add in (
        option("-v", "--verbose", is_flag=True, help="Log each step on standard error."),
        option("--as", "identity", metavar="NAME", help="Act as this local identity."),
        option("--ledger", metavar="FILE", help="Use this ledger (or set UPHELD_LEDGER)."),
        option("--json", is_flag=True, help="Print one JSON object, errors included."),
    ):
        function = add(function)
    return function


def with_call(function: Callable[..., int]) -> Callable[..., int]:
    """Give a command the shared options, and the Call as its first argument."""
    return shared_options(click.make_pass_decorator(CliCall, ensure=True)(function))


def write_file(path: str, text: str) -> None:
    """Write a file whole, or not at all."""
    DiskFiles(os.getcwd).write(path, text.encode())


def read_bytes(path: str, limit: int) -> bytes:
    """The content of a file that the user names, or of standard input for `-`."""
    with click.open_file(path, "rb") as file:
        content: bytes = file.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"{name_of(path)} is over the limit of {limit:,} bytes.")
    return content


def read_text(path: str, limit: int, *, keep_bom: bool = False) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8" if keep_bom else "utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{name_of(path)} is not UTF-8. Save it again in that encoding.") from None


def name_of(path: str) -> str:
    return "Standard input" if path == "-" else path


def read_passphrase(file: str | None, *, confirm: bool = False) -> str:
    """The first line of `file`, or else what is typed: others can read arguments and variables."""
    if file is None:
        if not (sys.stdin and sys.stdin.isatty()):
            raise InputError(
                "This needs a passphrase. Run it in a terminal, or give --passphrase-file FILE."
            )
        return str(
            click.prompt("Passphrase", hide_input=True, confirmation_prompt=confirm, err=True)
        )
    passphrase = read_text(file, _MAX_PASSPHRASE_BYTES).partition("\n")[0].removesuffix("\r")
    if not passphrase:
        name = "standard input" if file == "-" else file
        raise InputError(f"The first line of {name} is empty. Put the passphrase there.")
    return passphrase
