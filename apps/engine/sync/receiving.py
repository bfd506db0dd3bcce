"""Reading one writer's ref. A batch is stored whole once all of it has passed, or not at all.

A bad batch is passed over, so that its writer can go on after it without force. Anyone who can
push can claim a later format, so that claim stands only until the chain goes on without the batch.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from attrs import frozen

from upheld.domain.evidence.record import EVIDENCE
from upheld.domain.sync import (
    MAX_BATCH_BYTES,
    ChainError,
    End,
    Writer,
    check_no_fork,
    followed,
    read_batch,
)
from upheld.engine.sync.marks import Mark
from upheld.ports import Ledger
from upheld.ports.remote import Connection


@frozen
class Reading:
    mark: Mark | None  # None if the ref could not be read to its tip, so nothing may be added
    faults: Sequence[ChainError] = ()


class Receiver:
    def __init__(self, ledger: Ledger, connection: Connection, *, dry_run: bool) -> None:
        self._ledger = ledger
        self._connection = connection
        self._dry_run = dry_run
        self.received = 0
        self.evidence: Counter[str] = Counter()  # by key

    def read(self, writer: Writer, tip: str | None, known: Mark, *, ours: bool) -> Reading:
        """`ours` says that the chain is written here, so no batch can add to it."""
        if tip == known.commit:
            return Reading(known)
        commits = self._connection.history(tip, known.commit) if tip else []
        if commits is None:
            finding = "it is no line of commits that can be read, so delete it from the remote"
            return Reading(None, [ChainError("junk", finding)])

        continues = known.commit in commits
        start, unread = (known.end, commits[1:]) if continues else (End(), commits)
        end, junk, obstacle = self._follow(writer, unread, start)
        if obstacle and obstacle.kind == "newer" and ours:
            junk, obstacle = junk or _needless(obstacle), None
        faults = list(filter(None, (junk, obstacle)))
        if obstacle:
            return Reading(None, faults)

        if end.seq < known.end.seq:
            finding = f"it ended at number {known.end.seq}, and now ends at {end.seq}"
            faults.append(ChainError("cut", finding))
        elif known.end.seq and not continues:
            faults.append(ChainError("rewritten", "its commits were replaced"))
        return Reading(Mark(tip, end), faults)

    def _follow(
        self, writer: Writer, commits: Sequence[str], end: End
    ) -> tuple[End, ChainError | None, ChainError | None]:
        """The end reached, the first batch passed over, and what keeps the rest from being read."""
        junk = newer = None
        for commit in commits:
            try:
                reached = self._take(writer, commit, end)
            except ChainError as fault:
                if fault.kind == "forked":
                    return end, junk, fault
                if fault.kind == "newer":
                    newer = newer or fault
                elif not newer:
                    junk = junk or fault  # later ones mostly follow from the first
            else:
                if newer and reached != end:
                    junk, newer = junk or _needless(newer), None
                end = reached
        return end, junk, newer

    def _take(self, writer: Writer, commit: str, end: End) -> End:
        content = self._connection.read(commit, MAX_BATCH_BYTES)
        if content is None:
            finding = f"commit {commit[:12]} has no batch of up to {MAX_BATCH_BYTES:,} bytes"
            raise ChainError("junk", finding)
        pins = read_batch(content)
        if not pins:
            return end

        chain = self._ledger.chain(writer.key, writer.id, after=pins[0].seq - 1)
        held = list(takewhile(lambda pin: pin.seq <= pins[0].seq + len(pins), chain))
        check_no_fork(pins, held)
        end = followed(end, pins, writer)

        held_ids = {pin.id for pin in held}
        new = [pin for pin in pins if pin.id not in held_ids]
        self.received += len(new) if self._dry_run else self._ledger.merge(new)
        self.evidence.update(pin.key for pin in new if pin.path == EVIDENCE)
        return end


def _needless(newer: ChainError) -> ChainError:
    return ChainError("junk", f"{newer}, and the chain does not need it")
