"""`sync`: sharing the ledger through a git remote."""

import attrs
import click

from upheld.cli.call import CliCall, with_call
from upheld.cli.output import plain, print_rows, say
from upheld.domain.wording import counted
from upheld.engine.sync.results import Sync


@click.command()
@click.argument("remote", required=False)
@click.option("--dry-run", is_flag=True, help="List what would leave. Send and store nothing.")
@with_call
def sync(call: CliCall, remote: str | None, dry_run: bool) -> int:
    """Exchange pins with a git remote: by default `origin`, or the only one.

    Keys, baits, full logs and blind positions never leave.

    \b
    Example:
      upheld sync --dry-run && upheld sync
    """
    result = call.engine.sync(remote, dry_run=dry_run)
    data = {"ok": result.ok} | attrs.asdict(result)
    return call.answer(data, lambda: _render(result), holds=result.ok)


def _render(result: Sync) -> None:
    sent, received = counted(len(result.sent), "pin"), counted(result.received, "pin")
    if result.dry_run:
        say(f"Would send {sent} to {result.remote}, and receive {received}.")
        for pin in result.sent:
            say(f"  {pin.id[:12]}  {pin.path}")
        if result.sent:
            say("`upheld show PIN` prints all that a pin holds.")
    else:
        say(f"Sent {sent} to {result.remote}, and received {received}.")
    if result.untrusted:
        say("Evidence from these keys does not count here. If you know whose a key is, trust it:")
    for stranger in result.untrusted:
        say(f"  {stranger.command}  # {counted(stranger.evidence, 'run')} by {stranger.id}")
    print_rows((plain(each.kind, "bold red"), each.message) for each in result.problems)
