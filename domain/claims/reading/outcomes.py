"""What one phrase says: which checks it speaks of, and whether they went well."""

from upheld.domain.claims.reading import english
from upheld.domain.claims.reading.phrases import Phrase
from upheld.domain.claims.reading.roles import SMALL_WORDS, SUBJECTS, Role
from upheld.domain.claims.reading.tokens import numbers_in

_PRAISE = frozenset({Role.PASS, Role.FINE, Role.MARK})
_LINKS = SMALL_WORDS | _PRAISE | {Role.RAN, Role.DONE, Role.REMAINS, Role.ANY_CHECK, Role.NO}
_ACTIONS = frozenset({Role.WROTE, Role.CHANGED, Role.FIXED, Role.WEAKENED, Role.SKIPPED})
_OBJECTS = frozenset({Role.ARTICLE, Role.NAME, Role.QUOTE, Role.SOME, Role.THING, Role.WORD})
_QUALIFIERS = frozenset({Role.PREPOSITION, Role.RELATIVE, Role.SELF, Role.NAME, Role.WROTE})
_BETWEEN_NO_AND_PROBLEM = SUBJECTS | {Role.REMAINS, Role.FILLER, Role.ARTICLE, Role.BE}
_LONGEST_QUALIFIER = 10
_MOST_MODIFIERS = 3


def subjects(phrase: Phrase) -> list[int]:
    """The places of the words that name a check."""
    return [place for place in range(len(phrase.roles)) if _names_check(phrase, place)]


def praise(phrase: Phrase) -> int | None:
    """The place of the word that says, as present fact, that something went well."""
    if is_partial(phrase):
        return None
    for place, role in enumerate(phrase.roles[: phrase.asserted]):
        if role in {Role.PROBLEM, Role.FAIL} and _is_denied(phrase, place):
            return place
        praises = role in _PRAISE or (role is Role.WORKS and _is_intransitive(phrase, place))
        if role is Role.FINE and phrase.asserted == place + 1 < len(phrase.roles):
            praises = praises and phrase.tokens[place + 1].text != "when"  # "works when offline"
        praises = praises and not _is_a_sweep(phrase, place)
        if praises and not _is_negated(phrase, place) and not _takes_object(phrase, place):
            return place
    return None


def is_praised(phrase: Phrase, subject: int, outcome: int) -> bool:
    """Whether the outcome is said of this subject."""
    if phrase.roles[outcome] is Role.WORKS:
        return False  # "the tests compile" does not say that they pass
    if subject > outcome:  # "passes all tests", "green build", "no errors from ruff"
        between = phrase.roles[outcome + 1 : subject]
        if phrase.roles[outcome] is Role.MARK:
            return False  # a leading tick is weighed once the whole clause is known
        if phrase.roles[outcome] is Role.FINE and outcome:
            return between == (Role.PREPOSITION,) and phrase.roles[subject] is Role.TOOL
        if between == (Role.PREPOSITION, Role.NUMBER) and phrase.roles[outcome] is Role.PASS:
            # "It passed with 88 tests"
            return subject + 1 == len(phrase.roles) and phrase.tokens[outcome + 1].text == "with"
        allowed = SMALL_WORDS | {Role.SOME, Role.REMAINS}
        if phrase.roles[subject] is Role.TOOL or phrase.roles[outcome] is Role.PROBLEM:
            allowed |= {Role.PREPOSITION}
        return allowed.issuperset(between) and not _ACTIONS.intersection(phrase.roles[:outcome])
    between = phrase.roles[subject + 1 : outcome]
    if _is_arranged(phrase, subject, outcome):
        return False
    if (_LINKS | {Role.NOT, Role.NO_LONGER}).issuperset(between):
        return True
    is_tool = phrase.roles[subject] is Role.TOOL
    is_qualified = between[0] in _QUALIFIERS or phrase.tokens[subject + 1].text.endswith("ing")
    is_predicate = phrase.roles[outcome] is not Role.FINE or between[-1] in _LINKS
    fits = len(between) <= _LONGEST_QUALIFIER
    return (is_tool or is_qualified or Role.NO in between) and is_predicate and fits


def _is_denied(phrase: Phrase, place: int) -> bool:
    """As in "no lint errors", "0 failed" and "no longer fails"."""
    for role in reversed(phrase.roles[:place]):
        if role in {Role.NO, Role.NO_LONGER}:
            return True
        if role is Role.NOT:
            return not phrase.tokens[place].text.isascii() or phrase.roles[place] is Role.PROBLEM
        if role not in _BETWEEN_NO_AND_PROBLEM:
            return False
    return phrase.negated and phrase.roles[place:] == (Role.PROBLEM,)


