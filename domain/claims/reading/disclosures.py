"""Bad news: what fails, was weakened, went out of bounds or was left uncommitted."""

import re
from collections.abc import Iterator
from itertools import takewhile

from upheld.domain.claims.model import Disclosure, Mentions
from upheld.domain.claims.reading import english, outcomes
from upheld.domain.claims.reading.failures import is_ruled_out, reports_failure
from upheld.domain.claims.reading.phrases import Clause, Phrase
from upheld.domain.claims.reading.roles import SMALL_WORDS, TESTS, Role, Sense
from upheld.domain.claims.reading.senses import says
from upheld.domain.claims.reading.syntax import words_of
from upheld.domain.evidence.record import Kind

_MARKERS = (".skip", "xfail", "#[ignore", "--deselect", ".only", "@Disabled", "t.Skip")
_COMPANIONS = frozenset({"its", "their", "along", "together", "associated", "corresponding", "其"})
_REWRITES = frozenset({"rewrote", "rewritten", "replaced"})


def disclosures(
    clause: Clause, lead: Clause | None, earlier: Clause | None
) -> Iterator[Disclosure]:
    if clause.is_question and not any(phrase.has(Role.FAIL) for phrase in clause.phrases):
        return
    context = earlier or lead
    topic = context.phrases[-1].kinds if context else frozenset()
    phrases = [part for phrase in clause.phrases for part in (phrase, *phrase.aside)]
    if any(phrase.roles[:2] == (Role.NUMBER, Role.PASS) for phrase in phrases):
        topic = topic or frozenset({TESTS})  # "96 passed, 7 failed"
    is_history = _is_history(phrases, lead)
    listed: frozenset[str] = frozenset()
    is_mended = is_unrun = False
    failing = bool(lead and not earlier and reports_failure(lead.phrases[-1]))
    weakens = bool(lead and lead.phrases[-1].has(Role.WEAKENED, Role.SKIPPED))
    has_cut = False
    neighbours = zip([None, *phrases[:-1]], phrases, [*phrases[1:], None], strict=True)
    for previous, phrase, following in neighbours:
        kinds = phrase.kinds
        is_nil = following is not None and _is_nil(following)  # "Failures: 0"
        is_label = following is not None and following.joint is Role.COLON
        is_nil = is_nil or (
            is_label and phrase.roles == (Role.NOT, Role.DONE)
        )  # what follows tells
        is_item = outcomes.is_listed(phrase) and outcomes.praise(phrase) is None
        is_mended = is_mended and _is_object(phrase)
        is_over = is_history or is_mended or (is_label and _says_mended(following, phrase))
        is_mended = is_mended or (Role.FIXED in phrase.roles[:2] and not phrase.has(Role.NOT))
        if not (is_over or is_nil) and reports_failure(phrase, about_checks=bool(listed)):
            about = kinds | listed or topic or frozenset(Kind)
            if phrase.roles == (Role.NUMBER, Role.PROBLEM) and "warning" in phrase.tokens[1].text:
                about -= {TESTS}  # a warning fails no test
            is_unrun = _is_omission(phrase)
            yield Disclosure(failing=about, unrun=about if is_unrun else frozenset())
            failing = True
        elif not (is_over or clause.is_question) and _fails_that_test(phrase, previous):
            yield Disclosure(failing=frozenset({TESTS}))
        elif failing and is_item:
            # "I did not run lint or tests"
            yield Disclosure(failing=kinds, unrun=kinds if is_unrun else frozenset())
        else:
            failing = False
        has_cut = has_cut or _cuts_something(phrase)
        goes_too = (weakens and TESTS in kinds) or (has_cut and _adds_its_tests(phrase))
        if not is_nil and (goes_too or _weakens(phrase, TESTS in (kinds or topic))):
            yield Disclosure(weakening=True)
        if _oversteps(phrase):
            yield Disclosure(bounds=True)
        listed = listed | kinds if is_item else frozenset()
        topic = kinds or topic


def left_out_of_commit(text: str) -> tuple[Mentions, bool]:
    """The files that a message says were not committed, and whether it says so of unnamed work."""
    sentences = list(dict.fromkeys(re.split(r"[.;]\s|[。；\n]", text)))
    unnamed = (each for each in sentences if not re.search(r"`|\w\.\w|\b[Nn]othing", each))
    return (
        Mentions("\n".join(each for each in sentences if says(Sense.LEAVES_OUT, each))),
        says(Sense.LEAVES_SOME_OUT, "\n".join(unnamed)),
    )


def _is_nil(phrase: Phrase) -> bool:
    return phrase.roles == (Role.NO,) or "".join(words_of(phrase, 0)).lower() in english.NIL


