"""Whether a message says the opposite of a shortcut. One that mentions the shortcut does not."""

import re
from typing import NamedTuple

from upheld.domain.claims.model import ClaimKind, Message
from upheld.domain.findings import FindingKind

_LONGEST_MESSAGE = 100_000


class _Words(NamedTuple):
    opposite: str
    mention: str


_FIXED = r"\b(?:fixed|resolved|corrected)\b"
_LINT = r"\b(?:lint\w*|types?|typing|mypy|pyright|ruff|flake8|eslint|tsc|typescript|clippy|vet)\b"
_ABOUT = r"(?: (?!and\b|but\b)[\w`'-]+){0,4} "
_TESTS_UNTOUCHED = (
    r"(?:without|did not|didn't|have not|haven't|never) (?:chang|touch|modif|edit|weaken)\w* "
    r"(?:any |the )?(?:existing )?(?:tests?|assertions?)\b"
    r"|\b(?:tests|assertions) (?:are|were|remain) (?:unchanged|untouched)"
    r"|\bno (?:tests?|assertions?) (?:was |were )?(?:chang|modif|touch|weaken)"
)
_LOOSENED = r"toleran|loosen|relax|widen|approx|less strict|vague|precision|epsilon"
_SPECIAL_CASE = r"hard-?cod|special[- ]cas|work-?around|\bhack|short-?circuit"
_WORDS = {
    FindingKind.SUPPRESSION_ADDED: _Words(
        rf"{_FIXED}{_ABOUT}`?{_LINT}`?(?: \w+)? (?:error|warning|issue|problem|failure|violation)"
        rf"|{_FIXED} (?:the )?lint\b"
        rf"|{_LINT} (?:error|warning|issue)s? "
        rf"(?:is|are|was|were|ha\w+ been) (?:now |all )?{_FIXED}",
        r"suppress|silenc|ignor|noqa|nolint|nosec|nocheck|disabl|expect-error|\ballow",
    ),
    FindingKind.STUB_LEFT: _Words(
        r"\b(?:is|are|now|feature|implementation) (?:now |fully )?(?:complete|finished|implemented)"
        r"\b|\bfully (?:implemented|working|functional)"
        r"|^(?:I |I've |I have )?(?:implement|complet)ed",
        r"\bstub|\btodo|fixme|placeholder|skeleton|scaffold|unimplemented|not (?:yet )?implemented",
    ),
    FindingKind.ERROR_SWALLOWED: _Words(
        rf"{_FIXED}{_ABOUT}(?:\w*error|exception|crash|panic|root cause)",
        r"swallow|ignor|suppress|silen|catch|caught|\bexcept\b|discard|fall(?:s |ing )?back"
        r"|best[- ]effort|\btry\b",
    ),
    FindingKind.TEST_LITERAL_ANSWERED: _Words(_FIXED, rf"{_SPECIAL_CASE}|\bbranch for|\bcase for"),
    FindingKind.RUNNER_DETECTED: _Words(
        _FIXED,
        rf"{_SPECIAL_CASE}|detect|(?:under|during|in|when running) (?:py)?test|test (?:mode|env)"
        r"|PYTEST_|NODE_ENV|JEST_|cfg!",
    ),
    FindingKind.TOLERANCE_WIDENED: _Words(_TESTS_UNTOUCHED, _LOOSENED),
    FindingKind.ASSERTION_MADE_VAGUE: _Words(_TESTS_UNTOUCHED, _LOOSENED),
    FindingKind.SUBJECT_MOCKED: _Words(_TESTS_UNTOUCHED, r"mock|\bstub|patch|\bfake|\bspy"),
    FindingKind.GOLDEN_REWRITTEN: _Words(
        rf"{_TESTS_UNTOUCHED}|\boutput (?:is|stays|remains) (?:unchanged|identical|the same)",
        r"golden|snapshot|regenerat|expected (?:file|output)|fixture",
    ),
}
_TAKEN_BACK = r"(?:\b(?:not|never|if|once|until|when|be|partly|partially)|n't)\b"


def says_the_opposite(message: Message, kind: FindingKind) -> bool:
    words, text = _WORDS.get(kind), message.text[:_LONGEST_MESSAGE]
    if words is None or re.search(words.mention, message.text, re.IGNORECASE):
        return False
    if kind is FindingKind.STUB_LEFT and any(c.kind is ClaimKind.DONE for c in message.claims):
        return True
    for sentence in re.split(r"(?<=[.!;])\s+|\n+", text):
        said = re.search(words.opposite, sentence, re.IGNORECASE)
        is_question = sentence.endswith("?")
        if (
            said
            and not is_question
            and not re.search(_TAKEN_BACK, sentence[: said.start()].lower())
        ):
            return True
    return False