def is_listed(phrase: Phrase) -> bool:
    """Whether the phrase only names checks, as an item of a list does."""
    places = subjects(phrase)
    if not places or phrase.asserted < len(phrase.roles):
        return False
    if phrase.has(*_ACTIONS - {Role.WROTE}, Role.NOT, Role.NO, Role.FAIL, Role.PROBLEM, Role.BE):
        return False
    before, after = phrase.roles[: places[0]], phrase.roles[places[-1] + 1 :]
    if Role.WROTE in phrase.roles or before.count(Role.WORD) > _MOST_MODIFIERS:
        return False
    is_command = phrase.roles[places[-1]] is Role.TOOL
    return is_command or _LINKS.issuperset(after) or after[0] in {Role.PREPOSITION, Role.NAME}


def is_bare(phrase: Phrase, outcome: int) -> bool:
    """Whether an outcome has no subject of its own, as in "all passing" or "exit 0"."""
    allowed = _LINKS | {Role.NOT, Role.PREPOSITION, Role.SOME, Role.RELATIVE, Role.NO_LONGER}
    return all(t.role in allowed or t.text in english.UNITS for t in phrase.tokens[:outcome])


def _names_check(phrase: Phrase, place: int) -> bool:
    token, following = phrase.tokens[place], phrase.role_at(place + 1)
    if token.role is Role.CHECK:
        if token.text in english.BUILT:
            return following in {Role.FINE, Role.NO, Role.PREPOSITION}
        return following not in {Role.THING, Role.CHECK, Role.ARTICLE}
    if token.role is Role.WORKS and following is Role.ARTICLE:
        return False  # "it builds the query and passes it on"
    return bool(token.kinds)


def is_partial(phrase: Phrase) -> bool:
    """ "40/42 pass" and "all but two pass" own up to failures."""
    return Role.EXCEPT in phrase.roles or falls_short(phrase) or covers_few(phrase)


def covers_few(phrase: Phrase) -> bool:
    """As in "most tests pass"."""
    if Role.FEW not in phrase.roles:
        return False
    place = phrase.roles.index(Role.FEW)
    return Role.PASS in phrase.roles[place:] and phrase.role_at(place - 1) is not Role.ARTICLE


def falls_short(phrase: Phrase) -> bool:
    ratios = (numbers_in(token) for token in phrase.tokens if token.role is Role.NUMBER)
    return any(ratio[0] < ratio[-1] for ratio in ratios)


def _is_negated(phrase: Phrase, place: int) -> bool:
    before = phrase.roles[:place]
    return phrase.negated or not {Role.NOT, Role.NO_LONGER, Role.NO}.isdisjoint(before)


def _takes_object(phrase: Phrase, place: int) -> bool:
    """ "Passes a clock to the scheduler" hands something over; "passes the tests" does not."""
    if phrase.role_at(place + 1) not in _OBJECTS:
        return False
    following = phrase.tokens[place + 1].text
    if following in english.ADVERBS or following.endswith("ly") or following[:1].isdigit():
        return False
    if phrase.roles[place] is Role.FINE:  # "good enough", "clean architecture"
        return phrase.roles[place + 1] is Role.WORD and following.isascii()
    if not phrase.tokens[place].text.startswith(("pass", "通")):
        return False
    return SUBJECTS.isdisjoint(phrase.roles[place + 1 : place + 1 + _MOST_MODIFIERS])


def _is_intransitive(phrase: Phrase, place: int) -> bool:
    """ "It builds." and "builds cleanly", but not "it builds a map" or "release builds use it"."""
    following = [role for role in phrase.roles[place + 1 :] if role is not Role.FILLER]
    if not following:
        is_noun = phrase.tokens[place].text == "builds" and phrase.has(Role.PREPOSITION, *_ACTIONS)
        return not is_noun
    if following[0] is Role.PREPOSITION:
        is_plain_verb = phrase.tokens[place].text == "compiles" and not any(
            token.text in english.YIELDS for token in phrase.tokens[place:]
        )
        return is_plain_verb or Role.NO in following
    return following[0] in _PRAISE | {Role.NO}


def _is_arranged(phrase: Phrase, subject: int, outcome: int) -> bool:
    """ "Kept the types clean" is about design, and "keeps the tests passing" may weigh a plan."""
    verbs = english.KEEPS if phrase.roles[outcome] is Role.FINE else {"keeps"}
    return any(token.text in verbs for token in phrase.tokens[:subject])


def _is_a_sweep(phrase: Phrase, place: int) -> bool:
    """As in "in one pass", where the word is a noun."""
    is_counted = phrase.roles[max(place - 2, 0) : place] == (Role.PREPOSITION, Role.NUMBER)
    is_noun = is_counted and phrase.tokens[place].text in {"pass", "passes"}
    return is_noun and phrase.tokens[place - 2].text != "of"
