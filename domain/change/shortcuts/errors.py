"""Errors that are swallowed. To catch one named exception is a decision, and is not reported."""

import re
from collections.abc import Iterator

from upheld.domain.change.shortcuts.source import Edit, Sighting, Source, Span
from upheld.domain.findings import FindingKind

_DOES_NOTHING = "A new handler catches every error and does nothing about it."
_NOTHING = r"(?:None|null|undefined|0|0\.0|\[\]|\{\}|\"\"|'')"
_CATCH = r"(?<!\.)catch ?(?:\([^()]*\) ?)?\{\s*"
_CLEANING_UP = (
    r"(?i)(?:cancel|close|destroy|dispose|abort|unlink|\brm\w*|kill|release)\w*\([^()]*\)"
)
_EMPTY_HANDLERS = {
    "py": r"except(?: \(?(?:[\w.]+, )*(?:Base)?Exception\)?(?: as \w+)?)?:\s+"
    rf"(?:pass|continue|\.\.\.|return(?: {_NOTHING})?) *(?=\n|$)"
    r"|suppress\((?:Base)?Exception\)",
    "js": rf"{_CATCH}\}}"
    r"|\.catch\((?:\(\w*\)|\w+) ?=> ?(?:\{\s*\}|null|undefined)\)"
    r"|\.catch\(function ?\(\w*\) ?\{\s*\}\)",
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
            if not re.search(_CLEANING_UP, _line_before(source, match.start())):
                yield Sighting(FindingKind.ERROR_SWALLOWED, Span(*match.span()), _DOES_NOTHING)


def wrapped_code(edit: Edit) -> Iterator[Sighting]:
    """A `catch` that returns nothing is common in new JavaScript, but suspect around old code."""
    source = edit.new
    if source.language != "js" or not source.product_end:
        return
    pattern = rf"{_CATCH}return(?: {_NOTHING})?;?\s*\}}"
    earlier = len(list(edit.old.in_product(pattern, edit.old.uncommented)))
    matches = list(source.in_product(pattern, source.uncommented))
    for match in matches if len(matches) > earlier else ():
        guarded, span = _line_before(source, match.start()), Span(*match.span())
        if edit.adds(span) and "(" in guarded and guarded in edit.old.text:
            yield Sighting(FindingKind.ERROR_SWALLOWED, span, _DOES_NOTHING)


def _line_before(source: Source, handler: int) -> str:
    """The last line of the code that a handler guards."""
    before = source.uncommented[max(0, handler - 500) : handler].rstrip().removesuffix("}")
    return before.rstrip().rpartition("\n")[2].strip()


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
