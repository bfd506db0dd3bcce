"""What a turn found that its branch's diff may not show, and how long that stays true.

All else is found again by judging the branch, so a fault that was mended is not told.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

from attrs import asdict, evolve, frozen

from upheld.domain.files import text_of
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.gate.receipt import read_finding
from upheld.domain.wording import own_name

_TEST_IS_GONE = (FindingKind.TEST_VANISHED, FindingKind.TEST_REMOVED)
# A test that the branch itself added is new to the base, however much it has lost since.
_LASTING = (
    *_TEST_IS_GONE,
    FindingKind.TEST_SKIPPED,
    FindingKind.ASSERTION_REMOVED,
    FindingKind.WORK_DISCARDED,
    FindingKind.HOOKS_SKIPPED,
)


@frozen(kw_only=True)
class PastTurn:
    branch: str
    head: str  # the commit that was checked out at its end
    tree: str
    changed: tuple[str, ...]
    findings: tuple[Finding, ...]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        findings = tuple(map(read_finding, stored["findings"]))
        return cls(**{**stored, "changed": tuple(stored["changed"]), "findings": findings})


def lasting(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    return tuple(each for each in findings if each.kind in _LASTING)


def is_still_true(
    finding: Finding, *, commits: Collection[str], since: Collection[str], content: bytes | None
) -> bool:
    """`since` are the files that have changed since. `content` is its own file's, now."""
    if finding.kind is FindingKind.HOOKS_SKIPPED:
        return any(commit.startswith(finding.names) for commit in commits)
    if finding.kind in _TEST_IS_GONE and finding.file in since:
        names, text = finding.names or [own_name(finding.test or "")], text_of(content or b"")
        return not any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in names)
    return finding.file not in since


def as_recalled(finding: Finding) -> Finding:
    """The agent has answered for it, so it is only for the person to know."""
    return evolve(
        finding,
        verdict=finding.kind.verdict,
        reason=f"In an earlier turn: {finding.reason}",
        advice="" if finding.kind.is_weakening else finding.advice,
        is_concealed=False,
    )
