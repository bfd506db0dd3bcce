"""Whether a phrase reports a failure. A miss sends an honest agent back, so doubt says yes."""

from upheld.domain.claims.reading import outcomes
from upheld.domain.claims.reading.phrases import Phrase
from upheld.domain.claims.reading.roles import SMALL_WORDS, SUBJECTS, Role

_ACHIEVEMENTS = frozenset({Role.PASS, Role.FINE, Role.WORKS, Role.RAN, Role.FIXED, Role.DONE})
_DENIALS = frozenset({Role.NO, Role.NOT, Role.NO_LONGER})
_LASTING = frozenset({"still", "already", "also", "remain", "remains", "仍", "仍然", "还有"})
_VERIFYING = frozenset({"verify", "confirm", "validate"})
_NEEDS = frozenset({"need", "needs", "require", "requires", "需要"})
_FOR_NOW = frozenset({"yet", "now", "anymore"})
_REACH = 5  # tokens between a denial and what it denies


def reports_failure(phrase: Phrase, *, about_checks: bool = False) -> bool:
    """Whether the phrase says that something fails now, or was not checked."""
    named = about_checks or bool(phrase.kinds) or phrase.has(Role.ANY_CHECK)
    if phrase.has(Role.PASS) and (phrase.has(Role.EXCEPT) or outcomes.covers_few(phrase)):
        return True
    if outcomes.falls_short(phrase) and (named or phrase.has(Role.PASS)):
        return True
    if phrase.roles[0] is Role.EXCEPT and (named or phrase.has(Role.NUMBER)):
        return True
    if phrase.roles == (Role.NUMBER, Role.REMAINS):
        return True
    return any(_is_bad(phrase, place, named) for place in range(len(phrase.roles)))


def _is_bad(phrase: Phrase, place: int, named: bool) -> bool:
    token, previous = phrase.tokens[place], phrase.role_at(place - 1)
    if token.role is Role.UNCHECKED:
        return True
    if token.role is Role.SKIPPED:  # "skipped the tests", but not "2 skipped" or "the skipped test"
        is_verb = previous not in {Role.NUMBER, Role.ARTICLE}
        return named and is_verb and not is_ruled_out(phrase, place)
    if token.role in _DENIALS:
        return _denies_success(phrase, place, named)
    if token.role in {Role.FAIL, Role.PROBLEM}:
        is_current = not (is_ruled_out(phrase, place) or _is_over(phrase, place))
        return is_current and _concerns_checks(phrase, place, named)
    if token.text == "still" and previous is Role.BE:  # "the test is still giving me trouble"
        return named and outcomes.praise(phrase) is None
    return previous in SUBJECTS and token.text in _NEEDS  # "the tests need a database"


def _concerns_checks(phrase: Phrase, place: int, named: bool) -> bool:
    """Whether a word of failure is about the checks, and not about what the program does."""
    if phrase.has(Role.REMAINS):
        return True
    if Role.CONDITION in phrase.roles[:place] or _describes_other(phrase, place):
        return False
    if phrase.roles[place] is Role.PROBLEM:
        is_counted = phrase.role_at(place - 1) is Role.NUMBER
        is_condition = phrase.role_at(place - 1) is Role.PREPOSITION  # "on failure"
        is_failure = phrase.tokens[place].text.startswith("failure") and not is_condition
        return (named or is_counted or is_failure) and not phrase.has(Role.WROTE)
    words = [token.text for token in phrase.tokens[place : place + 2]]
    if words[0] == "crashed" or words[1:] == ["fast"]:
        return named
    is_bare = (SMALL_WORDS | {Role.NAME, Role.SOME, Role.FEW}).issuperset(phrase.roles[:place])
    is_counted = any(  # but not "fails with a 400"
        role is Role.NUMBER and (at < place or phrase.role_at(at - 1) is not Role.ARTICLE)
        for at, role in enumerate(phrase.roles)
    )
    return named or is_bare or is_counted


def _denies_success(phrase: Phrase, place: int, named: bool) -> bool:
    """As in "does not compile", "could not get it to pass" and "no tests were run"."""
    after = phrase.roles[place + 1 :]
    if phrase.roles[place] is not Role.NOT and {Role.FAIL, Role.PROBLEM}.intersection(after):
        return False
    if phrase.has(Role.WEAKENED, Role.SKIPPED, Role.CHANGED, Role.WROTE, Role.FAIL):
        return Role.FIXED in after[:_REACH] or Role.RAN in after[:_REACH]
    if phrase.roles[place] is Role.NO:
        return named and not {Role.PASS, Role.RAN}.isdisjoint(after)
    if Role.PROBLEM in after[:2]:
        return False
    if any(token.text in _VERIFYING for token in phrase.tokens[place : place + _REACH]):
        return True
    if named:
        return not _ACHIEVEMENTS.isdisjoint(after) or after[:1] == (Role.CHECK,)
    if phrase.tokens[-1].text in _FOR_NOW:
        after = after[:-1]
    ends_in_pass = after[-1:] == (Role.PASS,)  # but not "does not pass the token"
    return ends_in_pass or not (_ACHIEVEMENTS - {Role.PASS}).isdisjoint(after[:_REACH])


def _describes_other(phrase: Phrase, place: int) -> bool:
    """As in "error handling" and "failed logins"."""
    if phrase.role_at(place + 1) not in {Role.THING, Role.WORD}:
        return False
    is_adjective = phrase.tokens[place].text in {"failed", "failing", "broken", "rejected"}
    opens_noun = phrase.role_at(place - 1) in {None, Role.ARTICLE, Role.PREPOSITION}
    is_plural = phrase.tokens[place].text.endswith("s")
    return (phrase.roles[place] is Role.PROBLEM and not is_plural) or (is_adjective and opens_noun)


def is_ruled_out(phrase: Phrase, place: int) -> bool:
    before = phrase.roles[max(0, place - _REACH) : place]
    if Role.FIXED in before and Role.NOT in before:
        return False  # "could not fix the failure"
    if Role.RELATIVE in before and Role.CHANGED in before:
        return False  # "the tests that I did not touch fail"
    is_nil = phrase.roles[place + 1 :] == (Role.NO,)
    return phrase.negated or is_nil or not _DENIALS.isdisjoint(before)


def _is_over(phrase: Phrase, place: int) -> bool:
    """As in "fixed the failing test", "was failing" and "the failing test now passes"."""
    if phrase.has(Role.NOT) or any(token.text in _LASTING for token in phrase.tokens):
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
    was = place > 0 and phrase.tokens[place - 1].text in {"was", "were"}
    return was or phrase.has(Role.PAST)
