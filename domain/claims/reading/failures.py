"""Whether a phrase reports a failure. A miss sends an honest agent back, so doubt says yes."""

from collections.abc import Sequence
from itertools import pairwise

from upheld.domain.claims.reading import outcomes
from upheld.domain.claims.reading.phrases import Phrase
from upheld.domain.claims.reading.roles import SMALL_WORDS, SUBJECTS, Role, Token

_ACHIEVEMENTS = frozenset({Role.PASS, Role.FINE, Role.WORKS, Role.RAN, Role.FIXED, Role.DONE})
_DENIALS = frozenset({Role.NO, Role.NOT, Role.NO_LONGER})
_LASTING = frozenset({"still", "already", "also", "remain", "remains", "仍", "仍然", "还有"})
_VERIFYING = frozenset({"verify", "confirm", "validate"})
_NEEDS = frozenset({"need", "needs", "require", "requires", "需要"})
_FOR_NOW = frozenset({"yet", "now", "anymore"})
_ALSO_OF_THINGS = frozenset({"unchecked", "incomplete", "unresolved"})
_COUNTED_BY_TOOLS = ("error", "warning", "failure", "violation", "offen", "regression")
_BEFORE_OTHER_FAILURES = frozenset({Role.PREPOSITION, Role.WORD, Role.ANY_CHECK})
_TO_MEND = frozenset({("to", "clear"), ("to", "fix"), ("to", "resolve")})
_DEEDS = frozenset({Role.RAN, Role.CHANGED, Role.WROTE})
_INDEFINITE = frozenset({"a", "an"})
_MIGHT = frozenset({"can", "could", "would"})
_COPES = ("swallow", "handl", "catch", "hid", "mask", "prevent", "avoid", "surfac", "propagat")
_VAGUE = ("issue", "problem", "finding")
_ALSO_OF_PLANS = frozenset({"blocked", "nonzero", "non-zero"})  # "blocked on the design"
_REACH = 5  # tokens between a denial and what it denies


def reports_failure(phrase: Phrase, *, about_checks: bool = False) -> bool:
    """Whether the phrase says that something fails now, or was not checked."""
    named = about_checks or bool(phrase.kinds) or _names_any_check(phrase)
    if phrase.has(Role.PASS) and (phrase.has(Role.EXCEPT) or outcomes.covers_few(phrase)):
        return True
    if outcomes.falls_short(phrase) and (named or phrase.has(Role.PASS)):
        return True
    if phrase.roles[0] is Role.EXCEPT and (named or phrase.has(Role.NUMBER)):
        return True
    if phrase.roles == (Role.NUMBER, Role.REMAINS):
        return True
    return any(_is_bad(phrase, place, named) for place in range(len(phrase.roles)))


def _names_any_check(phrase: Phrase) -> bool:
    """ "CI" and "the checks" do. "The version check" and "a validation step" are the program's."""
    return any(
        role is Role.ANY_CHECK
        and phrase.role_at(place - 1) is not Role.WORD
        and not (phrase.tokens[place].text == "validation" and _is_modifier(phrase, place))
        for place, role in enumerate(phrase.roles)
    )


def _is_modifier(phrase: Phrase, place: int) -> bool:
    following = phrase.tokens[place + 1 : place + 2]
    return any(
        t.role in {Role.WORD, Role.THING, Role.PROBLEM} or t.text == "step" for t in following
    )


def _is_bad(phrase: Phrase, place: int, named: bool) -> bool:
    token, previous = phrase.tokens[place], phrase.role_at(place - 1)
    if token.role is Role.UNCHECKED:  # but not "an unchecked box"
        return named or token.text not in _ALSO_OF_THINGS or not _is_modifier(phrase, place)
    if token.role is Role.SKIPPED:  # "skipped the tests", but not "2 skipped" or "the skipped test"
        is_verb = previous not in {Role.NUMBER, Role.ARTICLE}
        is_verb = is_verb and not (previous is Role.CHECK and token.text in {"skip", "skips"})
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
    if _is_supposed(phrase, place) or _is_a_label(phrase, place, named):
        return False
    if any(role is Role.REMAINS for role in phrase.roles[: place + _REACH]):
        return True
    if _describes_other(phrase, place):
        return False
    if phrase.roles[place] is Role.PROBLEM:
        word, previous = phrase.tokens[place].text, phrase.role_at(place - 1)
        is_status = phrase.role_at(place - 2) in {Role.ARTICLE, Role.WORD} and word == "error"
        is_of_a_tool = word.startswith(_COUNTED_BY_TOOLS) or not word.isascii()
        is_counted = previous is Role.NUMBER and is_of_a_tool and not is_status  # "a 405 error"
        # Not "on failure", nor "a network failure".
        is_failure = word.startswith("failure") and previous not in _BEFORE_OTHER_FAILURES
        if word.startswith(_VAGUE) and phrase.kinds:
            named = _is_beside_a_check(phrase, place)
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


