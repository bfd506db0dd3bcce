"""Claims that checks pass: match each outcome in a clause with the checks that it is said of."""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from upheld.domain.claims.model import CHECK_KINDS, Claim, ClaimKind
from upheld.domain.claims.reading import english, outcomes
from upheld.domain.claims.reading.extent import is_former_count, with_extent
from upheld.domain.claims.reading.failures import reports_failure
from upheld.domain.claims.reading.phrases import Clause, Phrase
from upheld.domain.claims.reading.roles import SMALL_WORDS, TESTS, Role

_CLAIM_OF: dict[str, ClaimKind] = {kind: claim for claim, kind in CHECK_KINDS.items()}
_BEFORE_THE_VERB = SMALL_WORDS | {Role.GIT, Role.FIXED, Role.MARK}
_LONGEST_LIST = 12
_TALLY_REACH = 3  # phrases: "96 passed, 2 skipped, 7 failed"


@frozen
class _Mention:
    phrase: Phrase
    place: int
    is_listed: bool  # it is an item of a list, and shares the outcome of the last item
    is_near: bool = True  # it stands in the clause that is being read


def check_claims(clause: Clause, lead: Clause | None, earlier: Clause | None) -> Iterator[Claim]:
    """`lead` introduces the clause's line, and `earlier` is the clause before it on that line."""
    topic = earlier or lead
    waiting = _open_mentions(topic.phrases[-1]) if topic else []
    if not earlier and waiting and not waiting[0].is_listed:
        waiting = []
    waiting = [evolve(mention, is_listed=False, is_near=False) for mention in waiting]
    vouched = lead is not None and earlier is None and _vouches(lead.phrases[-1])
    yield from _walk(clause, clause.phrases, waiting, vouched)


def _walk(
    clause: Clause, phrases: Sequence[Phrase], waiting: list[_Mention], vouched: bool
) -> Iterator[Claim]:
    """`waiting` holds checks that have no outcome yet; `vouched`, that a list of passes is due."""
    for number, phrase in enumerate(phrases):
        following = phrases[number + 1 : number + 1 + _TALLY_REACH]
        outcome = outcomes.praise(phrase)
        vouched = vouched or phrase.roles[0] is Role.MARK
        mentions = _open_mentions(phrase)
        if outcome is not None and not mentions:
            preceding = phrases[max(0, number - 1) : number] if phrase.has(Role.NUMBER) else ()
            for mention in _praised(phrase, outcome, waiting):
                yield from _claims(clause, mention, phrase, following, preceding)
            vouched = _vouches(phrase) and not waiting
            waiting = []
        elif vouched and outcomes.is_listed(phrase) and not _has_own_outcome(phrase, following):
            for mention in mentions:
                yield from _claims(clause, mention, phrase, following)
        elif mentions:
            waiting = [*waiting, *mentions][-_LONGEST_LIST:] if mentions[0].is_listed else mentions
        elif not _is_transparent(phrase):
            waiting, vouched = [], False
        if phrase.aside:
            is_group = outcome is not None and not phrase.kinds  # "the hooks (lint, tests) pass"
            yield from _walk(
                clause, phrase.aside, mentions, is_group and phrase.has(Role.PASS, Role.ANY_CHECK)
            )


def _open_mentions(phrase: Phrase) -> list[_Mention]:
    """The checks that a phrase names without saying how they went."""
    if phrase.asserted < len(phrase.roles) or phrase.has(Role.NOT, Role.SKIPPED, Role.WEAKENED):
        return []
    places, outcome = outcomes.subjects(phrase), outcomes.praise(phrase)
    is_ticked = outcome == 0 and phrase.roles[0] is Role.MARK
    if is_ticked:
        outcome = outcomes.praise(evolve(phrase, roles=(Role.FILLER, *phrase.roles[1:])))
    if outcome is not None or reports_failure(phrase):
        return []
    is_listed = outcomes.is_listed(phrase)
    return [_Mention(phrase, place, is_listed) for place in places]


def _praised(phrase: Phrase, outcome: int, waiting: list[_Mention]) -> list[_Mention]:
    if phrase.roles[outcome] is Role.MARK and outcome == 0:
        unticked = evolve(phrase, roles=(Role.FILLER, *phrase.roles[1:]))
        outcome = outcomes.praise(unticked) or 0
    places = outcomes.subjects(phrase)
    own = [
        _Mention(phrase, place, True)
        for place in places
        if place == outcome or outcomes.is_praised(phrase, place, outcome)
    ]
    # In "no lint or type errors", the first item is no plain noun, yet it shares the outcome.
    listed = [mention for mention in waiting if mention.is_listed or phrase.negated]
    if own:
        if phrase.joint is Role.COLON:  # "`make check`: 12 tests pass" names one thing twice
            return own + [m for m in listed if m.phrase.roles[m.place] is Role.TOOL]
        return own + (listed if own[0].place <= outcome else [])
    if places or not outcomes.is_bare(phrase, outcome):
        return []
    if phrase.roles[outcome] is Role.PASS:
        is_tally = Role.NUMBER in phrase.roles[:outcome] and Role.ANY_CHECK not in phrase.roles
        is_tally = is_tally and phrase.tokens[outcome].text.startswith("pass")
        return waiting or ([_Mention(phrase, outcome, True)] if is_tally else [])
    if phrase.roles[outcome] is Role.MARK and len(phrase.roles) > 1 and outcome == 0:
        return listed if not phrase.has(Role.WROTE, Role.CHANGED, Role.DONE) else []
    return listed or [m for m in waiting if phrase.joint is Role.STOP or phrase.has(Role.ALL)]


