"""Taking a case through its steps, up to the report on a round."""

import hashlib
import os
import sys
from collections.abc import Sequence

import click

from upheld.cli.call import (
    CliCall,
    output_option,
    passphrase_option,
    read_passphrase,
    read_text,
    with_call,
)
from upheld.cli.output import plain, print_json, print_rows, say
from upheld.domain.maip.language import Language
from upheld.domain.maip.oversight import Oversight
from upheld.domain.maip.transcript import document_text
from upheld.domain.maip.view import CaseView, Participant
from upheld.domain.maip.vocabulary import (
    CONTRACTS,
    DEFAULT_THRESHOLD,
    DELEGATED_OFFICES,
    RISKS,
    TIERS,
    VALUE_CLASSES,
    VERIFIERS,
)

_evidence = click.option(
    "--evidence", multiple=True, metavar="FILE", help="A text for the dossier. May be repeated."
)

language_option = click.option(
    "--language",
    type=click.Choice([each.value for each in Language], False),
    help="By default, the question's.",
)

_HOURS = click.FloatRange(0, 24 * 365, min_open=True)

MAX_TEXT_BYTES = 16 << 20


@click.command("open")
@click.argument("case")
@click.argument("question")
@_evidence
@click.option("--hash-only", multiple=True, metavar="FILE", help="Evidence that nobody is shown.")
@click.option(
    "--compared",
    multiple=True,
    nargs=2,
    metavar="FILE CONCLUSION",
    help="The same, with what comparing it offline showed.",
)
@click.option(
    "--classify",
    type=click.Choice(list(VALUE_CLASSES), False),
    help="Propose this class of value for the event.",
)
@click.option("--adjudicator", required=True, metavar="NAME", help="The person who will rule.")
@click.option("--bearer", required=True, metavar="NAME", help="Who bears the consequences.")
@click.option("--recorder", metavar="NAME", help="Who records it. By default, your identity.")
@click.option("--reserved", multiple=True, metavar="'R-n: …'", help="A matter for a person alone.")
@click.option(
    "--risk",
    default="medium",
    type=click.Choice(RISKS, False),
    help="How much oversight the result needs: medium.",
)
@click.option("--redact", multiple=True, metavar="NAME", help="Mask this name everywhere.")
@click.option("--keep", multiple=True, metavar="NUMBER", help="Do not mask this amount.")
@with_call
def open_case(
    call: CliCall,
    case: str,
    question: str,
    evidence: tuple[str, ...],
    hash_only: tuple[str, ...],
    compared: tuple[tuple[str, str], ...],
    classify: str | None,
    adjudicator: str,
    bearer: str,
    recorder: str | None,
    reserved: tuple[str, ...],
    risk: str,
    redact: tuple[str, ...],
    keep: tuple[str, ...],
) -> int:
    """Open a case, with you as its orchestrator. With no evidence it stays a draft.

    \b
    Example:
      upheld maip open v2 "Is 2.0 fit to ship?" --evidence notes.md --adjudicator me --bearer team
    """
    status = call.engine.maip.open(
        case,
        question,
        adjudicator=adjudicator,
        bearer=bearer,
        recorder=recorder,
        evidence=_texts(evidence),
        hashes={_name(path): _sha256(path) for path in (*hash_only, *dict(compared))},
        conclusions={_name(path): conclusion for path, conclusion in compared},
        classification=classify,
        reserved=reserved,
        risk=risk,
        redact=redact,
        keep=keep,
    )
    code = answer(call, status)
    if not call.json and any(each[0].isdigit() for each in status.masked):
        say("If a masked number is no personal data, first open it again with --keep NUMBER.")
    return code


