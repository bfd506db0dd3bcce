"""The receipt: what a person is told of a turn. Its first line says whether to read the rest.

PASS means that there is nothing to look at. Every remark that bears on the turn has a verdict, and
the receipt's is the worst of those and of the checks'.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

from attrs import asdict, fields_dict, frozen

from upheld.domain.change.judgement import Judgement
from upheld.domain.change.proof.model import Fact
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.errors import LedgerError
from upheld.domain.evidence.outcome import tally
from upheld.domain.evidence.record import Kind
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.gate.decision import Remark
from upheld.domain.shapes import has_shape
from upheld.domain.verdicts import Verdict, worst
from upheld.domain.wording import counted, listed, titled

RECEIPT_VERSION = 1
_CHECKS_NAMED = 6
_PASSED_WORDS = {Kind.LINT: "clean", Kind.TYPES: "clean", Kind.TESTS: "passed (none counted)"}


@frozen(kw_only=True)
class ReceiptCheck:
    name: str
    verdict: Verdict
    summary: str  # a few words that follow its name: "42 passed"
    reason: str
    pin: str | None


@frozen(kw_only=True)
class ReceiptClaim:
    kind: str
    text: str
    verdict: Verdict
    reason: str


@frozen(kw_only=True)
class Receipt:
    verdict: Verdict
    headline: str  # one line, which begins with the verdict
    lines: tuple[str, ...] = ()  # what there is to look at, the worst first
    checks: tuple[ReceiptCheck, ...] = ()
    claims: tuple[ReceiptClaim, ...] = ()
    findings: tuple[Finding, ...] = ()
    weakened: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()  # changed files that no check covers
    changed: tuple[str, ...] = ()
    experiments: tuple[str, ...] = ()  # what they showed, and what they could not
    agent: str = ""
    session: str = ""
    time: str = ""
    tree: str = ""
    sent_back: bool = False  # the agent was not let go on this receipt
    is_current: bool = True  # the files are still as it found them

    def __bool__(self) -> bool:
        return self.verdict.holds and self.is_current

    def to_json(self) -> dict[str, Any]:
        return {"version": RECEIPT_VERSION, **asdict(self)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        def judged(part: Mapping[str, Any]) -> dict[str, Any]:
            return {**part, "verdict": Verdict(part["verdict"])}

        known = {name: stored[name] for name in fields_dict(cls) if name in stored}
        known = {k: tuple(v) if isinstance(v, list) else v for k, v in judged(known).items()}
        known["checks"] = tuple(ReceiptCheck(**judged(each)) for each in stored["checks"])
        known["claims"] = tuple(ReceiptClaim(**judged(each)) for each in stored["claims"])
        known["findings"] = tuple(
            Finding(
                **{name: each[name] for name in ("file", "line", "test", "reason")},
                kind=FindingKind(each["kind"]),
            )
            for each in stored["findings"]
        )
        return cls(**known)


def read_receipt(stored: bytes) -> Receipt:
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        if has_shape(receipt := Receipt.from_json(json.loads(stored)), Receipt):
            return receipt
    raise LedgerError(
        "The last receipt is damaged. The next turn will replace it, and `upheld verify` judges "
        "the files now."
    )


def receipt_of(
    judgements: Sequence[Judgement],
    checks: Iterable[CheckVerdict],
    claims: Iterable[ReceiptClaim],
    remarks: Iterable[Remark],
    changed: Sequence[str],
) -> Receipt:
    """There is a judgement for each work tree. `checks` stand as they are, whoever is to blame."""
    listing = sorted(map(_check, checks), key=lambda each: _gravity(each.verdict))
    weighty = sorted((each for each in remarks if each.verdict), key=lambda r: _gravity(r.verdict))
    unchecked = tuple(path for each in judgements for path in each.unchecked)
    verdicts = [each.verdict for each in listing] + [r.verdict for r in weighty if r.verdict]
    nothing_ran = bool(unchecked) and not listing
    verdict = worst([Verdict.UNKNOWN if nothing_ran else Verdict.PASS, *verdicts])

    parts = [f"{each.name} {each.summary}" for each in listing[:_CHECKS_NAMED]]
    if more := len(listing[_CHECKS_NAMED:]):
        parts.append(counted(more, "more check"))
    if changed and not listing:
        parts.append("no check covers this change" if unchecked else "only prose changed")
    parts += filter(None, map(_on_changed_tests, judgements))
    proofs = [each.proof for each in judgements if each.proof is not None]
    return Receipt(
        verdict=verdict,
        headline=" · ".join([verdict, *parts]),
        lines=tuple(dict.fromkeys(remark.text for remark in weighty)),
        checks=tuple(listing),
        claims=tuple(claims),
        findings=tuple(finding for each in judgements for finding in each.findings),
        weakened=tuple(phrase for each in judgements for phrase in each.tests.weakened),
        unchecked=unchecked,
        changed=tuple(changed),
        experiments=tuple(
            text
            for proof in proofs
            for text in (*(s.text for s in proof.shown), *(d.reason for d in proof.doubts))
        ),
    )


def _gravity(verdict: Verdict | None) -> int:
    """Sorts the worst first."""
    return -list(Verdict).index(verdict or Verdict.PASS)


def _check(check: CheckVerdict) -> ReceiptCheck:
    return ReceiptCheck(
        name=check.name,
        verdict=check.verdict,
        summary=_summary(check),
        reason=check.reason,
        pin=check.pin,
    )


def _summary(check: CheckVerdict) -> str:
    evidence = check.evidence
    if evidence is None or check.verdict is Verdict.UNKNOWN:
        return "not verified"
    if evidence.counts and (check.verdict.holds or evidence.counts.failed):
        return tally(evidence.counts)
    words = {str(kind): word for kind, word in _PASSED_WORDS.items()}
    return words.get(evidence.kind, "passed") if check.verdict.holds else "failed"


def _on_changed_tests(judgement: Judgement) -> str:
    """Whether the tests that passed are the agent's own, and what is known of them."""
    proof, changed = judgement.proof, judgement.tests.changed
    red = proof.shows(Fact.FAILS_WITHOUT_CHANGE) if proof is not None else []
    if names := [titled(name) for shown in red for name in shown.names]:
        return f"{listed(names, 2)} {'fail' if len(names) > 1 else 'fails'} without the change"
    if red:
        return "the tests fail without the change"
    return (
        f"{counted(len(changed), 'test file')} changed"
        if changed and not judgement.findings
        else ""
    )
