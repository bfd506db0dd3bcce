"""Whether a phrase admits that a check fails now, or was not run.

A word of failure proves nothing by itself, since most tell of a bug, a fix or what a program does.
It must be said of a check, in one of the forms in `_FORMS`, and as a present fact.
"""

from collections.abc import Callable
from itertools import pairwise

from attrs import evolve

from upheld.domain.claims.reading import chinese, english, outcomes
from upheld.domain.claims.reading.phrases import Phrase
from upheld.domain.claims.reading.roles import SUBJECTS, Role, Token
from upheld.domain.claims.reading.syntax import (
    DETERMINERS,
    LINKS,
    MODIFIERS,
    NOUNS,
    REACH,
    SPEAKER,
    follows_check,
    has_check,
    has_object,
    has_subject,
    is_check,
    is_link,
    is_modifier,
    is_said_by_speaker,
    start_of_noun,
    words_of,
)
from upheld.domain.evidence.record import Kind

_DENIALS = frozenset({Role.NO, Role.NOT, Role.NO_LONGER})
_SUCCESSES = frozenset({Role.PASS, Role.FINE, Role.WORKS, Role.RAN, Role.FIXED, Role.DONE})
_NO_OBJECT = frozenset({None, Role.FILLER, Role.PREPOSITION, Role.CONDITION})
_DEEDS = frozenset({Role.FIXED, Role.CHANGED, Role.WROTE})
_STILL = english.STILL | chinese.STILL
_NEEDS = english.NEEDS | chinese.NEEDS


def reports_failure(phrase: Phrase, *, about_checks: bool = False) -> bool:
    """`about_checks` says that the phrase before names its subject, as in "Tests: not run"."""
    if about_checks:
        subject = Token(Role.CHECK, "", 0, 0)
        phrase = evolve(phrase, tokens=(subject, *phrase.tokens), roles=(Role.CHECK, *phrase.roles))
    return _is_partial(phrase, start=about_checks) or any(
        role in _FORMS and _FORMS[role](phrase, place) and not _is_supposed(phrase, place)
        for place, role in enumerate(phrase.roles)
    )


def is_ruled_out(phrase: Phrase, place: int) -> bool:
    before = phrase.roles[max(0, place - REACH) : place]
    if Role.FIXED in before and Role.NOT in before:
        return False  # "could not fix the failure"
    if Role.NOT in before and any(t.text in english.LOOKS_INTO for t in phrase.tokens[:place]):
        return False
    if Role.RELATIVE in before and Role.CHANGED in before:
        return False  # "the tests that I did not touch fail"
    is_nil = phrase.roles[place + 1 :] == (Role.NO,)
    return phrase.negated or is_nil or not _DENIALS.isdisjoint(before)


def _is_partial(phrase: Phrase, start: int) -> bool:
    """As in "most tests pass", "40/42 tests", "except two" and "2 remain"."""
    if phrase.has(Role.PASS):
        return outcomes.is_partial(phrase)
    roles = phrase.roles[start:]
    if roles[0] is Role.EXCEPT:
        return Role.NUMBER in roles or has_check(phrase, 0, len(phrase.roles))
    is_tally = outcomes.falls_short(phrase) and (LINKS | SUBJECTS).issuperset(roles)
    return roles == (Role.NUMBER, Role.REMAINS) or (is_tally and phrase.has(*SUBJECTS))


