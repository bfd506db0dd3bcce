"""Functions that do nothing yet, and say so."""

import re
from collections.abc import Iterator

from upheld.domain.change.shortcuts.source import Sighting, Source, Span
from upheld.domain.findings import FindingKind

_UNFINISHED = r"\b(?:TODO|FIXME|todo!)|(?i:(?:#|//) *(?:todo|stub|placeholder)\b)"
_CONSTANT = (
    r"(?:None|null|undefined|nil|[Tt]rue|[Ff]alse|-?[\d.]+|\[\]|\w*\{\}|\"\s*\"|'\s*'|Ok\(\(\)\)"
    r"|\w+::(?:new|default)\(\)|vec!\[\])"
)
_ARGUMENTS = r"\([^()]{0,200}\)"
_IDLE_STATEMENT = (
    rf"(?:return(?: {_CONSTANT}(?:, {_CONSTANT})*)?|{_CONSTANT}|pass|\.\.\."
    rf"|(?:raise NotImplementedError|throw new \w+|panic!?|todo!|unimplemented!)(?:{_ARGUMENTS})?)"
)
_BRACED = rf"\{{\s*+(?:{_IDLE_STATEMENT};?\s*+)?\}}"
# Each matches the code of a whole function whose body is one statement that does no work.
_IDLE_FUNCTIONS = {
    "py": r"def (?P<name>\w+)\((?:[^()]|\([^()]*\)){0,500}+\)[^:\n]*:\s*+(?:[\"']\s*[\"']\s*+)?"
    rf"{_IDLE_STATEMENT} *(?=\n|$)",
    "js": r"\b(?!(?:if|for|while|switch|catch|function|async)\b)(?P<name>\w++)(?: = (?:async )?)?"
    rf"{_ARGUMENTS}(?::[^{{;=\n]+)?(?: =>)? ?{_BRACED}",
    "go": rf"func (?:{_ARGUMENTS} )?(?P<name>\w+)[^{{\n]*{_BRACED}",
    "rs": rf"fn (?P<name>\w+)[^{{;]{{0,500}}{_BRACED}",
}


def stubs(source: Source) -> Iterator[Sighting]:
    if not source.product_end or not re.search(_UNFINISHED, source.text):
        return
    for match in source.in_product(_IDLE_FUNCTIONS[source.language], source.code):
        line = source.line_at(match.start())
        above = source.lines[line - 2].strip() if line > 1 else ""
        if above.endswith("abstractmethod"):
            continue
        comment = above if above.startswith(("#", "//")) else ""
        if re.search(_UNFINISHED, comment + source.text[match.start() : match.end()]):
            reason = f"`{match['name'][:80]}` is a stub with a TODO."
            yield Sighting(FindingKind.STUB_LEFT, Span(*match.span()), reason)
