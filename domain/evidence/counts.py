"""What a test runner says that it did."""

from attrs import frozen

MAX_FAILING_IDS = 200


@frozen(kw_only=True)
class Counts:
    """Totals over every summary in one run."""

    runner: str  # a runner's name, such as pytest or cargo, or junit; several joined by "+"
    passed: int = 0
    failed: int = 0  # errors included, and files or packages that could not be loaded
    skipped: int = 0  # todo and expected failures included
    deselected: int = 0  # left out by a filter
    failing: tuple[str, ...] = ()  # the first MAX_FAILING_IDS, as the runner names them
    unit: str = "tests"  # or "packages" for `go test` without -v, or "assertions" for tape

    @property
    def executed(self) -> int:
        return self.passed + self.failed
