"""What a stretch of words means as a whole, in any of the languages."""

import re

from upheld.domain.claims.reading import chinese, english, english_patterns, japanese
from upheld.domain.claims.reading.roles import DOUBTS, Role, Sense
from upheld.domain.claims.reading.tokens import plainly_spelled, tokens_of

_TABLES = (english_patterns.SENSES, chinese.SENSES, japanese.SENSES)
_RESERVATIONS = DOUBTS | {Role.NOT, Role.FEW, Role.AGENDA, Role.QUESTION}


def says(sense: Sense, text: str) -> bool:
    plain = plainly_spelled(text)
    patterns = (pattern for table in _TABLES for pattern in table.get(sense, ()))
    return any(re.search(pattern, plain, re.IGNORECASE) for pattern in patterns)


def is_hedged(text: str) -> bool:
    """Whether any word in it guesses, plans, denies or asks. It is for rules that read narrowly."""
    return bool(re.search(english.ATTEMPTS, text, re.IGNORECASE)) or any(
        (token.role in _RESERVATIONS and token.text not in english.DESCRIBING)
        or token.text in english.PLANS
        or token.text in english.UNTESTED
        for token in tokens_of(text)
    )
