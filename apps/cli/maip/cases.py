"""Opening a case, joining it, and reading it."""

import hashlib
import json
import os
from collections.abc import Sequence

import click

from upheld.cli.call import CliCall, read_text, with_call
from upheld.cli.maip.showing import MAX_TEXT_BYTES, answer
from upheld.cli.output import print_rows, say
from upheld.domain.maip.vocabulary import CONTRACTS, TIERS, VERIFIERS

_evidence = click.option(
    "--evidence", multiple=True, metavar="FILE", help="A text for the dossier. May be repeated."
)


@click.command("open")
@click.argument("case")
@click.argument("question")
@_evidence
@click.option("--hash-only", multiple=True, metavar="FILE", help="Evidence that nobody is shown.")
@click.option("--adjudicator", required=True, metavar="NAME", help="The person who will rule.")
@click.option("--bearer", required=True, metavar="NAME", help="Who bears the consequences.")
@click.option("--recorder", metavar="NAME", help="Who records it. By default, your identity.")
@click.option("--reserved", multiple=True, metavar="'R-n: …'", help="A matter for a person alone.")
@click.option("--risk", default="medium", type=click.Choice(["low", "medium", "high"], False))
@click.option("--redact", multiple=True, metavar="NAME", help="Mask this name everywhere.")
@with_call
def open_case(
    call: CliCall,
    case: str,
    question: str,
    evidence: tuple[str, ...],
    hash_only: tuple[str, ...],
    adjudicator: str,
    bearer: str,
    recorder: str | None,
    reserved: tuple[str, ...],
    risk: str,
    redact: tuple[str, ...],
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
        hashes={_name(path): _sha256(path) for path in hash_only},
        reserved=reserved,
        risk=risk,
        redact=redact,
    )
    return answer(call, status)


@click.command()
@click.argument("case")
@click.argument("agent")
@click.option("--role", required=True, type=click.Choice(VERIFIERS, case_sensitive=False))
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
    rows = [(each.case, each.state, each.question) for each in found]
    return call.answer(
        {"cases": found}, lambda: print_rows(rows) if rows else say("There is no case.")
    )


@click.command()
@click.argument("case")
@click.option("-o", "--output", metavar="FILE", help="Write it here, not to standard output.")
@with_call
def export(call: CliCall, case: str, output: str | None) -> int:
    """Write the signed transcript, which `maip check` reads.

    \b
    Example:
      upheld maip export v2 -o v2.json
    """
    text = json.dumps(call.engine.maip.export(case), ensure_ascii=False, indent=2)
    return call.deliver(text + "\n", output)


def _texts(paths: Sequence[str]) -> dict[str, str]:
    return {_name(path): read_text(path, MAX_TEXT_BYTES) for path in paths}


def _name(path: str) -> str:
    """The folders above this one are nobody's business."""
    return os.path.basename(path) if os.path.isabs(path) else path


def _sha256(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


COMMANDS = [open_case, accept, appeal, status, export]