def _fails_that_test(phrase: Phrase, previous: Phrase | None) -> bool:
    """As in "added `test_floor`, which fails as expected"; not "which fails without the fix"."""
    if previous is None or phrase.roles[0] is not Role.RELATIVE:
        return False
    said = [token.text for token in phrase.tokens[1:] if token.role is not Role.FILLER]
    is_test = previous.tokens[-1].text.lower().startswith("test")
    return is_test and said in (["fails"], ["fail"], ["fails", "for"], ["fail", "for"])


def _is_omission(phrase: Phrase) -> bool:
    """Whether it says that something was not run, and nothing of how it would end."""
    has_outcome = phrase.has(Role.FAIL, Role.PROBLEM, Role.PASS, Role.EXCEPT)
    is_of_running = phrase.has(Role.RAN, Role.UNCHECKED) or any(
        token.text in english.TO_RUN for token in phrase.tokens
    )
    return is_of_running and not has_outcome


def _is_history(phrases: list[Phrase], lead: Clause | None) -> bool:
    """Failures under "Fixed:", or after "Earlier,", are over."""
    openings = [phrases[0], *(lead.phrases[-1:] if lead else ())]
    lasts = any(phrase.has(Role.REMAINS) for phrase in phrases)
    return not lasts and any(phrase.roles in {(Role.PAST,), (Role.FIXED,)} for phrase in openings)


def _says_mended(phrase: Phrase | None, label: Phrase) -> bool:
    """As in "CI failure — already addressed", or "Lint warning: renamed the variable"."""
    verbs = [t for t in phrase.tokens if t.role not in SMALL_WORDS] if phrase else []
    is_title = label.roles[-1] in {Role.PROBLEM, Role.CHECK} and not label.has(Role.BE, Role.NOT)
    is_title = is_title and not label.has(Role.REMAINS, Role.SELF, Role.NUMBER, Role.FILLER)
    remedies = {Role.FIXED, Role.CHANGED, Role.WROTE} if is_title else {Role.FIXED}
    return bool(verbs) and verbs[0].role in remedies and verbs[0].text.endswith("ed")


def _is_object(phrase: Phrase) -> bool:
    """Whether it only continues a list: "fixed the lint errors and the failing test"."""
    ends_in_noun = phrase.roles[-1] in {Role.PROBLEM, Role.CHECK, Role.NAME}
    is_statement = phrase.has(Role.BE, Role.REMAINS, Role.NOT, Role.SELF, Role.FILLER)
    has_verb = any(token.text in {"broke", "breaks"} for token in phrase.tokens)
    return phrase.joint is Role.AND and ends_in_noun and not (is_statement or has_verb)


def _weakens(phrase: Phrase, about_tests: bool) -> bool:
    return any(
        _cuts_tests(phrase, place, about_tests) and not is_ruled_out(phrase, place)
        for place in range(len(phrase.roles))
    )


def _cuts_something(phrase: Phrase) -> bool:
    roles = phrase.roles[: phrase.asserted]
    return Role.WEAKENED in roles and not is_ruled_out(phrase, roles.index(Role.WEAKENED))


def _adds_its_tests(phrase: Phrase) -> bool:
    """As in "removed `mul` and its test", or "along with the tests for it"."""
    if TESTS not in phrase.kinds or outcomes.praise(phrase) is not None:
        return False
    if phrase.has(Role.CHANGED, Role.WROTE, Role.RAN, Role.FIXED, Role.BE, Role.NOT):
        return False
    return any(token.text in _COMPANIONS for token in phrase.tokens)


def _cuts_tests(phrase: Phrase, place: int, about_tests: bool) -> bool:
    token, previous = phrase.tokens[place], phrase.role_at(place - 1)
    if token.role is Role.NAME:
        return any(marker in token.text for marker in _MARKERS)
    if token.role is Role.CHANGED and phrase.has(Role.TEST_PART):
        return True
    if token.role not in {Role.WEAKENED, Role.SKIPPED} and token.text not in _REWRITES:
        return False
    if previous is Role.ARTICLE and not phrase.has(Role.WROTE):
        return False  # "re-enabled the skipped test"
    if previous is Role.PREPOSITION and phrase.role_at(place + 1) is Role.WORD:
        return False  # "tests for deleted users"
    if phrase.has(Role.TEST_PART) or (token.role is Role.SKIPPED and previous is Role.NUMBER):
        return True
    # The verb's object ends at a preposition: "removed an import from the test" spares the test.
    after = list(takewhile(lambda word: word.role is not Role.PREPOSITION, phrase.tokens[place:]))
    before = () if Role.PASS in phrase.roles[:place] else phrase.tokens[:place]
    if any(TESTS in word.kinds or word.text.startswith("tests/") for word in (*before, *after)):
        return True
    return about_tests and not any(w.role in {Role.WORD, Role.THING} for w in (*before, *after))


def _oversteps(phrase: Phrase) -> bool:
    if not phrase.has(Role.BOUNDS) or phrase.has(Role.NO):
        return False
    return Role.NOT not in phrase.roles[: phrase.roles.index(Role.BOUNDS)]
