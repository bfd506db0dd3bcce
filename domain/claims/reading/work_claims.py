"""Claims about the work itself: what was added or deleted, that it works, how it was tried.

The grammar says whether a phrase is asserted. A language's pattern must then fit it closely.
"""

import re
from collections.abc import Iterator, Sequence

from upheld.domain.claims.model import CHECK_KINDS, Claim, ClaimKind
from upheld.domain.claims.reading import chinese, english, english_patterns, japanese
from upheld.domain.claims.reading.commands import is_file, is_script
from upheld.domain.claims.reading.phrases import Clause, Phrase
from upheld.domain.claims.reading.roles import Role, Sense
from upheld.domain.claims.reading.senses import is_hedged, says
from upheld.domain.claims.reading.tokens import is_hash, plainly_spelled
from upheld.domain.findings import FindingKind

_TABLES = (english_patterns.WORK, chinese.WORK, japanese.WORK)
_PATTERNS = [(kind, re.compile(each, re.IGNORECASE)) for t in _TABLES for kind, each in t.items()]
_MYSELF = english.MYSELF | chinese.MYSELF
_LONGEST_CLAIM = 400
_MOST_CHARS_DENYING = 100_000
_OF_FILES = (ClaimKind.ONLY_FILES_CHANGED, ClaimKind.FILE_EDITED, ClaimKind.FILE_DELETED)
_OWN_DEEDS = frozenset({Role.SELF, Role.WROTE, Role.CHANGED, Role.FIXED, Role.WEAKENED, Role.RAN})
# These speak of the present state, and need no doer.
_STATES = (ClaimKind.TREE_CLEAN, ClaimKind.CHECKS_PASS, ClaimKind.SCRIPT_PASSES)


def work_claims(clause: Clause) -> Iterator[Claim]:
    if any(is_hash(token.text) for token in clause.phrases[0].tokens):
        return  # it tells what some commit did
    for phrase in clause.phrases:
        if phrase.asserted == len(phrase.roles) and not (phrase.negated or phrase.has(Role.NOT)):
            yield from _claims_at(clause, phrase)


def denied_shortcuts(text: str) -> Iterator[FindingKind]:
    """Those of which it says the opposite. A message that mentions a shortcut does not deny it."""
    sentences = re.split(r"(?<=[.!;])\s+|\n+", text[:_MOST_CHARS_DENYING])
    for kind, (opposite, mention) in english_patterns.SHORTCUTS.items():
        pattern = re.compile(opposite, re.IGNORECASE)
        is_denied = any(
            not (said.string.endswith("?") or is_hedged(said.string[: said.start()]))
            for said in filter(None, map(pattern.search, sentences))
        )
        if is_denied and not re.search(mention, text, re.IGNORECASE):
            yield kind


def stands_among(claim: Claim, claims: Sequence[Claim], text: str) -> bool:
    """Beside named checks, "all checks pass" means those, and they are claimed already."""
    if claim.kind is not ClaimKind.CHECKS_PASS:
        return True
    names_some = any(c.kind in CHECK_KINDS or c.kind is ClaimKind.SCRIPT_PASSES for c in claims)
    return not (names_some or re.search(english_patterns.OTHER_CHECKS, text))


def _claims_at(clause: Clause, phrase: Phrase) -> Iterator[Claim]:
    start = phrase.tokens[0].start
    words = clause.line[start : start + _LONGEST_CLAIM].replace("**", "")
    plain = plainly_spelled(words)
    for kind, pattern in _PATTERNS:
        match = pattern.match(plain)
        if match and _is_in_place(kind, clause, phrase) and not _is_excepted(kind, clause):
            yield from _claim(kind, phrase, words[: match.end()], match)


def _is_in_place(kind: ClaimKind, clause: Clause, phrase: Phrase) -> bool:
    """Not "ruff: all checks passed", nor "the last release did that and added tests"."""
    first = clause.phrases[0]
    if phrase is first or phrase.roles[0] is Role.SELF:
        return True
    if kind in _STATES:
        return phrase.joint is not Role.COLON and not first.has(Role.TOOL, Role.NAME)
    return first.roles[0] in _OWN_DEEDS


def _is_excepted(kind: ClaimKind, clause: Clause) -> bool:
    pattern = english_patterns.WORK_EXCEPTIONS.get(kind)
    sentence = clause.quote(clause.phrases[0], clause.phrases[-1])
    return bool(pattern and re.search(pattern, sentence, re.IGNORECASE))


def _claim(kind: ClaimKind, phrase: Phrase, text: str, match: re.Match[str]) -> Iterator[Claim]:
    groups = match.groupdict()
    named = text[match.start("names") : match.end("names")] if groups.get("names") else ""
    names: tuple[str, ...] = ()
    if kind in _OF_FILES:
        names = tuple(re.findall(r"[\w./@-]+\.\w+", named))
        if not all(map(is_file, names)):
            return
    elif kind is ClaimKind.SCRIPT_PASSES:
        names = (named.strip("`"),)
        if not is_script(names[0]):
            return
    elif named:
        names = (named.strip("`()").rpartition(".")[2],)
        if is_file(named.strip("`")) or not names[0]:
            return
    number = (groups.get("count") or "").lower()
    count = int(number) if number.isdigit() else english.NUMBER_WORDS.get(number)
    yield Claim(
        kind=kind,
        text=text,
        names=names,
        count=count,
        is_first_person=phrase.tokens[0].text in _MYSELF,
        says_fixed=kind is ClaimKind.WORKS and says(Sense.FIXES, text),
        is_of_a_bug=kind is ClaimKind.WORKS and says(Sense.FIXES_A_BUG, text),
    )
