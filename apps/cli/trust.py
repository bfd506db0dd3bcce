"""`trust`: identities, and the keys that count."""

import os

import click

from upheld.cli.call import (
    CliCall,
    passphrase_option,
    read_passphrase,
    read_text,
    shared_options,
    with_call,
)
from upheld.cli.output import print_rows, say
from upheld.domain.errors import InputError
from upheld.domain.trust.identities import Identity, read_identity
from upheld.domain.trust.keys import Grant, Purpose
from upheld.domain.wording import counted
from upheld.engine.rank import Reputation
from upheld.engine.trust import known_identity

_MAX_IDENTITY_BYTES = 64 << 10

_purposes = click.option(
    "--for",
    "purposes",
    multiple=True,
    type=click.Choice([purpose.value for purpose in Purpose], case_sensitive=False),
    help="Only for this purpose. May be repeated.",
)


@click.group()
@shared_options
def trust() -> None:
    """Make identities, and say whose keys count.

    \b
    Example:
      upheld trust export > alice.pub     # on Alice's machine
      upheld trust add alice.pub --name alice
    """


@trust.command()
@click.argument("name")
@click.option("--human", is_flag=True, help="Protect it by a passphrase, and trust it for rulings.")
@passphrase_option
@with_call
def new(call: CliCall, name: str, human: bool, passphrase_file: str | None) -> int:
    """Make a local identity, unless it exists, and print its public line.

    \b
    Example:
      upheld trust new ci && upheld run --as ci tests
      upheld trust new alice --human
    """
    if human:
        identity = call.engine.human(name, read_passphrase(passphrase_file, confirm=True))
    elif passphrase_file is not None:
        raise InputError("Only a human's key has a passphrase. Add --human.")
    else:
        identity = call.engine.identity(name, create=True)
    return call.answer(identity, lambda: say(identity.line))


@trust.command()
@click.argument("name", required=False)
@click.option("--pem", is_flag=True, help="Print the key as SPKI PEM.")
@with_call
def export(call: CliCall, name: str | None, pem: bool) -> int:
    """Print a local identity's public line, for others to trust.

    \b
    Example:
      upheld trust export > me.pub
    """
    identity = call.engine.identity(name)
    text = identity.pem.strip() if pem else identity.line
    return call.answer(identity, lambda: say(text))


@trust.command()
@click.argument("who")
@click.option("--name", help="What to call the key here.")
@_purposes
@with_call
def add(call: CliCall, who: str, name: str | None, purposes: tuple[str, ...]) -> int:
    """Believe a key. WHO is a local name, a public line, or a file (or -) that holds one.

    \b
    Example:
      upheld trust add ci.pub --name ci --for evidence
    """
    _refuse_two_meanings(call, who)
    grant = call.engine.trust(named_identity(call, who), name=name, purposes=purposes)
    return call.answer(grant, lambda: print_rows([_row(grant)]))


@trust.command()
@click.argument("who")
@_purposes
@with_call
def revoke(call: CliCall, who: str, purposes: tuple[str, ...]) -> int:
    """Stop believing a key. Its records stay, and no longer count.

    \b
    Example:
      upheld trust revoke ci
    """
    grant = call.engine.revoke(named_identity(call, who), purposes=purposes)
    return call.answer(grant, lambda: print_rows([_row(grant)]))


@trust.command("list")
@with_call
def list_keys(call: CliCall) -> int:
    """List the keys that are or were trusted, and for what.

    \b
    Example:
      upheld trust list
    """
    grants = call.engine.trusted()
    data = {"keys": grants}
    return call.answer(data, lambda: print_rows(map(_row, grants)))


def named_identity(call: CliCall, who: str) -> str:
    """`who` itself, or the public line in the file of that name. A known name comes first."""
    if who == "-" or (os.path.isfile(who) and not known_identity(call.context, who)):
        return _identity_in(who).line
    return who


def _refuse_two_meanings(call: CliCall, who: str) -> None:
    """Refuse a name that is also a file with another key, which may be its replacement."""
    if not os.path.isfile(who) or not (known := known_identity(call.context, who)):
        return
    try:
        in_file = _identity_in(who)
    except InputError:
        return
    if in_file.key != known.key:
        raise InputError(
            f"{who!r} names a known key, and a file that holds another. "
            f"Write ./{who} for the file, or ed25519:{known.key} for the known key."
        )


def _identity_in(path: str) -> Identity:
    return read_identity(read_text(path, _MAX_IDENTITY_BYTES))


def _row(grant: Grant) -> tuple[str, str, str]:
    standing = f"trusted for {', '.join(grant.purposes)}" if grant.purposes else "revoked"
    return grant.identity.name, grant.identity.id, standing


@trust.command()
@click.argument("agent")
@with_call
def show(call: CliCall, agent: str) -> int:
    """Show a reviewer's trust coefficient and calibration, with each event behind them.

    \b
    Example:
      upheld trust show alpha
    """
    reputation = call.engine.ranking.reputation(agent)
    return call.answer(reputation, lambda: _render_reputation(reputation))


def _render_reputation(reputation: Reputation) -> None:
    say(f"{reputation.agent}: trust {reputation.coefficient:g}")
    rows = [(f"×{e.factor:g}", e.case, f"§{e.clause}", e.reason) for e in reputation.events]
    print_rows(rows or [("No trusted case has changed it.",)], indent=2)
    calibration = reputation.calibration
    if calibration.brier is not None:
        figures = f"Brier score {calibration.brier:.3f}, factor {calibration.factor:.2f}"
        say(f"Calibration on {counted(calibration.n, 'ruling')}: {figures}")
        curve = [
            (f"said {b.stated:.0%}", f"upheld {b.observed:.0%}", f"n={b.n}")
            for b in calibration.curve
        ]
        print_rows(curve, indent=2)
