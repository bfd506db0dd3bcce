"""`claims`, `pause`, `resume` and `hook`."""

import click

from upheld.cli.call import CliCall, read_text, with_call
from upheld.cli.output import print_rows, say

MAX_MESSAGE_BYTES = 4 << 20

_CLAIM_KEYS = ("kind", "text", "count", "subset", "whole", "names", "tools", "commit", "ref")


@click.command()
@click.argument("file")
@with_call
def claims(call: CliCall, file: str) -> int:
    """List the claims in a message, without judging them. It needs no repository.

    \b
    Example:
      echo "All 12 tests pass and lint is clean." | upheld claims -
    """
    message = call.engine.claims(read_text(file, MAX_MESSAGE_BYTES))
    found = (*message.claims, *message.testable)
    failing = sorted(message.disclosure.failing)
    disclosure = message.disclosure
    discloses = {"failing": failing, "weakening": disclosure.weakening, "bounds": disclosure.bounds}

    def render() -> None:
        print_rows((claim.kind, claim.text) for claim in found)
        if not found:
            say("It makes no claim.")
        if message.unread:
            say(message.unread_part)
        if failing:
            say(f"It discloses a failure: {', '.join(failing)}.")

    claims = [{key: getattr(claim, key) for key in _CLAIM_KEYS} for claim in found]
    return call.answer({"claims": claims, "discloses": discloses, "unread": message.unread}, render)


@click.command()
@with_call
def pause(call: CliCall) -> int:
    """Let agents stop unchecked in this clone, until `upheld resume`.

    \b
    Example:
      upheld pause
    """
    call.engine.pause()
    return call.answer({"paused": True}, lambda: say("The gate is paused. See `upheld resume`."))


@click.command()
@with_call
def resume(call: CliCall) -> int:
    """Turn the gate on again.

    \b
    Example:
      upheld resume
    """
    call.engine.resume()
    return call.answer({"paused": False}, lambda: say("The gate is on."))


@click.command()
@click.option("--host", metavar="NAME", help="Whose event it is. Default: claude-code.")
@click.option("--event", metavar="NAME", help="Which event it is, if its payload does not say.")
def hook(host: str | None, event: str | None) -> int:
    """Answer one event of an agent's host, read from standard input.

    The client calls this, once `upheld hooks install` has set it up.

    \b
    Example:
      upheld hook < event.json
    """
    from upheld.hosts import entry

    return entry.main(["--host", host or "", "--event", event or ""])
