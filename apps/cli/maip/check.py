"""`maip check`: the referee, which needs no repository and no key."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click
from rich.text import Text

from upheld.cli.call import MAX_INPUT_BYTES, CliCall, name_of, read_text, with_call, write_file
from upheld.cli.output import plain, print_rows, say
from upheld.domain.maip import referee
from upheld.domain.maip.findings import CaseFinding
from upheld.domain.maip.referee import FilledMessage, fill
from upheld.domain.maip.transcript import document_text, parse_document
from upheld.domain.wording import counted

_MOST_ROWS = 50


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector. Parsed JSON has no cycles, and a search for them is slow."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@click.command()
@click.argument("file")
@click.option("--fill", "filling", is_flag=True, help="First recompute reports and seal, in place.")
@click.option("--strict", is_flag=True, help="Also refuse a thin panel or early challenges.")
@with_call
@collector_paused()
def check(call: CliCall, file: str, filling: bool, strict: bool) -> int:
    """Referee a round file or a lone receipt. FILE may be `-`, for standard input.

    Exit 0: no MUST is broken. Exit 1: one is. Exit 2: the file cannot be checked.

    \b
    Examples:
      upheld maip check round.json
      upheld maip check draft.json --fill --json
    """
    if filling and file == "-":
        raise click.UsageError("--fill rewrites a file in place, so name one instead of `-`.")
    document = parse_document(read_text(file, MAX_INPUT_BYTES), name_of(file))
    changes: Sequence[FilledMessage] = ()
    if filling:
        filled = fill(document, strict=strict)
        document, changes = filled.document, filled.changes
    report = referee.check(document, strict=strict)
    if changes:
        write_file(file, document_text(document))

    def render() -> None:
        if filling:
            _render_changes(file, changes)
        _render(report)

    data = {"file": file} | report.to_json() | ({"filled": changes} if filling else {})
    return call.answer(data, render, holds=report.ok)


def _render_changes(file: str, changes: Sequence[FilledMessage]) -> None:
    """Say what was filled. Every replaced seal is named, however many: each may hide an edit."""
    say(f"Filled {counted(len(changes), 'message')} in {file}." if changes else "Nothing to fill.")
    for change in changes:
        if change.recomputed:
            say(f"  {_one_line(change.msg_id)}: recomputed {', '.join(change.recomputed)}")
        if change.replaced:
            say(f"  {_one_line(change.msg_id)}: replaced its {', '.join(change.replaced)}")
    say()


def _render(report: referee.RefereeReport) -> None:
    if report.convergence is not None:
        case = _one_line(report.case_id or "A case with no id")
        say(plain(case, "bold"), f": {counted(report.messages, 'message')}, in {report.state}")
        _section("Positions", _position_rows(report.weights, report.convergence["abstained"]))
        _section("Tally", _tally_rows(report.convergence))
        reserved = report.convergence["reserved_for_adjudication"]
        _section("Reserved for a human", [[matter] for matter in reserved])
    else:
        say(plain("A legacy receipt", "bold"))
    for title, severity in (
        ("Notes", "info"),
        ("Warnings", "warning"),
        ("Violations", "violation"),
    ):
        _section(title, [_finding_row(finding) for finding in report.found(severity)])
    say()
    if not report.ok:
        violations = counted(len(report.found("violation")), "violation")
        say(Text("BLOCKED", "bold red"), f"  {violations} to fix.")
    else:
        say(Text("PASS", "bold green"), "  No MUST is broken.")


def _position_rows(
    weights: list[dict[str, Any]], abstained: list[dict[str, Any]]
) -> list[list[str]]:
    rows = [
        [
            each["agent"],
            each["verdict"],
            "weight {weight:g} ({role}, {tier}, confidence {confidence:g})".format_map(each),
        ]
        for each in weights
    ]
    return rows + [
        [each["agent"], each["verdict"] or "-", f"abstains ({each['reason']})"]
        for each in abstained
    ]


def _tally_rows(tally: dict[str, Any]) -> list[list[str]]:
    absent = [role for role, present in tally["role_coverage"].items() if not present]
    agreement = (
        "{weighted_agreement:g} on {leading_verdict}" if tally["leading_verdict"] else "none"
    )
    lines = {
        "Agreement": agreement + ", against a threshold of {threshold:g}",
        "Panel": "{participants} in all, {effective_positions} with weight, {cold_count} cold "
        "in favour; tolerates {byzantine_tolerance_f} faulty",
        "Classes": f"no {', '.join(absent)}" if absent else "all three",
        "Challenges": "{challenges_raised} raised, {challenges_resolved} resolved",
    }
    return [
        *([label, line.format_map(tally)] for label, line in lines.items()),
        *(["Unmet", objection] for objection in tally["blocking_objections"]),
        ["Next", tally["next_state"]],
    ]


def _finding_row(finding: CaseFinding) -> list[str]:
    where = f"{finding.msg_id}: " if finding.msg_id else ""
    return [f"§{finding.clause}", f"{where}{finding.msg}"]


def _section(title: str, rows: list[list[str]]) -> None:
    if not rows:
        return
    say()
    say(plain(title, "bold"))
    print_rows(([_one_line(cell) for cell in row] for row in rows[:_MOST_ROWS]), indent=2)
    if len(rows) > _MOST_ROWS:
        say(f"  and {len(rows) - _MOST_ROWS:,} more, which --json lists")


def _one_line(text: object) -> str:
    """The file's own text without line breaks, which could pass for lines of the report."""
    return " ".join(str(text).split())
