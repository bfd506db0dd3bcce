"""The steps that are a person's. With these, `--as` names the human's key."""

from typing import Any

import click

from upheld.cli.call import CliCall, passphrase_option, read_passphrase, with_call
from upheld.cli.maip.cases import answer
from upheld.domain.verdicts import Verdict

_CAUSES = ("evidence-withdrawn", "collusion", "proxy-denied", "fingerprint", "other")


@click.command()
@click.argument("case")
@click.argument("verdict", type=click.Choice([each.value for each in Verdict], False))
@click.argument("decision")
@click.option("--basis", help="What the ruling rests on. By default, the convergence report.")
@click.option("--scope", help="What the ruling binds. By default, this case.")
@click.option("--effective-from", metavar="DATE", help="When it takes effect. By default, now.")
@click.option("--irrevocable", is_flag=True, help="Record it as final, but for new evidence.")
@passphrase_option
@with_call
def adjudicate(
    call: CliCall,
    case: str,
    verdict: str,
    decision: str,
    irrevocable: bool,
    passphrase_file: str | None,
    **terms: Any,
) -> int:
    """Rule on a case that has converged.

    \b
    Example:
      upheld maip adjudicate v2 PASS "Ship it."
    """
    human = _human(call, passphrase_file)
    return answer(
        call,
        call.engine.maip.adjudicate(
            case, verdict, decision, revocable=not irrevocable, **terms, **human
        ),
    )


@click.command()
@click.argument("case")
@passphrase_option
@with_call
def release(call: CliCall, case: str, passphrase_file: str | None) -> int:
    """Publish a ruling that two probed cold parties support.

    \b
    Example:
      upheld maip release v2
    """
    human = _human(call, passphrase_file)
    return answer(call, call.engine.maip.release(case, **human))


@click.command()
@click.argument("case")
@click.argument("reason")
@click.option("--evidence", multiple=True, required=True, metavar="REF", help="What overturns it.")
@passphrase_option
@with_call
def revoke(
    call: CliCall, case: str, reason: str, evidence: tuple[str, ...], passphrase_file: str | None
) -> int:
    """Withdraw a ruling that is published or overturned. Nothing is deleted.

    \b
    Example:
      upheld maip revoke v2 "The build was not the tagged one." --evidence rebuild.log
    """
    human = _human(call, passphrase_file)
    return answer(call, call.engine.maip.revoke(case, reason, evidence, **human))


@click.command()
@click.argument("case")
@click.argument("reason")
@click.option("--cause", default="other", type=click.Choice(_CAUSES, case_sensitive=False))
@with_call
def suspend(call: CliCall, case: str, reason: str, cause: str) -> int:
    """Stop a case until somebody has looked into it.

    \b
    Example:
      upheld maip suspend v2 "The log was retracted." --cause evidence-withdrawn
    """
    return answer(call, call.engine.maip.suspend(case, cause, reason))


@click.command()
@click.argument("case")
@click.argument("reason")
@with_call
def resume(call: CliCall, case: str, reason: str) -> int:
    """Take a suspended case up where it was.

    \b
    Example:
      upheld maip resume v2 "The log was confirmed."
    """
    return answer(call, call.engine.maip.resume(case, reason))


@click.command()
@click.argument("case")
@click.argument("verdict", type=click.Choice([each.value for each in Verdict], False))
@passphrase_option
@with_call
def outcome(call: CliCall, case: str, verdict: str, passphrase_file: str | None) -> int:
    """Record, for the ranking, what was true in a case that did not converge.

    \b
    Example:
      upheld maip outcome review-1a2b3c4d FAIL
    """
    human = _human(call, passphrase_file)
    return answer(call, call.engine.maip.outcome(case, verdict, **human))


@click.command()
@click.argument("case")
@click.argument("agent")
@click.argument("reason")
@passphrase_option
@with_call
def restore(call: CliCall, case: str, agent: str, reason: str, passphrase_file: str | None) -> int:
    """Let AGENT, which took a bait in this case, be probed again and count as cold.

    \b
    Example:
      upheld maip restore v2 alpha "The trap's answer was in a public paper."
    """
    human = _human(call, passphrase_file)
    return answer(call, call.engine.maip.restore(case, agent, reason, **human))


@click.command()
@click.argument("case")
@passphrase_option
@with_call
def seen(call: CliCall, case: str, passphrase_file: str | None) -> int:
    """Sign that you have read the report, which makes a result of medium risk usable.

    \b
    Example:
      upheld maip seen v2
    """
    human = _human(call, passphrase_file)
    return answer(call, call.engine.maip.seen(case, **human))


def _human(call: CliCall, passphrase_file: str | None) -> dict[str, Any]:
    """The human's name and passphrase. `--as` names the human, and the default key records."""
    name, call.identity = call.identity, None
    return {"human": name, "passphrase": read_passphrase(passphrase_file)}


COMMANDS = [adjudicate, release, revoke, outcome, restore, seen, suspend, resume]
