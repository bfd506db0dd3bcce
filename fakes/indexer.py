"""An indexer that reports what a test has put in it, with no network."""

from collections.abc import Iterable

from upheld.domain.errors import IndexerError
from upheld.domain.handoff.fields import normal_id
from upheld.domain.handoff.sightings import Sighting


class FakeIndexer:
    """Append to `sightings` to publish a pin. While `failure` is set, every read raises it."""

    def __init__(self, sightings: Iterable[Sighting] = (), *, failure: str | None = None) -> None:
        self.sightings = list(sightings)
        self.failure = failure

    def pin(self, pin_id: str) -> Sighting | None:
        return self._latest().get(normal_id(pin_id))

    def pins_at(self, path: str) -> list[Sighting]:
        return [sighting for sighting in self._latest().values() if sighting.path == path]

    def _latest(self) -> dict[str, Sighting]:
        if self.failure is not None:
            raise IndexerError(self.failure)
        return {sighting.pin_id: sighting for sighting in self.sightings}
