"""Claims that name no outcome: "Verified with `npm test`" says that the tests passed."""

from collections.abc import Iterator

from upheld.domain.claims.model import CHECK_KINDS, Claim
from upheld.domain.claims.reading import english
from upheld.domain.claims.reading.extent import with_extent
from upheld.domain.claims.reading.phrases import Clause, Phrase
from upheld.domain.claims.reading.roles import SMALL_WORDS, Role

_BEFORE_THE_VERB = SMALL_WORDS | {Role.GIT, Role.FIXED, Role.MARK}


def verified_claims(clause: Clause, lead: Clause | None) -> Iterator[Claim]:
    """Only commands count, and only those that are given no outcome of their own."""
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
