from collections.abc import Sequence

from upheld.domain.evidence.history import Run


class Watcher:
    """Hears of runs as they happen. Override what you need."""

    def waiting(self, name: str) -> None:
        """Another caller is running this check, and its result will be shared."""

    def started(self, name: str, command: str) -> None:
        """`name` is empty for a command that the contract does not have."""

    def output(self, chunk: bytes) -> None:
        """Both streams, merged, as the command wrote them: not masked."""

    def finished(self, run: Run) -> None:
        """The run has been recorded."""

    def copying(self, done: int, total: int) -> None:
        """So many bytes of the project have been copied for an experiment."""

    def experimenting(self, name: str, purpose: str) -> None:
        """A check has started in a copy. `purpose` reads like "on the base"."""

    def reviewing(self, seats: Sequence[str], most_calls: int, notes: Sequence[str]) -> None:
        """A review is about to make its first call."""

    def asked(self, agent: str, phase: str, round: int) -> None:
        """A reviewer has been called."""

    def answered(self, agent: str, phase: str, trouble: str | None) -> None:
        """Its answer has been taken, unless `trouble` says why not."""
