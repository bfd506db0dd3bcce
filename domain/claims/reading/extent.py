"""How much a claim covers: its count, its subset and its tools."""

from collections.abc import Sequence
from itertools import pairwise

from attrs import evolve

from upheld.domain.claims.model import Claim, ClaimKind
from upheld.domain.claims.reading import chinese, english
from upheld.domain.claims.reading.phrases import Phrase
from upheld.domain.claims.reading.roles import TESTS, Role, Token
from upheld.domain.claims.reading.tokens import numbers_in

_MODIFIERS = frozenset(
    {Role.WORD, Role.NAME, Role.SOME, Role.ALL, Role.NUMBER, Role.FILLER, Role.FAIL, Role.PAST}
    | {Role.REMAINS, Role.CHECK, Role.WORK}
)
_WHOLE = english.WHOLE | chinese.WHOLE
_NO_NAMES = english.GENERIC | english.ROUGHLY
_NARROWS = frozenset({Role.SELF, Role.CHANGED, Role.SOME, Role.GIT})  # "for the code I changed"
_RESULTS = frozenset({Role.PASS, Role.FINE, Role.MARK, Role.BE, Role.PROBLEM})


def with_extent(
    claim: Claim, phrase: Phrase, place: int, verdict: Phrase, following: Sequence[Phrase]
) -> Claim:
    """`place` is the check's word in `phrase`, and `verdict` is the phrase that says it passed."""
    subject = phrase.tokens[place]
    before = _modifiers(phrase, place)
    tools = tuple(dict.fromkeys(token.tool for token in phrase.tokens if _serves(token, subject)))
    if claim.kind is not ClaimKind.TESTS_PASS:
        names = subject.narrowed + tuple(t.text for t in before if t.role is Role.NAME)
        partial = any(token.text in english.TOUCHED for token in phrase.tokens)
        return evolve(claim, tools=tools, names=names, subset=bool(names) or partial)
    named = [token for token in (*before, *_complement(phrase, place)) if _is_name(token)]
    names = subject.narrowed + tuple(token.text for token in named)
    if subject.role is Role.NAME:
        names = (subject.text,)
    subset = (
        bool(names)
        or subject.text == "e2e"
        or any(token.role in {Role.SOME, Role.FAIL, Role.REMAINS} for token in before)
        or phrase.role_at(place + 1) in {Role.RELATIVE, Role.SELF}
        or Role.WROTE in phrase.roles
        or any(token.role in _NARROWS for token in _complement(phrase, place))
        or (subject.text == "test" and phrase.role_at(place - 1) is Role.ARTICLE)
    )
    counts_files = subject.text.endswith(("files", "suites"))
    count = (
        None if counts_files or _is_label(before, subject) else _count(before, verdict, following)
    )
    insists = any(token.role is Role.ALL and token.text != "both" for token in before) or (
        verdict.has(Role.ALL) and not any(token.text == "both" for token in verdict.tokens)
    )
    whole = insists and not subset and (count is None or _names_whole_suite(before))
    claim = evolve(claim, is_of_the_rest=any(token.text in english.THE_REST for token in before))
    return evolve(claim, count=count, subset=subset, whole=whole, names=names, tools=tools)


def is_former_count(phrase: Phrase) -> bool:
    """As in "(was 12 passed)"."""
    return phrase.tokens[0].text in english.FORMERLY and phrase.role_at(1) is Role.NUMBER


def _serves(token: Token, subject: Token) -> bool:
    return bool(token.tool) and token.kinds == subject.kinds


def _names_whole_suite(modifiers: Sequence[Token]) -> bool:
    return any(token.text in _WHOLE for token in modifiers)


def _modifiers(phrase: Phrase, place: int) -> Sequence[Token]:
    start = place
    while phrase.role_at(start - 1) in _MODIFIERS:
        start -= 1
        if phrase.tokens[start].text in english.EVERY:  # what comes before it narrows nothing
            break
    return phrase.tokens[start:place]


def _complement(phrase: Phrase, place: int) -> list[Token]:
    """The words that narrow "tests for the parser" and "tests pass in `cart.py`"."""
    after = phrase.tokens[place + 1 :]
    words = []
    if after and after[0].text in english.NARROWING:
        for token in after:
            if token.role in _RESULTS:
                break
            words.append(token)
        return words
    return [
        token
        for previous, token in pairwise(after)
        if previous.text in english.WITHIN and token.role is Role.NAME
    ]


def _is_name(token: Token) -> bool:
    is_word = token.role is Role.WORD and token.text not in _NO_NAMES
    is_figure = token.text[:1].isdigit()
    return (token.role is Role.NAME or is_word) and not is_figure


def _is_label(before: Sequence[Token], subject: Token) -> bool:
    """Whether the number is no exact count: "the 404 test", "phase 2 tests", "about 200 tests"."""
    if subject.text == "test" and before and before[-1].role is Role.NUMBER:
        return numbers_in(before[-1]) != [1]
    return any(
        word.role is Role.WORD and word.text.isascii() and number.role is Role.NUMBER
        for word, number in pairwise(before)
    )


def _count(before: Sequence[Token], verdict: Phrase, following: Sequence[Phrase]) -> int | None:
    for token in before:
        if token.role is Role.NUMBER:
            return numbers_in(token)[0]
    sequel = [phrase for phrase in following[:1] if phrase.joint is Role.COLON]
    aside = () if _gives_parts(verdict.aside) else verdict.aside
    for phrase in (verdict, *aside, *sequel):
        for place, token in enumerate(phrase.tokens):
            if token.role is Role.NUMBER and _counts_tests(phrase, place):
                return numbers_in(token)[0]
    return None


def _gives_parts(aside: Sequence[Phrase]) -> bool:
    """As in "(42 + 3 new)" and "(42 existing, 3 new)", which state no total."""
    return any(
        first.roles[0] is second.roles[0] is Role.NUMBER
        and (second.joint is Role.AND or first.tokens[-1].text == "existing")
        and not second.has(Role.SKIPPED, Role.PROBLEM)
        for first, second in pairwise(aside)
    )


def _counts_tests(phrase: Phrase, place: int) -> bool:
    if is_former_count(phrase):
        return False
    if (
        phrase.role_at(place - 1) in {Role.PREPOSITION, Role.WORD}
        and phrase.tokens[0].text.isascii()
    ):
        return False  # "in 3 seconds", "on Node 22"
    if place + 1 == len(phrase.tokens):
        return True
    unit = phrase.tokens[place + 1]
    if unit.role is Role.CHECK:
        return unit.kinds == (TESTS,) and not unit.text.endswith(("files", "suites"))
    return unit.role in {Role.PASS, Role.FINE, Role.FILLER, Role.ALL, Role.MARK}
