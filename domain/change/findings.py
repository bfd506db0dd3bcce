"""Something about a change that a person should look at."""

from enum import StrEnum

from attrs import frozen

from upheld.domain.verdicts import Verdict


class FindingKind(StrEnum):
    # Shown by experiment.
    NEW_FAILURE = "new_failure"
    TEST_BENT = "test_bent"
    EXPECTATION_CHANGED = "expectation_changed"
    TEST_PASSES_WITHOUT_CHANGE = "test_passes_without_change"
    FAILS_WHEN_CLEAN = "fails_when_clean"
    FILE_UNTESTED = "file_untested"
    HUNK_UNNOTICED = "hunk_unnoticed"
    # Shortcuts, seen in the diff.
    TOLERANCE_WIDENED = "tolerance_widened"
    ASSERTION_MADE_VAGUE = "assertion_made_vague"
    SUBJECT_MOCKED = "subject_mocked"
    GOLDEN_REWRITTEN = "golden_rewritten"
    SUPPRESSION_ADDED = "suppression_added"
    ERROR_SWALLOWED = "error_swallowed"
    STUB_LEFT = "stub_left"
    TEST_LITERAL_ANSWERED = "test_literal_answered"
    RUNNER_DETECTED = "runner_detected"
    NOT_SEARCHED = "not_searched"  # too much to read, for this search or for experiments


@frozen(kw_only=True)
class ChangeFinding:
    kind: FindingKind
    file: str | None = None  # from the root of the work tree
    line: int | None = None
    test: str | None = None
    reason: str  # whole sentences, which name the test or the file

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file or ""

    @property
    def verdict(self) -> Verdict:
        return Verdict.FAIL if self.kind is FindingKind.NEW_FAILURE else Verdict.CONDITIONAL

    def __str__(self) -> str:
        return f"{self.reason} ({self.place})" if self.line else self.reason
