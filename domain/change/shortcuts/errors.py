"""Errors that are swallowed. To catch one named exception is a decision, and is not reported."""

import re
from collections.abc import Iterator

from upheld.domain.change.findings import FindingKind
from upheld.domain.change.shortcuts.source import Edit, Sighting, Source, Span

_NOTHING = r"(?:None|null|undefined|0|0\.0|\[\]|\{\}|\"\"|'')"
_EMPTY_HANDLERS = {
    "py": r"except(?: \(?(?:Base)?Exception\)?(?: as \w+)?)?:\s+"
    rf"(?:pass|continue|\.\.\.|return(?: {_NOTHING})?) *(?=\n|$)"
    r"|suppress\((?:Base)?Exception\)",
    "js": rf"(?<!\.)catch ?(?:\([^()]*\) ?)?\{{\s*(?:return(?: {_NOTHING})?;?\s*)?\}}"
    r"|\.catch\((?:\(\w*\)|\w+) ?=> ?(?:\{\s*\}|null|undefined)\)",
    "go": r"err != nil \{\s*\}(?! else)|(?<![\w,] )(?<!\w)_ = err\b(?!\.)",
    "rs": r"Err\(_\w*\) => (?:\{\s*\}|\(\))|if let Err\(_\w*\) = [^{\n]+\{\s*\}",
}
# A line that drops the error of a call, and the way in which an earlier line passed it on.
_DISCARDS = {
    "go": (r"(?:\w+, )*_ :?= (?P<call>.+\))", r"(?:err :?=|^return) {call}"),
    "rs": (
        r"let _ = (?P<call>.+);|(?:let [^=]+= )?(?P<tried>.+)\.(?:ok|unwrap_or_default)\(\);",
        r"{call}\?",
    ),
}


def empty_handlers(source: Source) -> Iterator[Sighting]:
    if source.product_end:
        for match in source.in_product(_EMPTY_HANDLERS[source.language], source.uncommented):
            reason = "A new handler catches every error and does nothing about it."
            yield Sighting(FindingKind.ERROR_SWALLOWED, Span(*match.span()), reason)


def discarded_errors(edit: Edit) -> Iterator[Sighting]:
    """Go and Rust return their errors, so there the same call may simply stop being checked."""
    source = edit.new
    if source.language not in _DISCARDS or not source.product_end or not edit.removed:
        return
    discards, passed_on = _DISCARDS[source.language]
    removed = "\n".join(edit.removed)
    for match in source.in_product(rf"(?<=[\t ])(?=\S)(?<!\S )(?:{discards})", source.uncommented):
        call, span = re.escape(match[match.lastgroup or 0]), Span(*match.span())
        if edit.adds(span) and re.search(passed_on.format(call=call), removed, re.MULTILINE):
            reason = "An error that was checked is now thrown away."
            yield Sighting(FindingKind.ERROR_SWALLOWED, span, reason)