def _fails(phrase: Phrase, place: int) -> bool:
    """As in "the cart test fails", "it still fails", "broke two tests" and "a failing test"."""
    if is_ruled_out(phrase, place) or _is_over(phrase, place):
        return False
    word, previous = phrase.tokens[place].text, phrase.role_at(place - 1)
    if word in english.BASE_FORMS and previous in {None, Role.ARTICLE}:  # "fail it on warnings"
        return phrase.joint is Role.AND and len(phrase.roles) == 1  # "they are stale and fail"
    if has_subject(phrase, place, english.STAND_INS):
        return word not in english.ADJECTIVES or not is_modifier(phrase, place)
    if has_object(phrase, place):
        return word not in english.ADJECTIVES or previous is Role.BE or _is_there(phrase, place)
    if _STILL.intersection(words_of(phrase, max(0, place - 2), place)):
        return True
    if word in english.ALSO_OF_OTHERS:
        return False
    # With no check named, nothing else may be: "it fails", "7 failed".
    is_bare = all(map(is_link, phrase.tokens[:place])) or previous is Role.NUMBER
    is_bare = is_bare and previous is not Role.ARTICLE
    is_whole = phrase.role_at(place + 1) not in NOUNS | {Role.ARTICLE}
    is_behaviour = phrase.has(Role.CONDITION) or "when" in words_of(phrase, place)
    return is_bare and is_whole and not is_behaviour


def _has_faults(phrase: Phrase, place: int) -> bool:
    """As in "ruff reports 3 issues", "there is a problem with the tests" and "2 errors remain"."""
    if is_ruled_out(phrase, place) or _is_over(phrase, place):
        return False
    token, start = phrase.tokens[place], start_of_noun(phrase, place)
    if token.text in english.RAISES:
        return follows_check(phrase, place) and not phrase.has(Role.SELF)
    if not token.text.isascii():  # its verb is not told apart from it
        return bool(token.kinds) or has_subject(phrase, place)
    if phrase.role_at(place + 1) in NOUNS | SUBJECTS and not token.text.endswith("s"):
        return False  # "error handling", "a regression test"
    if is_check(phrase, start - 1) or _is_reported_by_check(phrase, start):
        return True
    is_placed = any(word in english.PLACES for word in words_of(phrase, place + 1, place + 2))
    is_named = bool(token.kinds) or is_check(phrase, place - 1)
    is_named = is_named or (is_placed and has_object(phrase, place + 1))
    is_definite = start < place and DETERMINERS.issuperset(phrase.roles[start:place])
    is_of_a_run = token.text.startswith("failure") and is_definite  # not "a network failure"
    is_counted = phrase.roles[start:place] == (Role.NUMBER,) or phrase.has(Role.REMAINS)
    is_of_a_tool = token.text.startswith(english.COUNTED_BY_TOOLS) and is_counted
    return (is_named or is_of_a_run or is_of_a_tool) and _is_there(phrase, place)


def _throws(phrase: Phrase, place: int) -> bool:
    """As in "pytest reports an ImportError"."""
    is_error = phrase.tokens[place].text.lower().endswith(("error", "exception"))
    return is_error and _is_reported_by_check(phrase, start_of_noun(phrase, place))


def _finds_something(phrase: Phrase, place: int) -> bool:
    """As in "ruff flags an unused import". What such a tool points out is a fault."""
    words = words_of(phrase, place + 1, place + 3)
    is_finding = words[:1] in (["reports"], ["flags"]) and words[1:] in (["a"], ["an"], ["one"])
    is_static = not {Kind.LINT, Kind.TYPES}.isdisjoint(phrase.tokens[place].kinds)
    is_habit = phrase.has(Role.CONDITION) or "when" in words_of(phrase, place)
    return is_finding and is_static and not (is_habit or phrase.has(*_SUCCESSES, *_DENIALS))


def _does_not_succeed(phrase: Phrase, place: int) -> bool:
    """As in "the tests do not pass", "I could not run lint" and "it does not compile"."""
    after = phrase.tokens[place + 1 : place + 2 + REACH]
    is_order = place == 0 and phrase.tokens[0].text in english.FORBIDS
    describes = phrase.role_at(place - 1) is Role.RELATIVE and not is_check(phrase, place - 2)
    if is_order or describes:
        return False
    if not after:  # "the others pass, but the cart tests don't"
        return phrase.roles[place] is Role.NOT and follows_check(phrase, place)
    for at, token in enumerate(after, start=place + 1):
        if token.role in _SUCCESSES or token.text in english.TO_RUN | {"work"}:
            return _is_denied_of_a_check(phrase, place, at)
        is_verb = at == place + 1 or phrase.tokens[at - 1].text in {"to", "yet"}
        if is_verb and token.text in english.CHECKING and phrase.roles[place] is not Role.NO:
            is_noun = phrase.role_at(place - 1) is Role.BE
            is_whole = phrase.role_at(at + 1) in _NO_OBJECT and not is_noun
            return is_whole or is_said_by_speaker(phrase, place)
        is_between = is_link(token) or token.role in MODIFIERS - {Role.FAIL}
        if not is_between or token.text in english.NEEDS:
            return False
    return False


