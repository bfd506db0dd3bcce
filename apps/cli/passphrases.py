"""Asking for a passphrase. Never from an argument or the environment, which others can read."""

import sys

import click

from upheld.cli.call import read_text
from upheld.domain.errors import InputError

_MAX_FILE_BYTES = 4 << 10

passphrase_option = click.option(
    "--passphrase-file",
    metavar="FILE",
    help="Read the passphrase from this file's first line (- for standard input).",
)


def read_passphrase(file: str | None, *, confirm: bool = False) -> str:
    """The first line of `file`, or else what the person types at the terminal."""
    if file is None:
        if not (sys.stdin and sys.stdin.isatty()):
            raise InputError(
                "This needs a passphrase. Run it in a terminal, or give --passphrase-file FILE."
            )
        return str(
            click.prompt("Passphrase", hide_input=True, confirmation_prompt=confirm, err=True)
        )
    passphrase = read_text(file, _MAX_FILE_BYTES).partition("\n")[0].removesuffix("\r")
    if not passphrase:
        name = "standard input" if file == "-" else file
        raise InputError(f"The first line of {name} is empty. Put the passphrase there.")
    return passphrase
