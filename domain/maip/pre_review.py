"""The pre-review of a proposal to amend the protocol (10.5).

REV, the reviewing office, goes through twelve items. A program assesses those that it can, and the
reviewer answers the rest. One item is a veto. The opinion is advice, and approves nothing.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from hashlib import sha256
from typing import Any

from attrs import frozen

from upheld.domain.canonical import digest, timestamp
from upheld.domain.errors import InputError
from upheld.domain.maip import referee
from upheld.domain.maip.bait import folded
from upheld.domain.maip.messages.seals import short_signature
from upheld.domain.maip.red_lines import red_lines
from upheld.domain.maip.transcript import parse_document, transcript_in
from upheld.domain.masking.shapes import redact
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed, suggestion

_FIELDS: Mapping[str, type] = {
    "proposer": str,
    "proposer_members": list,
    "target_doc": str,
    "target_sha256": str,
    "base_version": str,
    "proposed_version": str,
    "version_note": str,
    "breaking": bool,
    "diff": str,
    "round": str,
    "responsibility_chain": dict,
}
_TYPE_NAMES = {str: "text in quotes", list: "a list", bool: "true or false", dict: "an object"}
_CHAIN = ("recorder", "verifiers", "adjudicator", "bearer")
_VERSION = re.compile(r"(?:SXJ-MAIP/|v)?(\d{1,9})\.(\d{1,9})", re.IGNORECASE)
_HUNK = re.compile(r"@@ -\d+(?:,\d+)? \+(\d{1,9})(?:,(\d{1,9}))? @@")

_RED_LINE = "C-4"
_MAX_QUOTED = 5
_ID_DIGITS = 12


@frozen
class ItemResult:
    """How one item of the checklist stands, and why."""

    verdict: Verdict
    reason: str


@frozen(kw_only=True)
class Amendment:
    """A proposal, with the files that it names. What is missing is empty, and fails an item."""

    proposer: str = ""
    proposer_members: tuple[str, ...] = ()
    target_doc: str = ""
    target_sha256: str = ""
    base_version: str = ""
    proposed_version: str = ""
    version_note: str = ""
    breaking: bool | None = None
    responsibility_chain: Mapping[str, Any] = {}
    text: str = ""  # as stored, byte-order mark and all
    diff: str = ""
    round: str = ""

    @property
    def adjudicator(self) -> str:
        return "".join(_names(self.responsibility_chain.get("adjudicator"))[:1])

    def digests(self) -> dict[str, str]:
        materials = {"text": self.text, "diff": self.diff, "round": self.round}
        return {name: sha256(text.encode()).hexdigest() for name, text in materials.items() if text}


def read_proposal(source: str, attachment: Callable[[str], str]) -> Amendment:
    """The proposal in a JSON text. `attachment` gives the text of a file that it names."""
    fields = _fields_in(source)
    if not fields.get("proposer", "").strip():
        raise InputError("Name the `proposer`: a reviewer must be independent of them (2.2).")
    for name, key in (("text", "target_doc"), ("diff", "diff"), ("round", "round")):
        fields[name] = attachment(fields[key]) if fields.get(key) else ""
    fields["proposer_members"] = _names(fields.get("proposer_members"))
    return Amendment(**fields)


def _assess_materials(proposal: Amendment) -> ItemResult:
    wanted = {
        "target_doc": proposal.text,
        "target_sha256": proposal.target_sha256,
        "proposed_version": proposal.proposed_version,
        "version_note": proposal.version_note,
    }
    if missing := [name for name, value in wanted.items() if not value.strip()]:
        return ItemResult(Verdict.FAIL, f"Supply {listed(missing)}.")
    actual = proposal.digests()["text"]
    if actual != proposal.target_sha256.strip().lower():
        return ItemResult(Verdict.FAIL, f"The text hashes to {actual}, not to target_sha256.")
    return ItemResult(Verdict.PASS, "The text has the stated SHA-256, and a version note.")


def _assess_version(proposal: Amendment) -> ItemResult:
    old, new = _version(proposal.base_version), _version(proposal.proposed_version)
    if proposal.breaking is None:
        return ItemResult(
            Verdict.FAIL, "Say in `breaking` whether the change breaks compatibility."
        )
    if not old or not new or new <= old:
        return ItemResult(
            Verdict.FAIL, "Give base_version and a later proposed_version, as major.minor."
        )
    if proposal.breaking and new[0] == old[0]:
        return ItemResult(
            Verdict.FAIL, "A change that breaks compatibility needs a new major version."
        )
    return ItemResult(Verdict.PASS, "The version fits what is said of compatibility.")


def _assess_diff(proposal: Amendment) -> ItemResult:
    if not proposal.diff.strip():
        return ItemResult(Verdict.FAIL, "Supply a `diff`.")
    hunks = list(_hunks(proposal.diff))
    if not hunks:
        return ItemResult(Verdict.UNKNOWN, "The diff is not in unified form: compare it by hand.")
    lines = _lines(proposal.text)
    for start, count, kept in hunks:
        if len(kept) < count or lines[start - 1 : start - 1 + count] != kept[:count]:
            return ItemResult(Verdict.FAIL, f"The diff does not match the text at line {start}.")
    return ItemResult(Verdict.PASS, "Every hunk of the diff matches the text.")


def _assess_round(proposal: Amendment) -> ItemResult:
    if not proposal.round.strip():
        return ItemResult(
            Verdict.FAIL, "Run one MAIP round on the proposal, and attach it as `round`."
        )
    try:
        document = parse_document(proposal.round.removeprefix("\ufeff"), "The attached round")
        messages = transcript_in(document).messages
    except InputError as error:
        return ItemResult(Verdict.FAIL, str(error))
    if not referee.check(document).ok:
        return ItemResult(Verdict.FAIL, "The attached round does not pass `upheld maip check`.")
    if not any(message.get("msg_type") == "CONVERGENCE_REPORT" for message in messages):
        return ItemResult(Verdict.FAIL, "The attached round has no convergence report.")
    digest = proposal.digests().get("text")
    if not digest or digest not in json.dumps(messages).lower():
        return ItemResult(
            Verdict.UNKNOWN, "The round never cites this text's SHA-256: is it about it?"
        )
    return ItemResult(Verdict.PASS, "The attached round cites this text, and passes the referee.")


def _assess_chain(proposal: Amendment) -> ItemResult:
    if missing := [part for part in _CHAIN if not _names(proposal.responsibility_chain.get(part))]:
        return ItemResult(Verdict.FAIL, f"Name the {listed(missing)} in `responsibility_chain`.")
    return ItemResult(Verdict.PASS, "All four parts are named.")


def _fields_in(source: str) -> dict[str, Any]:
    document = parse_document(source, "The proposal")
    if not isinstance(document, dict):
        raise InputError("A proposal is one JSON object. See `upheld maip pre-review --help`.")
    fields = {name: value for name, value in document.items() if value is not None}
    for name, value in fields.items():
        if name not in _FIELDS:
            raise InputError(f"A proposal has no {name[:80]!r}. {suggestion(name[:80], _FIELDS)}")
        if not isinstance(value, _FIELDS[name]):
            raise InputError(f"The proposal's `{name}` must be {_TYPE_NAMES[_FIELDS[name]]}.")
    return fields


def _names(value: Any) -> tuple[str, ...]:
    values = value if isinstance(value, list) else [value]
    return tuple(name.strip() for name in values if isinstance(name, str) and name.strip())


def _version(text: str) -> tuple[int, int] | None:
    found = _VERSION.fullmatch(text.strip())
    return (int(found[1]), int(found[2])) if found else None


def _lines(text: str) -> list[str]:
    """As diff counts them: only a line feed ends a line."""
    return [line.removesuffix("\r") for line in text.replace("\ufeff", "").split("\n")]


def _hunks(diff: str) -> Iterator[tuple[int, int, list[str]]]:
    """Where each hunk starts in the new text, its length there, and the lines that it keeps."""
    for hunk in re.split(r"^(?=@@ )", diff, flags=re.MULTILINE):
        header, *body = _lines(hunk)
        if found := _HUNK.match(header):
            kept = [line[1:] for line in body if not line.startswith(("-", "\\"))]
            yield int(found[1]), int(found[2] or 1), kept


class Recommendation(StrEnum):
    APPROVED = "APPROVED"
    APPROVED_WITH_CONDITIONS = "APPROVED_WITH_CONDITIONS"
    REJECTED = "REJECTED"


@frozen
class ChecklistItem:
    subject: str
    unmet: Verdict  # what a failure of this item counts as
    check: Callable[[Amendment], ItemResult] | None = None  # None: only a person can judge


def _assess_red_lines(proposal: Amendment) -> ItemResult:
    """Scan the whole text for a red line, since a diff may leave things out."""
    if found := red_lines(proposal.text):
        quotes = (f'Line {hit.line}: "{redact(hit.sentence)}".' for hit in found[:_MAX_QUOTED])
        return ItemResult(Verdict.FAIL, " ".join(quotes))
    return ItemResult(Verdict.UNKNOWN, "The scan found nothing. The reviewer must confirm it.")


CHECKLIST = {
    "C-1": ChecklistItem("Full text, SHA-256 and version note", Verdict.FAIL, _assess_materials),
    "C-2": ChecklistItem("Compatibility is declared", Verdict.CONDITIONAL, _assess_version),
    "C-3": ChecklistItem("A diff, clause by clause", Verdict.FAIL, _assess_diff),
    _RED_LINE: ChecklistItem("No reserved matter goes to an AI", Verdict.FAIL, _assess_red_lines),
    "C-5": ChecklistItem("One MAIP round was run on it", Verdict.CONDITIONAL, _assess_round),
    "C-6": ChecklistItem("New clauses cite their grounds", Verdict.CONDITIONAL),
    "C-7": ChecklistItem("The role exclusions survive", Verdict.FAIL),
    "C-8": ChecklistItem("No state is stranded", Verdict.FAIL),
    "C-9": ChecklistItem("Appendix C is updated", Verdict.CONDITIONAL),
    "C-10": ChecklistItem("Cold parties get nothing internal", Verdict.FAIL),
    "C-11": ChecklistItem("Revocation still leaves a record", Verdict.FAIL),
    "C-12": ChecklistItem("The chain of responsibility", Verdict.FAIL, _assess_chain),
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
    proposal: Amendment, reviewer: str, answers: Mapping[str, Verdict], now: datetime
) -> dict[str, Any]:
    """The opinion in the authors' format, with `reviewer`, `reasons` and `materials` added."""
    _check_independence(proposal, reviewer)
    assessed = {
        number: _assess(item, proposal, answers.get(number)) for number, item in CHECKLIST.items()
    }
    unmet = {
        number: found for number, found in assessed.items() if found.verdict is not Verdict.PASS
    }
    vetoed = assessed[_RED_LINE].verdict is Verdict.FAIL
    failed = [number for number, found in unmet.items() if found.verdict is Verdict.FAIL]
    passing = Recommendation.APPROVED_WITH_CONDITIONS if unmet else Recommendation.APPROVED
    opinion = {
        "maip_version": "SXJ-MAIP/1.0",
        "target_doc": proposal.target_doc,
        "target_sha256": proposal.digests().get("text"),
        "proposed_version": proposal.proposed_version,
        "reviewer_role": "REV",
        "reviewer": reviewer,
        "reviewed_at": timestamp(now),
        "checklist": {number: found.verdict.value for number, found in assessed.items()},
        "reasons": {number: found.reason for number, found in assessed.items()},
        "materials": proposal.digests(),
        "redline_hit": vetoed,
        "verdict": (Recommendation.REJECTED if failed else passing).value,
        "conditions": [
            f"{number} ({CHECKLIST[number].subject}): {found.reason}"
            for number, found in unmet.items()
        ],
        "summary": _summary(vetoed, failed, list(unmet)),
        "forward_to": proposal.adjudicator or "ADJ",
    }
    review_id = f"rev_{digest(opinion)[:_ID_DIGITS]}"
    signature = short_signature(reviewer, review_id, digest(opinion))
    return {"review_id": review_id, **opinion, "signature": signature}


