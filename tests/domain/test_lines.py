"""Findings with one cause, as one line."""

from upheld.domain.assessment.lines import lines_of
from upheld.domain.findings import Finding, FindingKind


def test_rewritten_snapshots_are_told_by_their_folder():
    snapshots = [
        Finding(kind=FindingKind.SNAPSHOT_REWRITTEN, reason="", file=f"tests/snapshots/{name}.html")
        for name in "abcd"
    ]
    assert lines_of(snapshots) == ("Expected output was rewritten in tests/snapshots/.",)
