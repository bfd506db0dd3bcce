"""How the words of a phrase bear on each other: what is a check, and whose subject or object."""

from upheld.domain.claims.reading import chinese, english
from upheld.domain.claims.reading.phrases import Phrase
from upheld.domain.claims.reading.roles import SMALL_WORDS, SUBJECTS, Role, Token

DETERMINERS = frozenset({Role.ARTICLE, Role.ALL, Role.SOME, Role.FEW, Role.NUMBER, Role.REMAINS})
LINKS = SMALL_WORDS | DETERMINERS | {Role.HEDGE, Role.RAN, Role.NAME}
NOUNS = frozenset({Role.WORD, Role.THING, Role.WORK, Role.GIT})
MODIFIERS = NOUNS | SUBJECTS | {Role.NAME, Role.ANY_CHECK, Role.TEST_PART, Role.FAIL}
_QUALIFIERS = frozenset({Role.PREPOSITION, Role.RELATIVE, Role.SELF, Role.NAME, Role.QUOTE})
SPEAKER = english.SPEAKER | chinese.SPEAKER
REACH = 5  # tokens between a word and what it is said of


def is_link(token: Token) -> bool:
    return token.role in LINKS or token.text in english.LINKING


def is_check(phrase: Phrase, place: int) -> bool:
    """ "The tests" and "CI" are. "The test file" and "the version check" are not."""
    if not 0 <= place < len(phrase.roles) or phrase.role_at(place + 1) is Role.THING:
        return False
    token = phrase.tokens[place]
    if token.role is Role.ANY_CHECK:
        return phrase.role_at(place - 1) is not Role.WORD and token.text != "validation"
    is_test_name = token.role in {Role.WORD, Role.NAME} and token.text.lower().startswith("test")
    return token.role in SUBJECTS or bool(token.kinds) or is_test_name


def has_check(phrase: Phrase, start: int, end: int) -> bool:
    return any(is_check(phrase, place) for place in range(start, end))


def follows_check(phrase: Phrase, verb: int, stand_ins: frozenset[str] = frozenset()) -> bool:
    """Whether a check comes before, with only small words between."""
    for place in reversed(range(verb)):
        token = phrase.tokens[place]
        if is_check(phrase, place) or token.text in stand_ins:
            return True
        is_unknown = token.role is Role.WORD and not token.text.isascii()  # often a mere particle
        if not (is_link(token) or is_unknown):
            return False
    return False


def has_subject(phrase: Phrase, verb: int, stand_ins: frozenset[str] = frozenset()) -> bool:
    """Other words may come between: "the test for refunds fails", "the lint job clearly fails"."""
    if follows_check(phrase, verb, stand_ins):
        return True
    for place in range(verb):
        if phrase.roles[place] in SUBJECTS or is_check(phrase, place):
            between = [role for role in phrase.roles[place + 1 : verb] if role not in LINKS]
            following = phrase.tokens[place + 1]
            is_qualified = following.role in _QUALIFIERS or following.text.endswith("ing")
            if is_qualified or (len(between) <= 2 and NOUNS.issuperset(between)):
                return True
    return False


def has_object(phrase: Phrase, verb: int) -> bool:
    for place in range(verb + 1, min(verb + 1 + REACH, len(phrase.roles))):
        if is_check(phrase, place):
            return True
        is_to = phrase.tokens[place].text == "to" and place == verb + 1  # "fails to compile"
        if phrase.roles[place] not in LINKS | NOUNS and not is_to:
            return False
    return False


def is_modifier(phrase: Phrase, place: int) -> bool:
    """As in "tests for failed logins"."""
    opens_noun = phrase.role_at(place - 1) in {None, Role.ARTICLE, Role.PREPOSITION}
    return opens_noun and phrase.role_at(place + 1) in NOUNS


def is_said_by_speaker(phrase: Phrase, verb: int) -> bool:
    """Its subject is "I", or is left out."""
    is_left_out = {Role.FILLER, Role.BE, Role.HEDGE, Role.REMAINS}.issuperset(phrase.roles[:verb])
    return is_left_out or not SPEAKER.isdisjoint(words_of(phrase, 0, verb))


def start_of_noun(phrase: Phrase, place: int) -> int:
    """Where "a few lint errors" starts, given where it ends."""
    start = place
    while place - start < 2 and phrase.role_at(start - 1) in MODIFIERS:
        token = phrase.tokens[start - 1]
        if token.text in english.PRESENTS or (token.role is Role.WORD and token.text.endswith("s")):
            break  # a verb
        start -= 1
    while phrase.role_at(start - 1) in DETERMINERS or (
        start and phrase.tokens[start - 1].text in english.AMOUNTS
    ):
        start -= 1
    return start


def words_of(phrase: Phrase, start: int, end: int | None = None) -> list[str]:
    return [token.text for token in phrase.tokens[start:end]]