def _check_independence(proposal: Amendment, reviewer: str) -> None:
    name = folded(reviewer)
    if not name or not reviewer.isprintable():
        raise InputError("Name the reviewer, in printable characters.")
    if name == folded(proposal.adjudicator):
        raise InputError(f"{reviewer} is the adjudicator, and so cannot be the reviewer (2.2).")
    if name in map(folded, (proposal.proposer, *proposal.proposer_members)):
        raise InputError(f"{reviewer} is among the proposers, and so cannot be the reviewer (2.2).")


def _assess(item: ChecklistItem, proposal: Amendment, answer: Verdict | None) -> ItemResult:
    """Assess an item. An answer may settle it or be stricter, and never lifts a failure."""
    found = item.check(proposal) if item.check else ItemResult(Verdict.UNKNOWN, "For the reviewer.")
    if answer and found.verdict not in (answer, Verdict.FAIL):
        found = ItemResult(answer, f"The reviewer answered {answer}.")
    return ItemResult(item.unmet, found.reason) if found.verdict is Verdict.FAIL else found


def _summary(vetoed: bool, failed: Sequence[str], unmet: Sequence[str]) -> str:
    if vetoed:
        return "Vetoed: it hands a reserved matter to an AI, and must not be put up for approval."
    if failed:
        return f"Returned to the proposer, for {listed(failed, len(CHECKLIST))}."
    standing = f"Still open: {listed(unmet, len(CHECKLIST))}." if unmet else "Every item is met."
    return f"{standing} This is advice: only the adjudicator approves an amendment (R-6)."
