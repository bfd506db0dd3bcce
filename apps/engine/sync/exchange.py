"""One sync: read every ref, then add to those that are behind.

A clone sends the chains that were written in it. Of others' chains it sends only what this same
remote once had and has lost, so it publishes nothing that the author did not.
"""

from contextlib import suppress

from upheld.domain.errors import IdentityError, RemoteError
from upheld.domain.ledger.signatures import creator_of
from upheld.domain.sync import ChainError, Writer, writer_named
from upheld.domain.trust.keys import Purpose
from upheld.engine.context import Context
from upheld.engine.sync.marks import Mark, keep_marks, recall_marks
from upheld.engine.sync.receiving import Receiver
from upheld.engine.sync.results import Problem, Sent, Stranger, Sync, problem
from upheld.engine.sync.sending import Parcel, pack
from upheld.ports.remote import Connection

# A ref can move under us: the push of a killed sync may land late, or two clones mend one cut.
_ATTEMPTS = 3


def sync(context: Context, name: str | None, *, dry_run: bool) -> Sync:
    if context.remote is None:
        raise RemoteError("This engine has no remote. Give it one to sync.")
    with context.remote.connect(name) as connection, context.ledger.kept_open():
        return _Exchange(context, connection, dry_run).run()


class _Exchange:
    def __init__(self, context: Context, connection: Connection, dry_run: bool) -> None:
        self._context = context
        self._ledger = context.ledger
        self._connection = connection
        self._dry_run = dry_run
        self._receiver = Receiver(self._ledger, connection, dry_run=dry_run)
        self._marks = recall_marks(self._ledger, connection.address)
        self._sent: list[Sent] = []
        self._problems: dict[tuple[str, str], Problem] = {}  # one of each kind for a ref

    def run(self) -> Sync:
        before = dict(self._marks)
        try:
            self._exchange()
        except RemoteError:
            # What was read is kept, but a problem that nobody was told of must be found again.
            troubled = {ref for ref, _ in self._problems}
            sound = {ref: mark for ref, mark in self._marks.items() if ref not in troubled}
            self._keep(before | sound, before)
            raise
        self._keep(self._marks, before)
        return Sync(
            remote=self._connection.name,
            dry_run=self._dry_run,
            received=self._receiver.received,
            sent=tuple(self._sent),
            untrusted=self._strangers(),
            problems=tuple(self._problems.values()),
        )

    def _exchange(self) -> None:
        for _ in range(_ATTEMPTS):
            refused = self._send(self._receive())
            if not refused:
                return
        for ref, reason in refused.items():
            self._report(ref, ChainError("unsent", f"the push was refused: {reason.strip(' .')}"))

    def _keep(self, marks: dict[str, Mark], before: dict[str, Mark]) -> None:
        if marks != before and not self._dry_run:
            keep_marks(self._ledger, self._connection.address, marks)

    def _receive(self) -> dict[str, Parcel]:
        """Take in what is new, and return what each ref lacks."""
        tips = self._connection.fetch(writer_named)
        written = {Writer(head.key, head.writer).ref: head.seq for head in self._ledger.heads()}
        parcels = {}
        for ref in sorted({*tips, *self._marks, *written}):
            if (writer := writer_named(ref)) is None:
                finding = "it names no writer, so delete it from the remote"
                self._report(ref, ChainError("junk", finding))
                continue
            known = self._marks.get(ref, Mark())
            reading = self._receiver.read(writer, tips.get(ref), known, ours=ref in written)
            self._report(ref, *reading.faults)
            if (mark := reading.mark) is None:
                continue
            if mark.end.seq >= known.end.seq:  # a cut is remembered until it is mended
                self._marks[ref] = mark
            last = max(written.get(ref, 0), known.end.seq)
            if mark.end.seq < last:
                parcel = pack(
                    self._ledger, self._connection, writer, mark, last, dry_run=self._dry_run
                )
                self._report(ref, parcel.fault)
                if parcel.pins:
                    parcels[ref] = parcel
        return parcels

    def _send(self, parcels: dict[str, Parcel]) -> dict[str, str]:
        """Returns the reason for each ref that was refused."""
        tips = {ref: parcel.mark.commit for ref, parcel in parcels.items() if parcel.mark.commit}
        refused = dict(self._connection.push(tips)) if tips and not self._dry_run else {}
        for ref, parcel in parcels.items():
            if ref not in refused:
                self._marks[ref] = parcel.mark
                self._sent += parcel.pins
        return refused

    def _report(self, ref: str, *faults: ChainError | None) -> None:
        for fault in filter(None, faults):
            self._problems.setdefault((ref, fault.kind), problem(ref, fault))

    def _strangers(self) -> tuple[Stranger, ...]:
        believed: frozenset[str] = frozenset()
        with suppress(IdentityError):  # someone who has no key may still sync, to read
            believed = self._context.trust().believed(Purpose.EVIDENCE)
        return tuple(
            Stranger(key, creator_of(key), count, f"upheld trust add ed25519:{key}")
            for key, count in sorted(self._receiver.evidence.items())
            if key not in believed
        )
