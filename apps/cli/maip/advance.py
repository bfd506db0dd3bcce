"""`maip advance`: a case by a folder of packets and pasted replies."""

from pathlib import Path

import click

from upheld.cli.call import CliCall, read_text, with_call, write_file
from upheld.cli.maip.cases import MAX_TEXT_BYTES, language_option, render
from upheld.cli.output import print_rows, say
from upheld.domain.maip.vocabulary import TIERS, VERIFIERS
from upheld.engine.maip.advance import Progress


@click.command()
@click.argument("case")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--seat",
    "seats",
    multiple=True,
    type=(str, click.Choice(VERIFIERS, False), click.Choice(TIERS, False)),
    metavar="AGENT ROLE TIER",
    help="Accept this contract first. May be repeated.",
)
@language_option
@with_call
def advance(
    call: CliCall,
    case: str,
    folder: Path,
    seats: tuple[tuple[str, str, str], ...],
    language: str | None,
) -> int:
    """Take the replies in FOLDER and every step that is due, and write the next packets there.

    Paste the reply to NAME.md into NAME.txt. Exits 1 if a reply was not taken.

    \b
    Example:
      upheld maip advance v2 desk --seat alpha VER-TECH COLD
    """
    files = sorted(p for p in folder.glob("*.[tT][xX][tT]") if p.is_file() and p.stat().st_size)
    files = [path for path in files if not _answers_another_case(path, case)]
    progress = call.engine.maip.advance(
        case,
        {path.stem: read_text(str(path), MAX_TEXT_BYTES) for path in files},
        seats={agent: (role, tier) for agent, role, tier in seats},
        language=language,
    )
    if not folder.exists():
        folder.mkdir(parents=True)
        write_file(str(folder / ".gitignore"), "*\n")  # it holds baits and blind positions
    for request in progress.requests:
        write_file(str(folder / f"{request.name}.md"), request.text)
        (folder / f"{request.name}.txt").touch()
    return call.answer(progress, lambda: _render(progress, folder), holds=not progress.problems)


def _answers_another_case(reply: Path, case: str) -> bool:
    return not reply.name.startswith(f"{case}-") and reply.with_suffix(".md").exists()


def _render(progress: Progress, folder: Path) -> None:
    for step in progress.steps:
        say(step)
    render(progress.status)
    if progress.requests:
        say("Send each packet, paste its reply into the .txt beside it, and run this again:")
        print_rows(
            (
                (each.agent, str(folder / f"{each.name}.md"), "" if each.required else "optional")
                for each in progress.requests
            ),
            indent=2,
        )
    for name, problem in progress.problems.items():
        say(f"Not taken, {name}: {problem}")
    if progress.to_sign:
        say(f"The adjudicator signs: {progress.to_sign}")
