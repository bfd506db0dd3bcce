"""How JavaScript's runners set out an error: its message, perhaps some source, then a stack."""

from upheld.domain.evidence.summaries import Layout

_FRAME = r"\s*(?:at|❯) (?:.*? \(|(?:async |\S+ )?)([^\s(][^(]*?):(\d+):\d+\)?(?: \{)?"
_SOURCE = r"\s*(?:>? *\d+ ?)?\|.*|\s*[\^~]+"
_HEADINGS = r"\s*(?:[-+] (?:Expected|Received|expected - actual|actual - expected).*|at .*)"


def error_layout(*, end: str) -> Layout:
    message = rf"(?!(?:{_SOURCE}|{_HEADINGS})$)\s*(?:error: )?(\S.*)"
    return Layout(end=end, place=_FRAME, assertion=message, ends_with_place=True)
