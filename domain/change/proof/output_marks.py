"""Picking canaries and missing names out of an experiment's output, as it streams."""

import re

from upheld.domain.change.proof.canary import FIRED
from upheld.domain.change.proof.experiment import OutputMarks

MAX_MARKS = 100
_OVERLAP = 200  # bytes, since a mark may lie across two chunks

# How languages say that a name is not defined. The last word of the group is the name.
_MISSING_NAME = "|".join(
    [
        r"(?:cannot import name|No module named|has no attribute|keyword argument) '([\w.]+)'",
        r"name '(\w+)' is not defined",
        r"\b(\w+)\)? is not (?:a function|a constructor|defined)",
        r"""(?:export named|[Cc]annot find module|Failed to (?:load url|resolve import)) ['"]?"""
        r"([\w@./-]+?)(?:\.[cm]?[jt]sx?)?(?![\w./-])",
        r"(?:exported member|Cannot find name|Property) '(\w+)'",
        r"undefined: ([\w.]+)|(?:no field or method|unknown field) (\w+)",
        r"(?:cannot find \w+|unresolved import|no [\w ]{1,40} named|has no field) `([\w:]+)`",
        r"symbol: +\w+ (\w+)|undefined (?:local variable or )?method [`'](\w+)",
        r"uninitialized constant ([\w:]+)",
    ]
)


def missing_names(text: str) -> list[str]:
    found = (next(filter(None, match.groups())) for match in re.finditer(_MISSING_NAME, text))
    return [re.split(r"[./:]", name)[-1] for name in found]


class MarkReader:
    def __init__(self) -> None:
        self._canaries: dict[str, None] = {}
        self._end = b""

    def feed(self, chunk: bytes) -> None:
        self._end = self._end[-_OVERLAP:] + chunk
        if len(self._canaries) < MAX_MARKS:
            self._canaries |= dict.fromkeys(mark.decode() for mark in re.findall(FIRED, self._end))

    def finish(self, log: str) -> OutputMarks:
        """`log` is the end of the output."""
        names = dict.fromkeys(name for name in missing_names(log) if name)
        return OutputMarks(list(self._canaries)[:MAX_MARKS], list(names)[:MAX_MARKS])