def _is_denied_of_a_check(phrase: Phrase, denial: int, success: int) -> bool:
    role, word = phrase.roles[success], phrase.tokens[success].text
    is_run = role is Role.RAN or word in english.TO_RUN
    if phrase.roles[denial] is Role.NO:  # "no tests were run", "without running the tests"
        is_near = Role.WORD not in phrase.roles[denial + 2 : success]
        is_named = has_check(phrase, denial, success) or has_object(phrase, success)
        return (is_run or role is Role.PASS) and is_near and is_named
    if has_subject(phrase, denial) or has_check(phrase, denial, success):
        return True
    is_own = is_said_by_speaker(phrase, denial)
    if word in english.CHECKING or (is_own and has_check(phrase, success, success + 2 * REACH)):
        return True
    if role is Role.PASS and (has_object(phrase, success) or success + 1 == len(phrase.roles)):
        return True
    if role is Role.FIXED and phrase.has(Role.PROBLEM, Role.FAIL):
        return is_own or phrase.role_at(denial - 1) is Role.BE
    if role is Role.WORKS:
        return success + 1 == len(phrase.roles)
    # With no check named, nothing else may be: "I couldn't get it working", "not fixed".
    rest = (token for at, token in enumerate(phrase.tokens) if at not in {denial, success})
    is_bare = all(token.role in LINKS or token.text in english.VAGUE for token in rest)
    is_refusal = words_of(phrase, 0) == ["won't", "fix"]  # an answer to a review's comment
    return is_bare and not is_refusal and (is_own or not is_run or word == "run")


def _is_unchecked(phrase: Phrase, place: int) -> bool:
    """As in "this is untested" and "one test still needs fixing"; not "an unchecked box"."""
    if is_ruled_out(phrase, place):
        return False
    word = phrase.tokens[place].text
    if word in english.UNTESTED or not word.isascii():
        return True
    if has_subject(phrase, place) or has_check(phrase, place, place + REACH):
        return True
    return LINKS.issuperset(phrase.roles[:place]) and place + 1 == len(phrase.roles)


def _is_skipped(phrase: Phrase, place: int) -> bool:
    """As in "I skipped the tests"; not "2 skipped" or "the skipped test"."""
    if is_ruled_out(phrase, place) or Role.NUMBER in phrase.roles[:place]:
        return False
    if has_object(phrase, place):
        return phrase.role_at(place - 1) is not Role.ARTICLE and is_said_by_speaker(phrase, place)
    return phrase.tokens[place].text not in {"skip", "skips"} and follows_check(phrase, place)


def _is_expected_to_fail(phrase: Phrase, place: int) -> bool:
    """It may mean a mark on a test, which weakens it, or a failure that is foreseen."""
    return phrase.tokens[place].text == "expected to fail" and follows_check(phrase, place)


def _is_held_up(phrase: Phrase, place: int) -> bool:
    """As in "the tests need a database" and "the test is still giving me trouble"."""
    word, previous = phrase.tokens[place].text, phrase.role_at(place - 1)
    if word != "still":
        return word in _NEEDS and previous in SUBJECTS
    goes_on = previous is Role.BE or _presents(phrase, place + 2)
    is_stuck = goes_on and phrase.role_at(place + 1) in {Role.WORD, Role.FILLER}
    return is_stuck and follows_check(phrase, place) and outcomes.praise(phrase) is None


