"""A first contract, drafted from the tooling that a project's files show. Nothing is run.

A few checks that pass on a healthy project are worth more than many that may not, so a tool offers
one only where the project has set it up.
"""

import json
import re
from collections.abc import Container, Sequence
from functools import partial
from itertools import chain, count
from typing import NamedTuple

from upheld.domain.tools.project import Behind, Folder, Project, Proposal
from upheld.domain.tools.registry import TOOLS
from upheld.domain.tools.tasks import Trace

_HEADER = """\
# What must hold before work on this project counts as done. `upheld verify` judges it.
# Each `run` is a /bin/sh line. After you edit this file, run `upheld accept`.
"""
_FOOTER = """\
# [contract]
# scope = ["src/", "tests/"]  # changes elsewhere fail
# protect = [".github/"]      # changes here fail
"""


class _Draft(NamedTuple):
    proposal: Proposal
    folder: str


def draft_contract(project: Project) -> str | None:
    """The text of a new `upheld.toml`, or None if the project shows no check."""
    root = Folder(project, partial(_behind, project))
    drafts = _drafts(root) or [draft for folder in root.subfolders() for draft in _drafts(folder)]
    return _contract_text(drafts) if drafts else None


def _drafts(folder: Folder) -> list[_Draft]:
    firsts: dict[tuple[str, str], Proposal] = {}
    for tool in TOOLS:
        for proposal in tool.propose(folder) if tool.propose else ():
            firsts.setdefault((proposal.ecosystem, proposal.kind), proposal)
    covered = {proposal.kind for proposal in firsts.values() if not proposal.fills_gap}
    return [
        _Draft(proposal, folder.path)
        for proposal in firsts.values()
        if not (proposal.fills_gap and proposal.kind in covered)
    ]


def _behind(project: Project, line: str, folder: str) -> Behind:
    commands = Trace(line, folder, project.text).commands
    known = [found for command in commands if (found := command.found)]
    return Behind(
        commands=[" ".join(command.words) for command in commands],
        watches=any(found.watches for found in known),
        builds_into=[found.tool.builds_into for found in known if found.tool.builds_into],
    )


def _contract_text(drafts: Sequence[_Draft]) -> str:
    named: dict[str, _Draft] = {}
    for draft in drafts:
        named[_free_name(draft, named)] = draft
    # What rewrites or builds files goes first, so that the other checks see the result.
    in_order = sorted(
        named, key=lambda name: (not named[name].proposal.writes, not name.startswith("build"))
    )
    return "\n".join([_HEADER, *(_table(name, named[name]) for name in in_order), _FOOTER])


def _free_name(draft: _Draft, taken: Container[str]) -> str:
    place = re.findall(r"[a-z0-9]+", draft.folder.lower()[:32])
    plain = "-".join([draft.proposal.kind, *place])
    precise = f"{plain}-{draft.proposal.ecosystem}"
    candidates = chain([plain, precise], (f"{precise}-{number}" for number in count(2)))
    return next(name for name in candidates if name not in taken)


def _table(name: str, draft: _Draft) -> str:
    proposal = draft.proposal
    lines = [f"[checks.{name}]", f"# Taken from {_printable(proposal.source)}."]
    if name != proposal.kind:
        lines.append(f"kind = {_quoted(proposal.kind)}")
    lines.append(f"run = {_quoted(proposal.run)}")
    if draft.folder != ".":
        lines.append(f"cwd = {_quoted(draft.folder)}")
    if proposal.env:
        pairs = ", ".join(f"{key} = {_quoted(value)}" for key, value in proposal.env.items())
        lines.append(f"env = {{ {pairs} }}")
    if proposal.junit:
        lines.append(f"junit = {_quoted(proposal.junit)}")
    if proposal.writes:
        patterns = ", ".join(_quoted(_from_root(each, draft.folder)) for each in proposal.writes)
        lines.append(f"writes = [{patterns}]  # it may rewrite these")
    return "\n".join(lines) + "\n"


def _from_root(pattern: str, folder: str) -> str:
    if folder == ".":
        return pattern
    literal = re.sub(r"[\\*?\[\]]", r"\\\g<0>", folder)
    return f"/{literal}{pattern}" if pattern.startswith("/") else f"/{literal}/**/{pattern}"


def _quoted(text: str) -> str:
    """Printable text is spelt the same in JSON and in TOML."""
    return json.dumps(text, ensure_ascii=False)


def _printable(text: str) -> str:
    """A file's name may hold a line break, which would end a comment."""
    return "".join(each if each.isprintable() else "?" for each in text)
