"""An indexer that reports what a test has put in it, with no network."""

from collections.abc import Iterable

from upheld.domain.errors import IndexerError
from upheld.domain.handoff.fields import normal_id
from upheld.domain.handoff.reported_pins import ReportedPin


class FakeIndexer:
    """Append to `reported_pins` to publish one. While `failure` is set, every read raises it."""

    def __init__(
        self, reported_pins: Iterable[ReportedPin] = (), *, failure: str | None = None
    ) -> None:
        self.reported_pins = list(reported_pins)
        self.failure = failure

    def pin(self, pin_id: str) -> ReportedPin | None:
        return self._latest().get(normal_id(pin_id))

    def pins_at(self, path: str) -> list[ReportedPin]:
        return [reported for reported in self._latest().values() if reported.path == path]

    def _latest(self) -> dict[str, ReportedPin]:
        if self.failure is not None:
            raise IndexerError(self.failure)
        return {reported.pin_id: reported for reported in self.reported_pins}
