"""Drafted checks as the text of a contract."""

import json
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import chain, count

from upheld.domain.draft.model import Draft
from upheld.domain.evidence.record import Kind

_HEADER = """\
# What must hold before work on this project counts as done. `upheld verify` judges it.
# Each `run` is a /bin/sh line. After you edit this file, run `upheld accept`.
"""
_FOOTER = """\
# [contract]
# scope = ["src/", "tests/"]  # changes elsewhere fail
# protect = [".github/"]      # changes here fail
"""
_WIDTH = 100


def contract_text(drafts: Sequence[Draft]) -> str:
    named: dict[str, Draft] = {}
    for draft in drafts:
        named[_free_name(draft, named)] = draft
    # What rewrites or builds files goes first, so that the other checks see the result.
    in_order = sorted(
        named,
        key=lambda name: (
            not named[name].proposal.writes,
            named[name].proposal.kind is not Kind.BUILD,
        ),
    )
    return "\n".join([_HEADER, *(_table(name, named) for name in in_order), _FOOTER])


def literal_pattern(path: str) -> str:
    """The pattern that matches just this path."""
    return "/" + re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)


def _free_name(draft: Draft, taken: Container[str]) -> str:
    place = re.findall(r"[a-z0-9]+", draft.folder.lower()[-32:])
    plain = "-".join([draft.proposal.kind, *place])
    precise = f"{plain}-{draft.proposal.ecosystem}"
    candidates = chain([plain, precise], (f"{precise}-{number}" for number in count(2)))
    return next(name for name in candidates if name not in taken)


def _table(name: str, named: Mapping[str, Draft]) -> str:
    draft = named[name]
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
    if build := draft.needs:
        same = (
            n for n, d in named.items() if (d.proposal, d.folder) == (build.proposal, build.folder)
        )
        lines.append(_array("needs", same, "it loads what that builds"))
    if draft.inputs:
        lines.append(_array("inputs", ["*", *draft.inputs], "less what it does not read"))
    if proposal.writes:
        patterns = (_from_root(each, draft.folder) for each in proposal.writes)
        lines.append(_array("writes", patterns, "it may rewrite these"))
    if draft.rewrites:
        lines.append("unasked = false  # it may rewrite your files, so the gate does not start it")
    return "\n".join(lines) + "\n"


def _array(key: str, values: Iterable[str], comment: str) -> str:
    items = [_quoted(value) for value in values]
    line = f"{key} = [{', '.join(items)}]  # {comment}"
    if len(line) <= _WIDTH:
        return line
    rows = [""]
    for item in items:
        if rows[-1] and len(rows[-1]) + len(item) > _WIDTH - 4:
            rows.append("")
        rows[-1] += f" {item},"
    return "\n".join([f"{key} = [  # {comment}", *(f" {row}" for row in rows), "]"])


def _from_root(pattern: str, folder: str) -> str:
    if folder == ".":
        return pattern
    return literal_pattern(folder) + (pattern if pattern.startswith("/") else f"/**/{pattern}")


def _quoted(text: str) -> str:
    """Printable text is spelt the same in JSON and in TOML."""
    return json.dumps(text, ensure_ascii=False)


def _printable(text: str) -> str:
    """A file's name may hold a line break, which would end a comment."""
    return "".join(each if each.isprintable() else "?" for each in text)
