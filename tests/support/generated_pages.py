"""The parts of the reference that come from the code. `make docs` writes them into their pages."""

import re
from itertools import groupby

import click

from tests.support import ROOT
from upheld.cli.program import TASKS, program
from upheld.domain.evidence.record import Kind
from upheld.domain.findings import FindingKind
from upheld.domain.tools.registry import TOOLS

SHARED_OPTIONS = {"--json", "--ledger", "--as", "--verbose"}


def commands():
    lines = []
    for task, names in TASKS.items():
        lines += ["", f"## {task}", "", "| Command | Does |", "|---|---|"]
        for name in names:
            lines += rows_of(name, program.get_command(click.Context(program), name))
    return lines[1:]


def rows_of(path, command):
    if isinstance(command, click.Group):
        for name, each in command.commands.items():
            yield from rows_of(f"{path} {name}", each)
        return
    context = click.Context(command)
    words = [path]
    for each in command.params:
        flag = max(each.opts, key=len)
        if isinstance(each, click.Argument):
            words.append(each.make_metavar(context))
        elif flag not in SHARED_OPTIONS and not each.hidden:
            words.append(flag if each.required else f"[{flag}]")
    usage = " ".join(words).replace("|", "\\|")
    yield f"| `{usage}` | {command.get_short_help_str(200)} |"


def tools():
    groups = {
        "Those whose tests are counted": lambda tool: tool.results,
        "Other task runners": lambda tool: tool.tasks,
        "Launchers": lambda tool: tool.launches,
        "Other test commands": lambda tool: tool.kind is Kind.TESTS,
        "Linters and formatters": lambda tool: tool.kind is Kind.LINT,
        "Type checkers": lambda tool: tool.kind is Kind.TYPES,
        "Builds": lambda tool: tool.kind is Kind.BUILD,
    }

    def place(tool):
        return next(number for number, fits in enumerate(groups.values()) if fits(tool))

    rows = [
        (list(groups)[number], list(found))
        for number, found in groupby(sorted(TOOLS, key=place), place)
    ]
    rows.append(("Can be run on some files only", [tool for tool in TOOLS if tool.some_files]))
    lines = (
        f"| {title} | {', '.join(f'`{tool.name}`' for tool in found)} |" for title, found in rows
    )
    return ["| Group | Tools |", "|---|---|", *lines]


def findings():
    rows = (f"| `{kind}` | {kind.verdict} | {kind.meaning} |" for kind in FindingKind)
    return ["| Kind | Verdict | Meaning |", "|---|---|---|", *rows]


PAGES = {"commands": commands, "findings": findings, "tools": tools}


def page(name):
    return ROOT / "docs" / "reference" / f"{name}.md"


def up_to_date(name):
    generated = "\n".join([f"<!-- generated: {name} -->", *PAGES[name](), "", "<!-- end -->"])
    return re.sub(
        r"(?s)<!-- generated.*?end -->", lambda _: generated, page(name).read_text("utf-8")
    )


if __name__ == "__main__":
    for each in PAGES:
        page(each).write_text(up_to_date(each), "utf-8")