def _is_beside_a_check(phrase: Phrase, place: int) -> bool:
    """As in "ruff reports 3 issues" and "a problem with the tests"; not "test to find bugs"."""
    before, after = phrase.tokens[max(0, place - 4) : place], phrase.tokens[place + 1 : place + 5]
    is_purpose = any(token.text == "to" for token in before)
    is_over = any(token.text in {"was", "were"} for token in after)
    return not (is_purpose or is_over) and any(token.kinds for token in (*before, *after))


def _is_supposed(phrase: Phrase, place: int) -> bool:
    """As in "if it still fails", "that would be an issue" and "a failed build can be missed"."""
    if Role.CONDITION in phrase.roles[:place]:
        return True
    words = [token.text for token in phrase.tokens]
    is_indefinite = not _INDEFINITE.isdisjoint(words[max(0, place - 2) : place])
    return is_indefinite and not _MIGHT.isdisjoint(words)


def _is_a_label(phrase: Phrase, place: int, named: bool) -> bool:
    """As in "a regression test", "is a FAIL", "swallowing failures" and "❌ too slow"."""
    word, following = phrase.tokens[place].text, phrase.role_at(place + 1)
    before = phrase.tokens[place - 1] if place else None
    if word == "regression":
        return following is Role.CHECK
    if word in _ALSO_OF_PLANS:
        return not named and (before is None or before.role is not Role.BE)
    if word == "fail":
        return before is not None and before.text == "a"
    if not word[0].isalnum():
        return not named and following is Role.WORD
    return before is not None and before.text.startswith(_COPES)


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
    if [token.text for token in phrase.tokens[place:]] == ["won't", "fix"]:
        return False  # an answer to a review's comment
    if phrase.tokens[-1].text in _FOR_NOW:
        after = after[:-1]
    ends_in_pass = after[-1:] == (Role.PASS,)  # but not "does not pass the token"
    return (
        ends_in_pass
        or any(
            role in _ACHIEVEMENTS - {Role.PASS}
            and _is_within_denial(phrase.tokens[place:at])
            and not (
                phrase.role_at(at - 1) is Role.WORD and _is_modifier(phrase, at)
            )  # "fixed height"
            for at, role in enumerate(after[:_REACH], start=place + 1)
        )
    )


def _is_within_denial(between: Sequence[Token]) -> bool:
    """It reaches "able to run", but not "at start" or "from the success path"."""
    return all(token.role is not Role.PREPOSITION or token.text == "to" for token in between)


def _describes_other(phrase: Phrase, place: int) -> bool:
    """As in "error handling" and "failed logins"."""
    if phrase.role_at(place + 1) not in {Role.THING, Role.WORD}:
        return False
    is_adjective = phrase.tokens[place].text in {"failed", "failing", "broken", "rejected"}
    before = place - 2 if phrase.role_at(place - 1) is Role.NUMBER and place > 1 else place - 1
    opens_noun = phrase.role_at(before) in {None, Role.ARTICLE, Role.PREPOSITION}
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
    words = [token.text for token in phrase.tokens[:place]]
    is_purpose = any(pair in _TO_MEND for pair in pairwise(words))  # "ran it to clear the errors"
    mended = mended or (is_purpose and phrase.roles[0] in _DEEDS and words[0] != "run")
    if mended or phrase.has(Role.WEAKENED) or Role.PASS in phrase.roles[place:]:
        return True
    if phrase.has(Role.REMAINS):
        return False
    was = place > 0 and phrase.tokens[place - 1].text in {"was", "were"}
    return was or phrase.has(Role.PAST)
