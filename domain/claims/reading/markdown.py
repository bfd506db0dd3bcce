"""The lines of a Markdown message that are the writer's own words, with tables put as prose."""

import re
from collections.abc import Iterator
from itertools import pairwise

from attrs import frozen

from upheld.domain.claims.reading import english

_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s++")
_LINK_TARGET = re.compile(r"\]\([^()\s]{1,500}+\)")
_STRUCK_OUT = re.compile(r"~~[^~]{1,300}+~~")
_FAILED = re.compile(r"^\s*+FAIL|\d (?:failed|failing)")
_FENCES = ("```", "~~~")
_NOT_RESULTS = ("before", "expected", "baseline", "target", "previous", "之前", "修改前", "预期")
_TALLIES = ("pass", "fail", "skip", "error", "通过", "失败", "跳过")
_CHECKS = ("tests", "build", "lint", "types", "typecheck", "测试", "构建")
_LONGEST_LEAD = 300
_WRAP_WIDTHS = range(60, 122)


@frozen
class TextLine:
    text: str
    lead: str = ""  # the heading or the line that introduces it
    is_output: bool = False  # pasted output: it claims nothing, but may show a failure


def lines_of(message: str) -> Iterator[TextLine]:
    heading = lead = ""
    header: list[str] = []
    parent: tuple[int, str] | None = None  # a list item that introduces deeper ones
    for (raw, is_output), (following, _) in pairwise([*_unwrapped(message), ("", False)]):
        if is_output:
            yield TextLine(raw, lead, is_output)
            continue
        text = _STRUCK_OUT.sub("", _LINK_TARGET.sub("", raw.strip()))
        if text.startswith("|"):
            cells = [cell.strip(" *") for cell in text.strip("|").split("|")]
            if header:
                yield TextLine(_row_as_prose(header, cells), lead)
            elif not following.lstrip().startswith("|"):  # a lone row is no header
                yield TextLine(": ".join(cells), lead)
            header = header or [cell.lower() for cell in cells]
            continue
        header = []
        if bullet := _BULLET.match(text):
            text, depth = text[bullet.end() :], len(raw) - len(raw.lstrip())
            if parent and depth <= parent[0]:
                parent = None
            yield from _item(text, parent[1] if parent else lead)
            if _introduces(text):
                parent = depth, text[-_LONGEST_LEAD:]
        elif text:
            is_heading = _is_heading(text)
            text, parent = text.lstrip("# "), None
            yield TextLine(text, "" if is_heading else heading)
            heading = text[:_LONGEST_LEAD] if is_heading else ""
            lead = text[-_LONGEST_LEAD:] if is_heading or _introduces(text) else ""


def _unwrapped(message: str) -> Iterator[tuple[str, bool]]:
    """A sentence that was hard-wrapped is one line again."""
    parts: list[str] = []
    for (line, is_output), (following, _) in pairwise([*_unfenced(message), ("", False)]):
        parts.append(line.strip() if parts else line.rstrip())
        if is_output or not _runs_on(line.rstrip(), following.strip()):
            yield " ".join(parts), is_output
            parts = []


def _runs_on(line: str, following: str) -> bool:
    """Whether it breaks off in mid-sentence, by its last word or by its width."""
    if not following[:1].islower() or line.lstrip().startswith(("#", "|")):
        return False
    is_full = len(f"{line} {following.split()[0]}") in _WRAP_WIDTHS
    is_open = line.rpartition(" ")[2] in english.NEVER_LAST
    return (is_full or is_open) and not line.endswith((".", "!", "?", ":"))


def _unfenced(message: str) -> Iterator[tuple[str, bool]]:
    """The writer's own lines, and (marked True) the lines of code blocks that show a failure."""
    fence = ""
    for line in message.removeprefix("\ufeff").splitlines():
        text = line.strip()
        if fence:
            fence = "" if text.startswith(fence) and not text.strip(fence[0]) else fence
            if _FAILED.search(line):
                yield line, True
        elif text.startswith(_FENCES) and "`" not in text.lstrip("`"):
            fence = text[: len(text) - len(text.lstrip(text[0]))]
        elif not text.startswith((">", "$ ")):
            yield line, False


def _item(text: str, lead: str) -> Iterator[TextLine]:
    if text.startswith(("[x]", "[X]")):  # a tick asserts, even under "Plan"
        yield TextLine("✓" + text[len("[x]") :])
    elif not text.startswith("[ ]"):
        yield TextLine(text, lead)


def _is_heading(text: str) -> bool:
    is_bold = text.startswith("**") and text.find("**", 2) == len(text) - 2
    return text.startswith("#") or is_bold


def _introduces(text: str) -> bool:
    return text.rstrip("* ").endswith((":", "："))


def _row_as_prose(header: list[str], cells: list[str]) -> str:
    """`| pytest | passed |` reads as "pytest: passed"."""
    parts = []
    for title, cell in zip(header, cells, strict=False):
        if title.startswith(_NOT_RESULTS) or title == "#" or not cell.strip("-: "):
            continue
        if title.startswith(_TALLIES) and cell.isdigit():
            parts.append(f"{cell} {title[:_LONGEST_LEAD]}")
        elif title == "commit" and not parts:
            parts.append(f"{title}: {cell}")
        else:
            parts.append(f"{title}: {cell}" if parts and title in _CHECKS else cell)
    return ": ".join(parts)