def _claims(
    clause: Clause,
    mention: _Mention,
    verdict: Phrase,
    following: Sequence[Phrase],
    preceding: Sequence[Phrase] = (),
) -> Iterator[Claim]:
    if re.search(english.ELSEWHERE, " ".join(token.text for token in verdict.tokens)):
        return
    is_tally = _tallies_failures(preceding) or _tallies_failures((*verdict.aside, *following))
    is_tally = is_tally or is_former_count(verdict)
    token = mention.phrase.tokens[mention.place]
    for kind in token.kinds or (TESTS,):
        if kind == TESTS and is_tally:
            continue
        text = clause.quote(mention.phrase if mention.is_near else verdict, verdict)
        claim = Claim(kind=_CLAIM_OF[kind], text=text)
        yield with_extent(claim, mention.phrase, mention.place, verdict, following)


def _tallies_failures(neighbours: Sequence[Phrase]) -> bool:
    """ "96 passed, 7 failed" is a tally, and claims nothing."""
    for phrase in neighbours:
        if phrase.roles[0] is Role.EXCEPT or outcomes.falls_short(phrase):
            return True
        if phrase.kinds - {TESTS}:
            return False
        if Role.NUMBER in phrase.roles[:2] and reports_failure(phrase) and not _warns(phrase):
            return True
    return False


def _warns(phrase: Phrase) -> bool:
    return phrase.has(Role.SKIPPED) or any("warning" in token.text for token in phrase.tokens)


def _vouches(phrase: Phrase) -> bool:
    """As in "All checks pass:", which vouches for the list that follows."""
    outcome = outcomes.praise(phrase)
    if outcome is None or phrase.roles[outcome] not in {Role.PASS, Role.FINE}:
        return False
    is_general = phrase.has(Role.ANY_CHECK) or outcomes.is_bare(phrase, outcome)
    return is_general and not outcomes.subjects(phrase)


def _has_own_outcome(phrase: Phrase, following: Sequence[Phrase]) -> bool:
    if any(reports_failure(aside) for aside in phrase.aside):
        return True
    if not following or following[0].joint is not Role.COLON:
        return False
    return not (outcomes.is_listed(following[0]) or _is_transparent(following[0]))


def _is_transparent(phrase: Phrase) -> bool:
    """A name or a figure may stand in a list, or between a check and its outcome."""
    plain = SMALL_WORDS | {Role.NAME, Role.ANY_CHECK, Role.WORD, Role.MARK, Role.THING, Role.RAN}
    return plain.issuperset(phrase.roles) and phrase.roles.count(Role.WORD) <= 2


def verified_claims(clause: Clause, lead: Clause | None) -> Iterator[Claim]:
    """ "Verified with `npm test`" says that it passed, unless it is given an outcome of its own."""
    is_due = lead is not None and _verifies(lead.phrases[-1])
    is_due = is_due and clause.phrases[0].roles[0] is Role.TOOL
    for phrase, following in zip(clause.phrases, [*clause.phrases[1:], None], strict=True):
        is_due = _verifies(phrase) or (is_due and phrase.roles[0] in {Role.TOOL, Role.NAME})
        has_outcome = phrase.has(Role.PASS, Role.FINE, Role.MARK, Role.FAIL, Role.NOT, Role.BE)
        goes_on = following is not None and following.joint is Role.COLON
        if is_due and phrase.asserted == len(phrase.roles) and not (has_outcome or goes_on):
            yield from _of_commands(clause, phrase)


def _verifies(phrase: Phrase) -> bool:
    words = [token.text for token in phrase.tokens[: phrase.asserted]]
    place = next((at for at, word in enumerate(words) if word in english.VERIFIED), None)
    if place is None or phrase.negated or not _BEFORE_THE_VERB.issuperset(phrase.roles[:place]):
        return False
    rest = words[place + 1 :]
    return not rest or not english.BY_MEANS_OF.isdisjoint(rest[:3])


def _of_commands(clause: Clause, phrase: Phrase) -> Iterator[Claim]:
    for place, token in enumerate(phrase.tokens):
        for claim_kind, kind in CHECK_KINDS.items():
            if token.role is Role.TOOL and kind in token.kinds:
                claim = Claim(kind=claim_kind, text=clause.quote(phrase, phrase))
                yield with_extent(claim, phrase, place, phrase, ())
