"""The steps of a round."""

import click
from attrs import asdict

from upheld.cli.call import CliCall, read_text, with_call
from upheld.cli.maip.showing import MAX_TEXT_BYTES, answer
from upheld.cli.output import print_json, say

_HOURS = click.FloatRange(0, 24 * 365, min_open=True)


@click.command("call")
@click.argument("case")
@click.option("--theta", type=click.FloatRange(0.5, 1), help="The agreement needed: 0.75.")
@click.option("--position-hours", type=_HOURS, help="How long the round may stay blind: 72.")
@click.option("--rebuttal-hours", type=_HOURS, help="How long a challenge may wait: 48.")
@click.option("--challenger", metavar="AGENT", help="By default, the next in turn.")
@click.option("--calibrated", is_flag=True, help="In round 1: weigh confidence by its record.")
@with_call
def call_round(
    call: CliCall,
    case: str,
    theta: float | None,
    position_hours: float | None,
    rebuttal_hours: float | None,
    challenger: str | None,
    calibrated: bool,
) -> int:
    """Call the next round.

    \b
    Example:
      upheld maip call v2 --position-hours 4
    """
    status = call.engine.maip.call(
        case,
        theta=theta,
        position_hours=position_hours,
        rebuttal_hours=rebuttal_hours,
        challenger=challenger,
        calibrated=calibrated,
    )
    return answer(call, status)


@click.command()
@click.argument("case")
@click.argument("agent")
@click.option("-o", "--output", metavar="FILE", help="Write it here, not to standard output.")
@with_call
def packet(call: CliCall, case: str, agent: str, output: str | None) -> int:
    """Write what AGENT should answer next, as one text to paste or attach.

    \b
    Example:
      upheld maip packet v2 alpha -o alpha.md
    """
    made = call.engine.maip.packet(case, agent)
    if call.json and not output:
        print_json(asdict(made) | {"text": made.text})
        return 0
    return call.deliver(made.text, output)


@click.command()
@click.argument("case")
@click.argument("agent")
@click.argument("file")
@click.option("--proxy", metavar="NAME", help="Who took it down for somebody who is offline.")
@with_call
def submit(call: CliCall, case: str, agent: str, file: str, proxy: str | None) -> int:
    """Submit AGENT's reply: a position, challenge, rebuttal or receipt, as JSON among any prose.

    \b
    Example:
      upheld maip submit v2 alpha reply.txt
    """
    reply = read_text(file, MAX_TEXT_BYTES)
    return answer(call, call.engine.maip.submit(case, agent, reply, proxy=proxy))


@click.command()
@click.argument("case")
@with_call
def broadcast(call: CliCall, case: str) -> int:
    """End the blind period, once all have filed or the deadline has passed.

    \b
    Example:
      upheld maip broadcast v2
    """
    return answer(call, call.engine.maip.broadcast(case))


@click.command()
@click.argument("case")
@click.option("--void", is_flag=True, help="Do not wait for the challenger, who loses trust.")
@with_call
def report(call: CliCall, case: str, void: bool) -> int:
    """Tally the round.

    \b
    Example:
      upheld maip report v2
    """
    return answer(call, call.engine.maip.report(case, void=void))


@click.command()
@click.argument("case")
@click.argument("agent")
@click.option("--reply", metavar="FILE", help="Judge what it answered.")
@with_call
def probe(call: CliCall, case: str, agent: str, reply: str | None) -> int:
    """Print a question that tests whether AGENT is cold; then judge its reply.

    \b
    Example:
      upheld maip probe v2 alpha
      upheld maip probe v2 alpha --reply reply.txt
    """
    if reply is not None:
        text = read_text(reply, MAX_TEXT_BYTES)
        return answer(call, call.engine.maip.probe_result(case, agent, text))
    question = call.engine.maip.probe(case, agent)
    return call.answer({"text": question}, lambda: say(question))


COMMANDS = [call_round, packet, submit, broadcast, report, probe]