@click.command()
@click.argument("case")
@click.argument("agent")
@click.option("--role", required=True, type=click.Choice((*VERIFIERS, *DELEGATED_OFFICES), False))
@click.option("--tier", default="HOT", type=click.Choice(TIERS, case_sensitive=False))
@with_call
def accept(call: CliCall, case: str, agent: str, role: str, tier: str) -> int:
    """Accept a role's behaviour contract as AGENT, whose key is made if it has none here.

    \b
    Example:
      upheld maip accept v2 alpha --role VER-TECH --tier COLD
    """
    status = call.engine.maip.accept(case, agent, role, tier)
    if not call.json:
        contract = CONTRACTS[role]
        say(f"{agent} may send {', '.join(contract.emits)}. Forbidden: {contract.forbidden[0]}.")
    return answer(call, status)


@click.command()
@click.argument("case")
@click.argument("grounds")
@_evidence
@click.option("--name", metavar="CASE", help="The new case's name. By default, CASE-appeal.")
@with_call
def appeal(
    call: CliCall, case: str, grounds: str, evidence: tuple[str, ...], name: str | None
) -> int:
    """Within 30 days of a ruling, open a case on it for verifiers who took no part.

    \b
    Example:
      upheld maip appeal v2 "The benchmark was run on the wrong build." --evidence rerun.txt
    """
    return answer(call, call.engine.maip.appeal(case, grounds, _texts(evidence), name=name))


@click.command()
@click.argument("case", required=False)
@with_call
def status(call: CliCall, case: str | None) -> int:
    """Show where a case stands and what comes next; or list the newest cases.

    \b
    Example:
      upheld maip status v2
    """
    if case is not None:
        return answer(call, call.engine.maip.status(case))
    found = call.engine.maip.list()
    rows = [(each.case, each.state, each.question, _oversight(each)) for each in found]
    return call.answer(
        {"cases": found}, lambda: print_rows(rows) if rows else say("There is no case.")
    )


@click.command()
@click.argument("case")
@output_option
@with_call
def export(call: CliCall, case: str, output: str | None) -> int:
    """Write the signed transcript, which `maip check` reads.

    \b
    Example:
      upheld maip export v2 -o v2.json
    """
    return call.deliver(document_text(call.engine.maip.export(case)), output)


def _texts(paths: Sequence[str]) -> dict[str, str]:
    return {_name(path): read_text(path, MAX_TEXT_BYTES) for path in paths}


def _name(path: str) -> str:
    """What a file is called in the dossier. An absolute path would give its folders away."""
    return os.path.basename(path) if os.path.isabs(path) else path