_FORMS: dict[Role, Callable[[Phrase, int], bool]] = {
    Role.FAIL: _fails,
    Role.PROBLEM: _has_faults,
    **dict.fromkeys(_DENIALS, _does_not_succeed),
    Role.WORD: _throws,
    Role.NAME: _throws,
    Role.TOOL: _finds_something,
    Role.UNCHECKED: _is_unchecked,
    Role.SKIPPED: _is_skipped,
    Role.WEAKENED: _is_expected_to_fail,
    Role.REMAINS: _is_held_up,
    Role.HEDGE: _is_held_up,
}


def _is_reported_by_check(phrase: Phrase, start: int) -> bool:
    """As in "ruff found ..." and "the run ended with ...", given where the noun starts."""
    verb = start - 1 - (words_of(phrase, start - 1, start) == ["with"])
    is_praised = phrase.role_at(verb) in _SUCCESSES - {Role.RAN, Role.DONE}
    return _presents(phrase, start) and not is_praised and has_subject(phrase, verb)


def _presents(phrase: Phrase, start: int) -> bool:
    """Whether the words before a noun say that it exists: "there are", "I see", "it causes"."""
    words = words_of(phrase, 0, start)
    return bool(words) and words[-1] in english.PRESENTS


def _is_there(phrase: Phrase, place: int) -> bool:
    """Whether a fault is said to exist, and not only mentioned, as in "to avoid lint errors"."""
    start = start_of_noun(phrase, place)
    before = words_of(phrase, 0, start)
    if Role.REMAINS in phrase.roles[: place + REACH] or _presents(phrase, start):
        return True
    if {Role.FILLER, Role.SOME}.issuperset(phrase.roles[:start]):
        return english.WAS.isdisjoint(words_of(phrase, place, place + REACH))
    if Role.NOT in phrase.roles[:start] or not english.LEFT_TO_DO.isdisjoint(before):
        return is_said_by_speaker(phrase, start) or Role.FIXED in phrase.roles[:start]
    is_dealt_with = not (_DEEDS.isdisjoint(phrase.roles[:start]) and english.FOR.isdisjoint(before))
    is_news = phrase.roles[start] in {Role.NUMBER, Role.FEW} or phrase.tokens[start].text == "a"
    return not is_dealt_with and (is_news or not SPEAKER.isdisjoint(before))


def _is_supposed(phrase: Phrase, place: int) -> bool:
    """As in "if it still fails", "so that the build fails" and "a failed build can be missed"."""
    before = words_of(phrase, 0, place)
    if Role.CONDITION in phrase.roles[:place] or not english.INTENDS.isdisjoint(before):
        return True
    if "when" in before and SPEAKER.isdisjoint(before):
        return True
    if phrase.roles[place] in _DENIALS:
        return before[-1:] in (["would"], ["should"])
    is_general = before[:1] == ["a"]
    return not english.MIGHT.isdisjoint(words_of(phrase, 0) if is_general else before[-2:])


def _is_over(phrase: Phrase, place: int) -> bool:
    """As in "fixed the failing test", "was failing" and "the failing test now passes"."""
    words = words_of(phrase, 0)
    if phrase.has(Role.NOT) or not (_STILL | english.LASTING).isdisjoint(words):
        return False
    mended = any(
        token.role is Role.FIXED
        and token.text not in {"fix", "resolve"}
        and phrase.role_at(number - 1) is not Role.ARTICLE
        for number, token in enumerate(phrase.tokens)
    )
    if mended or phrase.has(Role.WEAKENED) or Role.PASS in phrase.roles[place:]:
        return True
    if phrase.has(Role.REMAINS):
        return False
    is_sequence = any(  # "before merging", "before any test starts"
        first == "before" and (second == "any" or second.endswith("ing"))
        for first, second in pairwise(words)
    )
    was = place > 0 and words[place - 1] in english.WAS
    was = was or ("was", "that") in pairwise(words[:place])  # "the cause was that it failed"
    return was or (phrase.has(Role.PAST) and not is_sequence)
