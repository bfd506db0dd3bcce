"""Comments and attributes that tell a linter or a type checker to look away."""

import re
from collections.abc import Iterator

from upheld.domain.change.shortcuts.source import Sighting, Source, Span
from upheld.domain.findings import FindingKind

_DIRECTIVES = {
    "py": r"#\s*((?:(?:ruff|flake8): ?)?(?i:noqa)|(?:type|pyright|ty): ?ignore|mypy: ?ignore-errors"
    r"|pyre-ignore|pylint: ?disable|nosec)\b",
    "js": r"^/[/*]+\s*(@ts-(?:ignore|nocheck|expect-error)|(?:es|ox)lint-disable"
    r"|(?:biome|deno-lint)-ignore)\b",
    "go": r"^//\s*(nolint|lint:ignore|lint:file-ignore|#nosec)\b",
}
_RUST_ATTRIBUTE = r"#!?\[(allow|expect)\("


def suppressions(source: Source) -> Iterator[Sighting]:
    """Tests misuse code on purpose, so only the product's own code is searched."""
    if source.language == "rs":
        if re.search(_RUST_ATTRIBUTE, source.text):
            for match in source.in_product(_RUST_ATTRIBUTE, source.code):
                yield _sighting(Span(*match.span()), f"#[{match[1]}]")
        return
    for span in source.comments if source.product_end else ():
        if found := re.search(_DIRECTIVES[source.language], source.text[span.start : span.end]):
            yield _sighting(span, found[1])


def _sighting(span: Span, directive: str) -> Sighting:
    reason = f"A new `{directive}` silences a linter or a type checker."
    return Sighting(FindingKind.SUPPRESSION_ADDED, span, reason)
