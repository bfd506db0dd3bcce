"""`maip pre-review`."""

import os
from collections.abc import Mapping
from typing import Any

import click

from upheld.cli.call import CliCall, read_text, with_call
from upheld.cli.output import badge, print_rows, say
from upheld.domain.errors import InputError
from upheld.domain.maip.pre_review import CHECKLIST, read_answers, read_proposal
from upheld.domain.verdicts import Verdict
from upheld.engine.maip.pre_review import give_opinion

_MAX_PROPOSAL_BYTES = 1 << 20
_MAX_ATTACHMENT_BYTES = 16 << 20


@click.command("pre-review")
@click.argument("file", metavar="PROPOSAL")
@click.option("--reviewer", required=True, metavar="NAME", help="Who reviews it, as REV.")
@click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="ITEM=VERDICT",
    help="The reviewer's judgement of one item. May be repeated.",
)
@with_call
def pre_review(call: CliCall, file: str, reviewer: str, answers: tuple[str, ...]) -> int:
    """Check a proposed amendment to the protocol, and write an opinion for the adjudicator.

    PROPOSAL is a JSON object with proposer, target_doc, target_sha256, base_version,
    proposed_version, version_note, breaking, diff, round and responsibility_chain.

    \b
    Example:
      upheld maip pre-review proposal.json --reviewer review-desk --answer C-7=PASS
    """
    folder = os.path.realpath(os.path.dirname(file))
    source = read_text(file, _MAX_PROPOSAL_BYTES)
    proposal = read_proposal(source, lambda name: _attachment(folder, name))
    opinion = give_opinion(
        call.context, proposal, reviewer, read_answers(answers), record=bool(call.root)
    )
    document, pin = opinion.document, opinion.pin
    return call.answer(document | {"pin": pin}, lambda: _render(document, pin), holds=bool(opinion))


def _attachment(folder: str, name: str) -> str:
    """A file that the proposal names. It may name only what came with it, in its folder."""
    path = os.path.realpath(os.path.join(folder, name)) if "\0" not in name else folder
    if os.path.commonpath([folder, path]) != folder or not os.path.isfile(path):
        raise InputError(f"The proposal names {name[:200]!r}, which is no file within {folder}.")
    return read_text(path, _MAX_ATTACHMENT_BYTES, keep_bom=True)


def _render(opinion: Mapping[str, Any], pin: str | None) -> None:
    print_rows(
        (
            number,
            badge(Verdict(verdict)),
            f"{CHECKLIST[number].subject}. {opinion['reasons'][number]}",
        )
        for number, verdict in opinion["checklist"].items()
    )
    say(f"Opinion for {opinion['forward_to']}: {opinion['verdict']}. {opinion['summary']}")
    say(f"Pinned as {pin[:12]}." if pin else "Not recorded: there is no repository here.")
