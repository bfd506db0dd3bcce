"""`init`, `accept` and `doctor`."""

from collections.abc import Iterator

import click

from upheld.cli.call import CliCall, with_call
from upheld.cli.hooks import render_installation
from upheld.cli.output import as_json, mark, print_note, print_rows, say
from upheld.domain.contracts.model import CONTRACT_FILE, Check, Contract
from upheld.engine.context import Context
from upheld.engine.contracts import contract_on_disk
from upheld.engine.doctor import diagnose_confinement, diagnose_machine, is_installed
from upheld.engine.gate.health import NEVER_FIRED
from upheld.engine.init import Accepted
from upheld.hosts.registry import CLAUDE_CODE, HOSTS
from upheld.hosts.setup import installing
from upheld.hosts.setup.checkup import examined, places_with_hooks
from upheld.hosts.setup.installing import Audience
from upheld.wiring import real_machine


@click.command()
@click.option(
    "--hooks",
    "host",
    type=click.Choice(list(HOSTS), case_sensitive=False),
    is_flag=False,
    flag_value=CLAUDE_CODE.name,
    help=f"Also install the hooks, for {CLAUDE_CODE.name} or the host that you name.",
)
@with_call
def init(call: CliCall, host: str | None) -> int:
    """Set this repository up, from the project's own tooling.

    Writes upheld.toml and makes your key, where either is missing, and accepts the contract.
    It runs no check.

    \b
    Examples:
      upheld init --hooks
      upheld init --hooks codex
    """
    accepted = call.engine.init()
    edit = installing.install(HOSTS[host], Audience.LOCAL, call.root) if host else None

    def render() -> None:
        _render(accepted, call.context)
        say(diagnose_confinement(call.context.commands.confiner()).message)
        if host and edit:
            render_installation(edit, HOSTS[host])
        steps = _next_steps(accepted, call.root)
        say("\nNext:")
        print_rows(((f"{number}.", step) for number, step in enumerate(steps, start=1)), indent=2)

    return call.answer(as_json(accepted) | ({"hooks": edit} if edit else {}), render)


@click.command()
@with_call
def accept(call: CliCall) -> int:
    """Accept the contract as it now stands.

    \b
    Example:
      upheld accept
    """
    accepted = call.engine.accept()
    return call.answer(accepted, lambda: _render(accepted, call.context))


@click.command()
@with_call
def doctor(call: CliCall) -> int:
    """Check the set-up, without running any check.

    \b
    Example:
      upheld doctor
    """
    hooks = [finding for host in HOSTS.values() for finding in examined(host, call.root, ".")]
    findings = list(call.engine.doctor())
    if call.root:
        findings += diagnose_machine(real_machine(call.root, call.ledger))
    findings += [diagnose_confinement(call.context.commands.confiner()), *hooks]
    if any(each.ok for each in hooks) and all(each.name != NEVER_FIRED.name for each in findings):
        findings.append(NEVER_FIRED)
    ok = all(finding.ok for finding in findings)
    rows = [
        ("note" if each.is_note else mark(each.ok), each.name, each.message) for each in findings
    ]
    return call.answer({"ok": ok, "findings": findings}, lambda: print_rows(rows), holds=ok)


def _render(accepted: Accepted, context: Context) -> None:
    say(f"{'Wrote and accepted' if accepted.created else 'Accepted'} {CONTRACT_FILE}.")
    contract = contract_on_disk(context)
    print_rows(((each.name, _described(each, contract)) for each in contract.checks), indent=2)
    for check in contract.required if accepted.created else ():
        if not (found := is_installed(context, check)).ok:
            print_note(f"The check `{check.name}` cannot start yet. {found.message}")
    if not accepted.checks:
        say("It has no check yet. Add one, then run `upheld accept`.")


def _described(check: Check, contract: Contract) -> str:
    remarks = {
        f"in {check.cwd}": check.cwd != ".",
        "rewrites files": bool(check.writes),
        "never started unasked": not check.unasked,
        "not required": check not in contract.required,
    }
    said = ", ".join(remark for remark, applies in remarks.items() if applies)
    return f"{check.run}  ({said})" if said else check.run


def _next_steps(accepted: Accepted, root: str | None) -> Iterator[str]:
    if accepted.created:
        yield f"Read {CONTRACT_FILE} and commit it. After any edit to it, run `upheld accept`."
    yield "Run `upheld verify` to see the checks pass."
    if any(places_with_hooks(host, root) for host in HOSTS.values()):
        yield "Start your agent here. Each turn that changes a file ends with a receipt."
    else:
        yield "Run `upheld hooks install`, so that each turn of your agent is checked."
