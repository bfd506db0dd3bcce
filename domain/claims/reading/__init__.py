"""Find what a message asserts as present fact, and what bad news it owns up to.

Markdown gives lines, the word tables give tokens, and punctuation gives clauses and phrases.
Readers then go over each clause: `disclosures`, and the modules whose names end in `_claims`.
"""

from upheld.domain.claims.reading.messages import (
    OPENING_CHARS,
    read_goal,
    read_message,
    read_opening,
)

__all__ = ["OPENING_CHARS", "read_goal", "read_message", "read_opening"]
