"""The REV pre-review (10.5): twelve items, a veto, and an opinion that approves nothing."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any

from attrs import frozen

from upheld.domain.canonical import digest, timestamp
from upheld.domain.errors import InputError
from upheld.domain.maip.amendments import proposals
from upheld.domain.maip.amendments.opinions import Recommendation
from upheld.domain.maip.amendments.proposals import Mark, Proposal
from upheld.domain.maip.amendments.red_lines import red_lines
from upheld.domain.maip.messages.sealing import short_signature
from upheld.domain.maip.participants.bait_replies import folded
from upheld.domain.redaction import redact
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed

_RED_LINE = "C-4"
_MAX_QUOTED = 5
_ID_DIGITS = 12


@frozen
class Item:
    subject: str
    unmet: Verdict
    check: Callable[[Proposal], Mark] | None = None  # None: only a person can judge


def _mark_red_lines(proposal: Proposal) -> Mark:
    """The whole text is scanned, since a diff may leave things out."""
    if found := red_lines(proposal.text):
        quotes = (f'Line {hit.line}: "{redact(hit.sentence)}".' for hit in found[:_MAX_QUOTED])
        return Mark(Verdict.FAIL, " ".join(quotes))
    return Mark(Verdict.UNKNOWN, "The scan found nothing. The reviewer must confirm it.")


CHECKLIST = {
    "C-1": Item("Full text, SHA-256 and version note", Verdict.FAIL, proposals.mark_materials),
    "C-2": Item("Compatibility is declared", Verdict.CONDITIONAL, proposals.mark_version),
    "C-3": Item("A diff, clause by clause", Verdict.FAIL, proposals.mark_diff),
    _RED_LINE: Item("No reserved matter goes to an AI", Verdict.FAIL, _mark_red_lines),
    "C-5": Item("One MAIP round was run on it", Verdict.CONDITIONAL, proposals.mark_round),
    "C-6": Item("New clauses cite their grounds", Verdict.CONDITIONAL),
    "C-7": Item("The role exclusions survive", Verdict.FAIL),
    "C-8": Item("No state is stranded", Verdict.FAIL),
    "C-9": Item("Appendix C is updated", Verdict.CONDITIONAL),
    "C-10": Item("Cold parties get nothing internal", Verdict.FAIL),
    "C-11": Item("Revocation still leaves a record", Verdict.FAIL),
    "C-12": Item("The chain of responsibility", Verdict.FAIL, proposals.mark_chain),
}


def read_answers(texts: Sequence[str]) -> dict[str, Verdict]:
    """A reviewer's answers, each written as `C-7=PASS`."""
    answers: dict[str, Verdict] = {}
    for text in texts:
        number, _, word = folded(text).replace(" ", "").upper().partition("=")
        if number not in CHECKLIST or word not in Verdict.__members__:
            raise InputError(
                f"{text[:80]!r} is no answer. Write one as C-7=PASS, with an item from C-1 to C-12 "
                f"and one of {listed(list(Verdict))}."
            )
        if answers.setdefault(number, Verdict(word)) != word:
            raise InputError(f"{number} has two different answers. Keep one.")
    return answers


def opinion_on(
    proposal: Proposal, reviewer: str, answers: Mapping[str, Verdict], now: datetime
) -> dict[str, Any]:
    """The opinion in the authors' format, with `reviewer`, `reasons` and `materials` added."""
    _check_independence(proposal, reviewer)
    marks = {
        number: _mark(item, proposal, answers.get(number)) for number, item in CHECKLIST.items()
    }
    unmet = {number: mark for number, mark in marks.items() if mark.verdict is not Verdict.PASS}
    vetoed = marks[_RED_LINE].verdict is Verdict.FAIL
    failed = [number for number, mark in unmet.items() if mark.verdict is Verdict.FAIL]
    passing = Recommendation.APPROVED_WITH_CONDITIONS if unmet else Recommendation.APPROVED
    opinion = {
        "maip_version": "SXJ-MAIP/1.0",
        "target_doc": proposal.target_doc,
        "target_sha256": proposal.digests().get("text"),
        "proposed_version": proposal.proposed_version,
        "reviewer_role": "REV",
        "reviewer": reviewer,
        "reviewed_at": timestamp(now),
        "checklist": {number: mark.verdict.value for number, mark in marks.items()},
        "reasons": {number: mark.reason for number, mark in marks.items()},
        "materials": proposal.digests(),
        "redline_hit": vetoed,
        "verdict": (Recommendation.REJECTED if failed else passing).value,
        "conditions": [
            f"{number} ({CHECKLIST[number].subject}): {mark.reason}"
            for number, mark in unmet.items()
        ],
        "summary": _summary(vetoed, failed, list(unmet)),
        "forward_to": proposal.adjudicator or "ADJ",
    }
    review_id = f"rev_{digest(opinion)[:_ID_DIGITS]}"
    signature = short_signature(reviewer, review_id, digest(opinion))
    return {"review_id": review_id, **opinion, "signature": signature}


def _check_independence(proposal: Proposal, reviewer: str) -> None:
    name = folded(reviewer)
    if not name or not reviewer.isprintable():
        raise InputError("Name the reviewer, in printable characters.")
    if name == folded(proposal.adjudicator):
        raise InputError(f"{reviewer} is the adjudicator, and so cannot be the reviewer (2.2).")
    if name in map(folded, (proposal.proposer, *proposal.proposer_members)):
        raise InputError(f"{reviewer} is among the proposers, and so cannot be the reviewer (2.2).")


def _mark(item: Item, proposal: Proposal, answer: Verdict | None) -> Mark:
    """An answer settles what the program could not, or is stricter. It never lifts a failure."""
    mark = item.check(proposal) if item.check else Mark(Verdict.UNKNOWN, "For the reviewer.")
    if answer and mark.verdict not in (answer, Verdict.FAIL):
        mark = Mark(answer, f"The reviewer answered {answer}.")
    return Mark(item.unmet, mark.reason) if mark.verdict is Verdict.FAIL else mark


def _summary(vetoed: bool, failed: Sequence[str], unmet: Sequence[str]) -> str:
    if vetoed:
        return "Vetoed: it hands a reserved matter to an AI, and must not be put up for approval."
    if failed:
        return f"Returned to the proposer, for {listed(failed, len(CHECKLIST))}."
    standing = f"Still open: {listed(unmet, len(CHECKLIST))}." if unmet else "Every item is met."
    return f"{standing} This is advice: only the adjudicator approves an amendment (R-6)."
