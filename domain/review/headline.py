"""A review's first line: how the reviewers voted, and what follows from that."""

from collections import Counter
from collections.abc import Sequence

from upheld.domain.maip.view import Vote
from upheld.domain.maip.vocabulary import SUPPORTING
from upheld.domain.verdicts import Verdict


def count_of(votes: Sequence[Vote]) -> str:
    """Such as "3 FAIL, 1 PASS.", the commonest first. Empty if no vote has been shown."""
    counts = Counter(_label(vote) for vote in votes)
    ordered = sorted(counts, key=lambda label: (not label.isupper(), -counts[label], label))
    return ", ".join(f"{counts[label]} {label}" for label in ordered) + "." if votes else ""


def what_follows(votes: Sequence[Vote]) -> str:
    """What a person can do about votes that came to no verdict."""
    cast = [vote.verdict for vote in votes if _is_cast(vote)]
    against = cast.count(Verdict.FAIL)
    if against > len(votes) / 2:
        return "Most reviewers reject the change: mend what they found."
    if against:
        return "An objection stands: mend it, or decide against it."
    if len(cast) == len(votes) and set(cast) == set(SUPPORTING):
        return "Nobody rejects the change, but some set conditions: meet them, or waive them."
    if len(cast) < len(votes):
        return "Too few votes count for a verdict. It is for you to decide."
    return "The reviewers did not come to agree. It is for you to decide."


def _is_cast(vote: Vote) -> bool:
    return vote.verdict is not Verdict.UNKNOWN and vote.weight > 0


def _label(vote: Vote) -> str:
    if vote.verdict is Verdict.UNKNOWN:
        return "abstained"
    return str(vote.verdict) if vote.weight else f"{vote.verdict} with no weight"
