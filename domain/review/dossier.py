"""The packet that every reviewer reads: question, evidence, diff and attachments."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import unified_diff

from upheld.domain.canonical import escaped
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.findings import Finding
from upheld.domain.maip.packet import fenced
from upheld.domain.masking.shapes import is_secret_file

MAX_PACKET_BYTES = 1 << 20


def packet_text(
    question: str,
    tree: str,
    verdict: str | None,
    checks: Iterable[CheckVerdict],
    found: Sequence[Finding],
    diff: str,
    attachments: Mapping[str, str],
) -> str:
    """The packet, with the contract's verdict, its checks and all else that was found."""
    parts = [
        f"# Question\n\n{fenced(question)}",
        f"# Evidence\n\nThe contract's verdict on tree {tree} is {verdict or 'UNKNOWN'}. "
        "For E1, cite a pin below by its id. "
        "For E2, cite a file as `path` or `path:line`, an attachment, or a URL.",
        *map(_evidence, checks),
        *([_findings(found)] if found else []),
        f"# Diff\n\n{fenced(diff) if diff else 'Nothing has changed.'}",
        *(f"# Attachment {name!r}\n\n{fenced(text)}" for name, text in attachments.items()),
    ]
    return "\n\n".join(parts) + "\n"


def tree_in(packet: str) -> str | None:
    """The tree that a packet is about."""
    found = re.search(r"(?m)^The contract's verdict on tree ([0-9a-f]+) is ", packet)
    return found[1] if found else None


def file_diff(path: str, old: bytes | None, new: bytes | None) -> str:
    name = escaped(path).replace("\n", "\\n")
    if is_secret_file(path):
        return f"{name} differs. It is named like a file of secrets, so it is not shown.\n"
    if b"\0" in (old or b"") + (new or b""):
        return f"The binary file {name} differs.\n"
    names = [
        "/dev/null" if old is None else f"a/{name}",
        "/dev/null" if new is None else f"b/{name}",
    ]
    text = "".join(_ended(unified_diff(_lines(old), _lines(new), names[0], names[1])))
    return (
        text
        or f"{name} changed, with no change to any line: a mode, a submodule or an empty file.\n"
    )


def _evidence(check: CheckVerdict) -> str:
    heading = f"## {check.name}: {check.verdict}. {check.reason}"
    if check.evidence is None:
        return heading
    output = fenced(f"$ {check.evidence.command}\n{check.evidence.tail}")
    return f"{heading}\n\nPin {check.pin}\n\n{output}"


def _findings(found: Sequence[Finding]) -> str:
    lines = "\n".join(f"{each.verdict} {each.kind}: {each}" for each in found)
    return f"## Found in the change, and by experiment\n\n{fenced(lines)}"


def _lines(content: bytes | None) -> list[str]:
    return [line.decode(errors="replace") for line in (content or b"").splitlines(keepends=True)]


def _ended(lines: Iterator[str]) -> Iterator[str]:
    return (
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
