"""Counts in the making."""

from attrs import Factory, define

from upheld.domain.evidence.counts import MAX_FAILING_IDS, Counts
from upheld.domain.redaction import redact

MAX_ID_CHARS = 300


@define
class Tally:
    """A running total whose size is bounded, however much is added."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0
    deselected: int = 0
    failing: list[str] = Factory(list)
    unit: str = "tests"

    def name_failure(self, test_id: str) -> None:
        if len(self.failing) < MAX_FAILING_IDS and test_id not in self.failing:
            self.failing.append(test_id)

    def add(self, other: "Tally") -> None:
        self.passed += other.passed
        self.failed += other.failed
        self.skipped += other.skipped
        self.deselected += other.deselected
        for test_id in other.failing:
            self.name_failure(test_id)
        if other.unit != "tests":
            self.unit = other.unit

    def counts(self, runner: str) -> Counts:
        return Counts(
            runner=runner,
            passed=self.passed,
            failed=self.failed,
            skipped=self.skipped,
            deselected=self.deselected,
            failing=tuple(redact(test_id)[:MAX_ID_CHARS] for test_id in self.failing),
            unit=self.unit,
        )
