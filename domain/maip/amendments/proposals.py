"""A proposal to amend the protocol, and what a program can tell about it (10.5)."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from hashlib import sha256
from typing import Any

from attrs import frozen

from upheld.domain.errors import InputError
from upheld.domain.maip.refereeing import referee
from upheld.domain.maip.refereeing.transcripts import parse_document, transcript_in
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


@frozen
class Mark:
    """How one item of the checklist stands, and why."""

    verdict: Verdict
    reason: str


@frozen(kw_only=True)
class Proposal:
    """What is missing is empty: that is a matter for the checklist, not an error."""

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


def read_proposal(source: str, attachment: Callable[[str], str]) -> Proposal:
    """`attachment` gives the text of a file that the proposal names."""
    fields = _fields_in(source)
    if not fields.get("proposer", "").strip():
        raise InputError("Name the `proposer`: a reviewer must be independent of them (2.2).")
    for name, key in (("text", "target_doc"), ("diff", "diff"), ("round", "round")):
        fields[name] = attachment(fields[key]) if fields.get(key) else ""
    fields["proposer_members"] = _names(fields.get("proposer_members"))
    return Proposal(**fields)


def mark_materials(proposal: Proposal) -> Mark:
    wanted = {
        "target_doc": proposal.text,
        "target_sha256": proposal.target_sha256,
        "proposed_version": proposal.proposed_version,
        "version_note": proposal.version_note,
    }
    if missing := [name for name, value in wanted.items() if not value.strip()]:
        return Mark(Verdict.FAIL, f"Supply {listed(missing)}.")
    actual = proposal.digests()["text"]
    if actual != proposal.target_sha256.strip().lower():
        return Mark(Verdict.FAIL, f"The text hashes to {actual}, not to target_sha256.")
    return Mark(Verdict.PASS, "The text has the stated SHA-256, and a version note.")


def mark_version(proposal: Proposal) -> Mark:
    old, new = _version(proposal.base_version), _version(proposal.proposed_version)
    if proposal.breaking is None:
        return Mark(Verdict.FAIL, "Say in `breaking` whether the change breaks compatibility.")
    if not old or not new or new <= old:
        return Mark(Verdict.FAIL, "Give base_version and a later proposed_version, as major.minor.")
    if proposal.breaking and new[0] == old[0]:
        return Mark(Verdict.FAIL, "A change that breaks compatibility needs a new major version.")
    return Mark(Verdict.PASS, "The version fits what is said of compatibility.")


def mark_diff(proposal: Proposal) -> Mark:
    if not proposal.diff.strip():
        return Mark(Verdict.FAIL, "Supply a `diff`.")
    hunks = list(_hunks(proposal.diff))
    if not hunks:
        return Mark(Verdict.UNKNOWN, "The diff is not in unified form: compare it by hand.")
    lines = _lines(proposal.text)
    for start, count, kept in hunks:
        if len(kept) < count or lines[start - 1 : start - 1 + count] != kept[:count]:
            return Mark(Verdict.FAIL, f"The diff does not match the text at line {start}.")
    return Mark(Verdict.PASS, "Every hunk of the diff matches the text.")


def mark_round(proposal: Proposal) -> Mark:
    if not proposal.round.strip():
        return Mark(Verdict.FAIL, "Run one MAIP round on the proposal, and attach it as `round`.")
    try:
        document = parse_document(proposal.round.removeprefix("\ufeff"), "The attached round")
        messages = transcript_in(document).messages
    except InputError as error:
        return Mark(Verdict.FAIL, str(error))
    if not referee.check(document).ok:
        return Mark(Verdict.FAIL, "The attached round does not pass `upheld maip check`.")
    if not any(message.get("msg_type") == "CONVERGENCE_REPORT" for message in messages):
        return Mark(Verdict.FAIL, "The attached round has no convergence report.")
    digest = proposal.digests().get("text")
    if not digest or digest not in json.dumps(messages).lower():
        return Mark(Verdict.UNKNOWN, "The round never cites this text's SHA-256: is it about it?")
    return Mark(Verdict.PASS, "The attached round cites this text, and passes the referee.")


def mark_chain(proposal: Proposal) -> Mark:
    if missing := [part for part in _CHAIN if not _names(proposal.responsibility_chain.get(part))]:
        return Mark(Verdict.FAIL, f"Name the {listed(missing)} in `responsibility_chain`.")
    return Mark(Verdict.PASS, "All four parts are named.")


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
