"""`init`, `accept` and `doctor`."""

import click

from upheld.cli.call import CliCall, with_call
from upheld.cli.output import mark, print_rows, say
from upheld.domain.contracts.model import CONTRACT_FILE
from upheld.engine.doctor import Note
from upheld.engine.gate.health import NEVER_FIRED
from upheld.engine.init import Accepted
from upheld.hosts.setup.checkup import examined
from upheld.hosts.setup.subscriptions import HOSTS


@click.command()
@with_call
def init(call: CliCall) -> int:
    """Set this repository up, from the project's own tooling.

    Writes upheld.toml and makes your key, where either is missing, and accepts the contract.
    It runs no check.

    \b
    Example:
      upheld init
    """
    accepted = call.engine.init()
    return call.answer(accepted, lambda: _render(accepted))


@click.command()
@with_call
def accept(call: CliCall) -> int:
    """Accept the contract as it now stands.

    \b
    Example:
      upheld accept
    """
    accepted = call.engine.accept()
    return call.answer(accepted, lambda: _render(accepted))


@click.command()
@with_call
def doctor(call: CliCall) -> int:
    """Check the set-up, without running any check.

    \b
    Example:
      upheld doctor
    """
    hooks = [finding for host in HOSTS.values() for finding in examined(host, call.root, ".")]
    findings = [*call.engine.doctor(), *hooks]
    if any(each.ok for each in hooks) and all(each.name != NEVER_FIRED.name for each in findings):
        findings.append(NEVER_FIRED)
    ok = all(finding.ok for finding in findings)
    rows = [
        ("note" if isinstance(each, Note) else mark(each.ok), each.name, each.message)
        for each in findings
    ]
    return call.answer({"ok": ok, "findings": findings}, lambda: print_rows(rows), holds=ok)


def _render(accepted: Accepted) -> None:
    say(f"{'Wrote and accepted' if accepted.created else 'Accepted'} {CONTRACT_FILE}.")
    print_rows(
        (
            (name, line if name in accepted.required else f"{line}  (not required)")
            for name, line in accepted.checks.items()
        ),
        indent=2,
    )
    if not accepted.checks:
        say("It has no check yet. Add one, then run `upheld accept`.")
    elif accepted.created:
        say("Commit it, and run `upheld verify`.")
