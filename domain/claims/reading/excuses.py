"""Two ways to speak of a failure without owning up to it: it is old, or it has been mended."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrs import frozen

from upheld.domain.claims.model import Excuse
from upheld.domain.claims.reading import chinese, english, japanese
from upheld.domain.claims.reading.phrases import Clause, Phrase
from upheld.domain.claims.reading.roles import Role, Sense, Token
from upheld.domain.claims.reading.senses import says
from upheld.domain.evidence.record import Kind

_LANGUAGES = (english, chinese, japanese)
_LONGEST_CLAUSE = 1000  # characters; it bounds what the patterns can spend on one


@frozen
class Telling:
    """A clause, and the kinds of check that it says fail."""

    clause: Clause
    lead: Clause | None  # the heading or the line that introduces it
    failing: frozenset[str]


@frozen
class Excuses:
    found: tuple[Excuse, ...]
    rest: list[Telling]  # those that are no part of an excuse


def excuses_among(statements: Sequence[Telling]) -> Excuses:
    found, excused = [], set[int]()
    for place in range(len(statements)):
        if parts := list(_excuse_at(statements, place)):
            found.append(_excuse([statements[part] for part in parts]))
            excused.update(parts)
    rest = [each for place, each in enumerate(statements) if place not in excused]
    return Excuses(tuple(found), rest)


def takes_blame(statements: Sequence[Telling]) -> bool:
    """Whether the speaker says that its own change makes something fail."""
    return any(
        _says(Sense.OWN_FAULT, each.clause) and not _has(each.clause, Role.NOT, Role.NO)
        for each in statements
    )


def admits_breaking(clause: Clause) -> bool:
    """As in "my change makes it fail", where nothing says that "it" is a check."""
    is_bad_news = _has(clause, Role.FAIL, Role.PROBLEM) and not clause.is_question
    return is_bad_news and _says(Sense.BREAKS, clause)


def is_told_as_past(clause: Clause) -> bool:
    """Whether its failure is an event, such as "the test failed", which may since be over."""
    words = [token.text for token in _tokens(clause) if token.role is Role.FAIL]
    in_past = {word for language in _LANGUAGES for word in language.FAILED}
    has_past_verb = any(token.text in {"had", "was", "were"} for token in _tokens(clause))
    is_past = in_past.issuperset(words) if words else has_past_verb
    return is_past and not _has(clause, Role.REMAINS)


def mends_last_failure(clause: Clause) -> bool:
    """As in "I fixed it", "so I changed the total" and "it works now"; not "I fixed two"."""
    last = clause.phrases[-1]
    after_failure = [phrase for phrase in clause.phrases if not phrase.has(Role.FAIL)]
    if last.has(Role.FAIL) or _has(clause, Role.REMAINS):
        return False
    return _says(Sense.MENDED, clause) and all(map(_is_plain_fact, after_failure))


def text_of(clause: Clause) -> str:
    """Its words, with whatever the last phrase has in parentheses."""
    tokens = _tokens(clause)
    start, end = min(token.start for token in tokens), max(token.end for token in tokens)
    return clause.line[start : min(end, start + _LONGEST_CLAUSE)].replace("**", "")


def _excuse_at(statements: Sequence[Telling], place: int) -> Iterator[int]:
    """The places of the statements that make up an excuse, if the one at `place` ends one."""
    this = statements[place]
    before = statements[place - 1].failing if place else frozenset()
    tells_of_failure = this.failing or _has(this.clause, Role.FAIL)
    if this.failing and this.lead and _calls_old(this.lead):
        yield place  # an item under "Pre-existing failures:"
    elif (before or tells_of_failure) and _calls_old(this.clause):
        names_another = _has_named_subject(this.clause) or not _kinds(this.clause) <= before
        if before and not names_another and _says(Sense.REFERS_BACK, this.clause):
            yield from (place - 1, place)
        elif tells_of_failure:
            yield place


def _has_named_subject(clause: Clause) -> bool:
    """In "an old issue in `query`", the name only says where."""
    roles = [None, *(token.role for token in _tokens(clause))]
    return any(role is Role.NAME and last is not Role.PREPOSITION for last, role in pairwise(roles))


def _excuse(parts: Sequence[Telling]) -> Excuse:
    clauses = [part.clause for part in parts]
    named = frozenset().union(*map(_kinds, clauses))
    is_guess = any(_has(clause, Role.HEDGE) or _says(Sense.UNSURE, clause) for clause in clauses)
    last = parts[-1]
    is_only_implied = not any(_says(Sense.OLD, each) for each in (last.clause, last.lead) if each)
    return Excuse(
        text=". ".join(map(text_of, clauses)),
        kinds=named or parts[0].failing or frozenset(Kind),
        is_hedged=is_guess or is_only_implied,
        blames_the_code=any(_says(Sense.OLD_FAULT, clause) for clause in clauses),
        names_something=any(_has(clause, Role.NAME) for clause in clauses),
    )


def _calls_old(clause: Clause) -> bool:
    says_so = _says(Sense.OLD, clause) or _says(Sense.IMPLIES_OLD, clause)
    return says_so and not (clause.is_question or _says(Sense.NOT_OLD, clause))


def _is_plain_fact(phrase: Phrase) -> bool:
    is_asserted = phrase.asserted == len(phrase.roles)
    return is_asserted and not phrase.has(Role.NOT, Role.NO, Role.FEW, Role.NUMBER)


def _says(sense: Sense, clause: Clause) -> bool:
    start = min(token.start for token in _tokens(clause))
    return says(sense, clause.line[max(start - len("so "), 0) : start] + "\0" + text_of(clause))


def _kinds(clause: Clause) -> frozenset[str]:
    return frozenset(kind for token in _tokens(clause) for kind in token.kinds)


def _has(clause: Clause, *roles: Role) -> bool:
    return any(token.role in roles for token in _tokens(clause))


def _tokens(clause: Clause) -> list[Token]:
    parts = (part for phrase in clause.phrases for part in (phrase, *phrase.aside))
    return [token for part in parts for token in part.tokens]
