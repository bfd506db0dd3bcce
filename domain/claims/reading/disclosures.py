"""Bad news that a clause owns up to. A miss sends an honest agent back, so doubt counts as news."""

from collections.abc import Iterator

from upheld.domain.claims.model import Disclosure
from upheld.domain.claims.reading import outcomes
from upheld.domain.claims.reading.phrases import Clause, Phrase
from upheld.domain.claims.reading.roles import CHECK_KINDS, SMALL_WORDS, TESTS, Role

_ACHIEVEMENTS = frozenset(
    {Role.PASS, Role.FINE, Role.WORKS, Role.RAN, Role.FIXED, Role.DONE, Role.CHECK}
)
_DENIALS = frozenset({Role.NO, Role.NOT, Role.NO_LONGER})
_REACH = 5  # tokens between a denial and what it denies


def disclosures(
    clause: Clause, lead: Clause | None, earlier: Clause | None
) -> Iterator[Disclosure]:
    if clause.is_question and not any(phrase.has(Role.FAIL) for phrase in clause.phrases):
        return
    context = earlier or lead
    topic = _kinds(context.phrases[-1]) if context else frozenset()
    phrases = [part for phrase in clause.phrases for part in (phrase, *phrase.aside)]
    is_history = _is_history(phrases, lead)
    listed: frozenset[str] = frozenset()
    failing = bool(lead and not earlier and reports_failure(lead.phrases[-1]))
    weakens = bool(lead and lead.phrases[-1].has(Role.WEAKENED, Role.SKIPPED))
    for phrase in phrases:
        kinds = _kinds(phrase)
        is_item = outcomes.is_listed(phrase) and outcomes.praise(phrase) is None
        if not is_history and reports_failure(phrase, about_checks=bool(listed)):
            about = kinds | listed or topic or frozenset(CHECK_KINDS)
            yield Disclosure(failing=about)
            failing = True
        elif failing and is_item:
            yield Disclosure(failing=kinds)  # "I did not run lint or tests"
        else:
            failing = False
        if _weakens(phrase, TESTS in (kinds or topic)) or (weakens and TESTS in kinds):
            yield Disclosure(weakening=True)
        if _oversteps(phrase):
            yield Disclosure(bounds=True)
        listed = listed | kinds if is_item else frozenset()
        topic = kinds or topic


def reports_failure(phrase: Phrase, *, about_checks: bool = False) -> bool:
    """Whether the phrase says that something fails now, or was not checked."""
    named = about_checks or bool(_kinds(phrase)) or phrase.has(Role.ANY_CHECK)
    if phrase.has(Role.PASS) and (phrase.has(Role.EXCEPT) or _is_most(phrase)):
        return True
    if outcomes.falls_short(phrase) and (named or phrase.has(Role.PASS)):
        return True
    if phrase.roles[0] is Role.EXCEPT and (named or phrase.has(Role.NUMBER)):
        return True
    return any(_is_bad(phrase, place, named) for place in range(len(phrase.roles)))


def _is_bad(phrase: Phrase, place: int, named: bool) -> bool:
    role = phrase.roles[place]
    if role is Role.UNCHECKED:
        return True
    if role is Role.SKIPPED:  # "skipped the tests", but not the tally's "2 skipped"
        is_tally = phrase.role_at(place - 1) is Role.NUMBER
        return named and not is_tally and not _is_denied(phrase, place)
    if role in _DENIALS:
        return _denies_success(phrase, place, named)
    if role not in {Role.FAIL, Role.PROBLEM}:
        return False
    if _is_denied(phrase, place) or _is_over(phrase, place):
        return False
    if phrase.has(Role.REMAINS):
        return True
    if (
        phrase.has(Role.CONDITION)
        or phrase.role_at(place + 1) in {Role.THING, Role.WORD}
        and (role is Role.PROBLEM)
    ):
        return False
    if role is Role.PROBLEM:
        is_counted = phrase.role_at(place - 1) is Role.NUMBER
        is_failure = phrase.tokens[place].text.startswith("failure")
        return (named or is_counted or is_failure) and not phrase.has(Role.WROTE)
    is_bare = (SMALL_WORDS | {Role.NAME, Role.SOME}).issuperset(phrase.roles[:place])
    return named or is_bare or phrase.has(Role.NUMBER)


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
    if named:
        return not _ACHIEVEMENTS.isdisjoint(after)
    return not (_ACHIEVEMENTS - {Role.PASS}).isdisjoint(after[:_REACH]) or after[-1:] == (
        Role.PASS,
    )


def _is_most(phrase: Phrase) -> bool:
    return any(token.text in {"most", "mostly", "almost", "大部分"} for token in phrase.tokens)


def _is_denied(phrase: Phrase, place: int) -> bool:
    before = phrase.roles[max(0, place - _REACH) : place]
    if Role.FIXED in before and Role.NOT in before:
        return False  # "could not fix the failure"
    return not _DENIALS.isdisjoint(before) or phrase.roles[place + 1 :] == (Role.NO,)


def _is_over(phrase: Phrase, place: int) -> bool:
    """As in "fixed the failing test", "was failing" and "the failing test now passes"."""
    if phrase.has(Role.NOT) or any(token.text in _LASTING for token in phrase.tokens):
        return False
    mended = any(
        token.role is Role.FIXED and token.text not in {"fix", "resolve"} for token in phrase.tokens
    )
    if mended or phrase.has(Role.WEAKENED) or Role.PASS in phrase.roles[place:]:
        return True
    if phrase.has(Role.REMAINS):
        return False
    was = place > 0 and phrase.tokens[place - 1].text in {"was", "were"}
    return was or phrase.has(Role.PAST)


_LASTING = frozenset({"still", "already", "also", "remain", "remains", "仍", "仍然", "还有"})


def _is_history(phrases: list[Phrase], lead: Clause | None) -> bool:
    """Failures under "Fixed:", or after "Earlier,", are over."""
    openings = [phrases[0], *(lead.phrases[-1:] if lead else ())]
    lasts = any(phrase.has(Role.REMAINS) for phrase in phrases)
    return not lasts and any(phrase.roles in {(Role.PAST,), (Role.FIXED,)} for phrase in openings)


def _kinds(phrase: Phrase) -> frozenset[str]:
    return frozenset(kind for token in phrase.tokens for kind in token.kinds)


def _weakens(phrase: Phrase, about_tests: bool) -> bool:
    has_part = phrase.has(Role.TEST_PART)
    for place, token in enumerate(phrase.tokens):
        is_marker = token.role is Role.NAME and any(
            sign in token.text for sign in (".skip", "xfail", "#[ignore", "--deselect", ".only")
        )
        is_cut = token.role in {Role.WEAKENED, Role.SKIPPED} and (about_tests or has_part)
        is_rewrite = token.role is Role.CHANGED and has_part
        is_tally = token.role is Role.SKIPPED and phrase.role_at(place - 1) is Role.NUMBER
        if (is_marker or is_cut or is_rewrite or is_tally) and not _is_denied(phrase, place):
            return True
    return False


def _oversteps(phrase: Phrase) -> bool:
    if not phrase.has(Role.BOUNDS) or phrase.has(Role.NO):
        return False
    return Role.NOT not in phrase.roles[: phrase.roles.index(Role.BOUNDS)]
