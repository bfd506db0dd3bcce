from collections.abc import Sequence
from typing import Protocol

from upheld.domain.handoff.reported_pins import ReportedPin


class Indexer(Protocol):
    """Reads the pins that others have published on a chain. It is taken at its word.

    Each method raises IndexerError for a read that failed or was partial, so that what could not
    be read is never mistaken for what is not there.
    """

    def pin(self, pin_id: str) -> ReportedPin | None:
        """None if the indexer knows no such pin. Not `readable` if it lacks only the body."""

    def pins_at(self, path: str) -> Sequence[ReportedPin]:
        """Every pin at exactly this path, once, in no set order. One may lack its body."""