def _sha256(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@click.command("call")
@click.argument("case")
@click.option(
    "--theta",
    type=click.FloatRange(0.5, 1),
    help="The agreement needed: 0.75, unless the adjudicator signs for another.",
)
@click.option("--scope", multiple=True, metavar="TEXT", help="What may be discussed.")
@click.option("--out-of-scope", multiple=True, metavar="TEXT", help="What may not.")
@click.option("--position-hours", type=_HOURS, help="How long the round may stay blind: 72.")
@click.option("--rebuttal-hours", type=_HOURS, help="How long a challenge may wait: 48.")
@click.option("--challenger", metavar="AGENT", help="By default, the next in turn.")
@click.option("--calibrated", is_flag=True, help="In round 1: weigh confidence by its record.")
@passphrase_option
@with_call
def call_round(
    call: CliCall,
    case: str,
    theta: float | None,
    position_hours: float | None,
    rebuttal_hours: float | None,
    challenger: str | None,
    calibrated: bool,
    scope: tuple[str, ...],
    out_of_scope: tuple[str, ...],
    passphrase_file: str | None,
) -> int:
    """Call the next round.

    \b
    Example:
      upheld maip call v2 --position-hours 4
    """
    can_ask = passphrase_file or (sys.stdin and sys.stdin.isatty())
    moves_theta = theta not in (None, DEFAULT_THRESHOLD) and not call.engine.maip.status(case).round
    status = call.engine.maip.call(
        case,
        theta=theta,
        position_hours=position_hours,
        rebuttal_hours=rebuttal_hours,
        challenger=challenger,
        calibrated=calibrated,
        scope=scope,
        out_of_scope=out_of_scope,
        passphrase=read_passphrase(passphrase_file) if moves_theta and can_ask else None,
    )
    return answer(call, status)


@click.command()
@click.argument("case")
@click.argument("agent")
@language_option
@output_option
@with_call
def packet(call: CliCall, case: str, agent: str, language: str | None, output: str | None) -> int:
    """Write what AGENT should answer next, as one text to paste or attach.

    \b
    Example:
      upheld maip packet v2 alpha -o alpha.md
    """
    made = call.engine.maip.packet(case, agent, language=language)
    if call.json and not output:
        print_json(made)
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

    With --proxy, AGENT may be somebody with no seat, and FILE their statement in prose.

    \b
    Example:
      upheld maip submit v2 alpha reply.txt
    """
    reply = read_text(file, MAX_TEXT_BYTES)
    return answer(call, call.engine.maip.submit(case, agent, reply, proxy=proxy))


@click.command()
@click.argument("case")
@click.argument("agent")
@with_call
def withdraw(call: CliCall, case: str, agent: str) -> int:
    """Take back a position that was submitted by mistake, before the broadcast.

    \b
    Example:
      upheld maip withdraw v2 alpha
    """
    return answer(call, call.engine.maip.withdraw(case, agent))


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
@language_option
@with_call
def probe(call: CliCall, case: str, agent: str, language: str | None, reply: str | None) -> int:
    """Print a question that tests whether AGENT is cold; then judge its reply.

    \b
    Example:
      upheld maip probe v2 alpha
      upheld maip probe v2 alpha --reply reply.txt
    """
    if reply is not None:
        text = read_text(reply, MAX_TEXT_BYTES)
        return answer(call, call.engine.maip.probe_result(case, agent, text))
    question = call.engine.maip.probe(case, agent, language=language)
    return call.answer({"text": question}, lambda: say(question))


def answer(call: CliCall, status: CaseView) -> int:
    return call.answer(status, lambda: render(status))


def render(status: CaseView) -> None:
    where = f", round {status.round}" if status.round else ""
    say(plain(status.state, "bold"), f"  {status.case}{where}  {status.verdict or ''}".rstrip())
    print_rows((_row(status, each) for each in status.participants), indent=2)
    if report := status.report:
        say(f"Agreement {report['weighted_agreement']}, of {report['threshold']} needed.")
        for objection in report["blocking_objections"]:
            say(f"  {objection}")
    for refusal in status.refusals:
        if refusal.get("level") in ("L2", "L3"):
            say(f"Penalty {refusal['level']} on {refusal['agent']}, by §{refusal['clause']}.")
    for flaw in status.flaws:
        say(f"Flaw by §{flaw.clause}: {flaw.agent} {flaw.reason}.")
    for appeal_case, state in status.appeals.items():
        say(f"Appealed in {appeal_case}, which is at {state}.")
    if status.masked:
        say(f"Masked: {', '.join(status.masked)}.")
    if status.classification:
        say(f"Proposed class: {status.classification}.")
    if _oversight(status):
        say(f"The result is {status.oversight}.")
    say(plain("Next: ", "dim"), status.next)


def _oversight(status: CaseView) -> str:
    return "" if status.oversight is Oversight.NO_RESULT else status.oversight


def _row(status: CaseView, participant: Participant) -> tuple[str, ...]:
    facts = {
        "filed": participant.filed,
        "challenger": participant.agent == status.challenger,
        "probed": participant.probed,
        "has left the panel": participant.departed,
        f"trust {participant.trust:g}": participant.trust != 1,
    }
    remarks = ", ".join(fact for fact, holds in facts.items() if holds)
    return participant.agent, participant.role, participant.tier, remarks


COMMANDS = [
    open_case,
    accept,
    appeal,
    status,
    export,
    call_round,
    packet,
    submit,
    withdraw,
    broadcast,
    report,
    probe,
]
