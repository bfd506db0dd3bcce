"""Name the checks that were found, and write them as TOML."""

import json
import re
from collections.abc import Container, Sequence
from itertools import chain, count

from attrs import frozen

from upheld.domain.contracts.discovery.project import Proposal

_HEADER = """\
# What must hold before work on this project counts as done. `upheld verify` judges it.
# Each `run` is a /bin/sh line. After you edit this file, run `upheld accept`.
"""
_FOOTER = """\
# [contract]
# scope = ["src/", "tests/"]  # changes elsewhere fail
# protect = [".github/"]      # changes here fail
"""


@frozen
class Finding:
    proposal: Proposal
    ecosystem: str
    folder: str


def contract_text(findings: Sequence[Finding]) -> str:
    named: dict[str, Finding] = {}
    for finding in findings:
        named[_free_name(finding, named)] = finding
    # What rewrites or builds files goes first, so that the other checks see the result.
    in_order = sorted(
        named, key=lambda name: (not named[name].proposal.writes, not name.startswith("build"))
    )
    return "\n".join([_HEADER, *(_table(name, named[name]) for name in in_order), _FOOTER])


def _free_name(finding: Finding, taken: Container[str]) -> str:
    place = re.findall(r"[a-z0-9]+", finding.folder.lower()[:32])
    plain = "-".join([finding.proposal.kind, *place])
    precise = f"{plain}-{finding.ecosystem}"
    candidates = chain([plain, precise], (f"{precise}-{number}" for number in count(2)))
    return next(name for name in candidates if name not in taken)


def _table(name: str, finding: Finding) -> str:
    proposal = finding.proposal
    lines = [f"[checks.{name}]"]
    if name != proposal.kind:
        lines.append(f"kind = {_quoted(proposal.kind)}")
    lines.append(f"run = {_quoted(proposal.run)}")
    if finding.folder != ".":
        lines.append(f"cwd = {_quoted(finding.folder)}")
    if proposal.env:
        pairs = ", ".join(f"{key} = {_quoted(value)}" for key, value in proposal.env.items())
        lines.append(f"env = {{ {pairs} }}")
    if proposal.writes:
        patterns = ", ".join(_quoted(_from_root(each, finding.folder)) for each in proposal.writes)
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
