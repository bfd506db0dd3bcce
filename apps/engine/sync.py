"""`sync`: taking in what others wrote, and sending what was written here.

The remote has one ref for each writer, and each commit on it holds one batch of that writer's pins.
A sync reads every ref from its bookmark, then adds to those that are behind. Bookmarks are private,
and losing them costs only reading the refs again.

A clone sends the chains that were written in it. Of others' chains it sends only what this same
remote once had and has lost, so it publishes nothing that the author did not.

Unless asked, it stops a chain before the first pin that holds private text. That keeps back only
what an earlier release wrote, since the ledger lets no later one continue such a chain.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from attrs import Factory, astuple, frozen

from upheld.domain.canonical import digest, escaped
from upheld.domain.errors import RemoteError
from upheld.domain.evidence.record import EVIDENCE
from upheld.domain.ledger.signatures import creator_of
from upheld.domain.pin_kinds import holds_private_text
from upheld.domain.private_state import SYNC_BOOKMARKS
from upheld.domain.sync import (
    FULL_BATCH_BYTES,
    MAX_BATCH_BYTES,
    ChainEnd,
    ChainError,
    FaultKind,
    Writer,
    batch_of,
    check_no_fork,
    followed,
    line_of,
    read_batch,
    writer_named,
)
from upheld.domain.trust.keys import Purpose
from upheld.engine.context import Context
from upheld.engine.private_state import PrivateValue
from upheld.engine.trust import trust_if_any
from upheld.ports import Ledger
from upheld.ports.remote import Connection

_ADVICE: Mapping[FaultKind, str] = {
    "junk": "That was skipped.",
    "newer": "Upgrade Upheld.",
    "rewritten": "The records that were here are kept.",
    "cut": "The records that were here are kept, and a sync puts back those that may go.",
    "forked": "The records that were here are kept, and the others are not taken. Ask its owner.",
    "unsent": "Nothing was lost.",
}

# A ref can move under us: the push of a killed sync may land late, or two clones mend one cut.
_ATTEMPTS = 3


@frozen
class SyncProblem:
    kind: FaultKind
    ref: str
    message: str


def _problem(ref: str, fault: ChainError) -> SyncProblem:
    return SyncProblem(fault.kind, ref, f"{ref}: {fault}. {_ADVICE[fault.kind]}")


@frozen
class Sent:
    id: str
    path: str


@frozen
class Stranger:
    """A key whose evidence came in, and does not count."""

    key: str
    id: str
    evidence: int
    command: str  # which would trust it


@frozen(kw_only=True)
class Sync:
    """What a sync did, or in a dry run would do."""

    remote: str
    dry_run: bool
    received: int
    sent: tuple[Sent, ...]
    untrusted: tuple[Stranger, ...]
    problems: tuple[SyncProblem, ...]
    withheld: int = 0  # pins of an earlier release that go only if asked for

    @property
    def ok(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.ok


@frozen
class _Bookmark:
    """How far a ref has been read: its commit, and the last pin there."""

    commit: str | None = None
    end: ChainEnd = Factory(ChainEnd)


@frozen
class _Reading:
    """What came of reading one ref."""

    mark: _Bookmark | None  # None if the ref could not be read to its tip, so nothing may be added
    faults: Sequence[ChainError] = ()


@frozen
class _Parcel:
    """The pins that a ref lacks, committed and ready to push."""

    mark: _Bookmark  # where the ref will stand once this is pushed
    pins: tuple[Sent, ...]
    fault: ChainError | None  # why it stops short
    withheld: int


def sync(context: Context, name: str | None, *, dry_run: bool, with_old_records: bool) -> Sync:
    if context.remote is None:
        raise RemoteError("This engine has no remote. Give it one to sync.")
    with context.remote.connect(name) as connection, context.ledger.kept_open():
        return _Exchange(context, connection, dry_run, with_old_records).run()


class _Exchange:
    def __init__(
        self, context: Context, connection: Connection, dry_run: bool, with_old_records: bool
    ) -> None:
        self._with_old_records = with_old_records
        self._withheld: dict[str, int] = {}  # by ref
        self._context = context
        self._ledger = context.ledger
        self._connection = connection
        self._dry_run = dry_run
        self._receiver = _Receiver(self._ledger, connection, dry_run=dry_run)
        self._marks = _recall_marks(self._context, connection.address)
        self._sent: list[Sent] = []
        self._problems: dict[tuple[str, str], SyncProblem] = {}  # one of each kind for a ref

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
            withheld=sum(self._withheld.values()),
        )

    def _exchange(self) -> None:
        for _ in range(_ATTEMPTS):
            refused = self._send(self._receive())
            if not refused:
                return
        for ref, reason in refused.items():
            self._report(ref, ChainError("unsent", f"the push was refused: {reason.strip(' .')}"))

    def _keep(self, marks: dict[str, _Bookmark], before: dict[str, _Bookmark]) -> None:
        if marks != before and not self._dry_run:
            _keep_marks(self._context, self._connection.address, marks)

    def _receive(self) -> dict[str, _Parcel]:
        """Take in what is new, and return what each ref lacks."""
        tips = self._connection.fetch(writer_named)
        written = {Writer(head.key, head.writer).ref: head.seq for head in self._ledger.heads()}
        parcels = {}
        for ref in sorted({*tips, *self._marks, *written}):
            if (writer := writer_named(ref)) is None:
                finding = "it names no writer, so delete it from the remote"
                self._report(ref, ChainError("junk", finding))
                continue
            known = self._marks.get(ref, _Bookmark())
            reading = self._receiver.read(writer, tips.get(ref), known, ours=ref in written)
            self._report(ref, *reading.faults)
            if (mark := reading.mark) is None:
                continue
            if mark.end.seq >= known.end.seq:  # a cut is remembered until it is mended
                self._marks[ref] = mark
            last = max(written.get(ref, 0), known.end.seq)
            if mark.end.seq < last:
                parcel = _pack(
                    self._ledger,
                    self._connection,
                    writer,
                    mark,
                    last,
                    dry_run=self._dry_run,
                    with_old_records=self._with_old_records,
                )
                self._report(ref, parcel.fault)
                self._withheld[ref] = parcel.withheld
                if parcel.withheld:  # a cut may have been made to withdraw them
                    self._marks[ref] = mark
                if parcel.pins:
                    parcels[ref] = parcel
        return parcels

    def _send(self, parcels: dict[str, _Parcel]) -> dict[str, str]:
        """Push the parcels, and return the reason for each ref that was refused."""
        tips = {ref: parcel.mark.commit for ref, parcel in parcels.items() if parcel.mark.commit}
        refused = dict(self._connection.push(tips)) if tips and not self._dry_run else {}
        for ref, parcel in parcels.items():
            if ref not in refused:
                self._marks[ref] = parcel.mark
                self._sent += parcel.pins
        return refused

    def _report(self, ref: str, *faults: ChainError | None) -> None:
        for fault in filter(None, faults):
            self._problems.setdefault((ref, fault.kind), _problem(ref, fault))

    def _strangers(self) -> tuple[Stranger, ...]:
        believed = trust_if_any(self._context).believed(Purpose.EVIDENCE)
        return tuple(
            Stranger(key, creator_of(key), count, f"upheld trust add ed25519:{key}")
            for key, count in sorted(self._receiver.evidence.items())
            if key not in believed
        )


def _recall_marks(context: Context, address: str) -> dict[str, _Bookmark]:
    """The bookmarks by ref, less any for pins that a restored ledger no longer holds."""
    stored = _stored_marks(context, address).get() or {}
    marks = {ref: _Bookmark(commit, ChainEnd(*end)) for ref, (commit, end) in stored.items()}
    return {
        ref: mark
        for ref, mark in marks.items()
        if mark.end.id is None or context.ledger.starting_with(mark.end.id)
    }


def _keep_marks(context: Context, address: str, marks: dict[str, _Bookmark]) -> None:
    _stored_marks(context, address).put({ref: astuple(mark) for ref, mark in marks.items()})


def _stored_marks(context: Context, address: str) -> PrivateValue[Any]:
    return context.private(SYNC_BOOKMARKS, digest(escaped(address)))


class _Receiver:
    """Reads writers' refs. A batch is stored whole once all of it has passed, or not at all.

    A bad batch is passed over, so that its writer can go on after it without force. Anyone who can
    push can claim a later format, so that claim stands only until the chain goes on without it.
    """

    def __init__(self, ledger: Ledger, connection: Connection, *, dry_run: bool) -> None:
        self._ledger = ledger
        self._connection = connection
        self._dry_run = dry_run
        self.received = 0
        self.evidence: Counter[str] = Counter()  # by key

    def read(self, writer: Writer, tip: str | None, known: _Bookmark, *, ours: bool) -> _Reading:
        """Take in what the ref has gained. No batch can add to a chain that is `ours`."""
        if tip == known.commit:
            return _Reading(known)
        commits = self._connection.history(tip, known.commit) if tip else []
        if commits is None:
            finding = "it is no line of commits that can be read, so delete it from the remote"
            return _Reading(None, [ChainError("junk", finding)])

        continues = known.commit in commits
        start, unread = (known.end, commits[1:]) if continues else (ChainEnd(), commits)
        end, junk, obstacle = self._follow(writer, unread, start)
        if obstacle and obstacle.kind == "newer" and ours:
            junk, obstacle = junk or _needless(obstacle), None
        faults = list(filter(None, (junk, obstacle)))
        if obstacle:
            return _Reading(None, faults)

        if end.seq < known.end.seq:
            finding = f"it ended at number {known.end.seq}, and now ends at {end.seq}"
            faults.append(ChainError("cut", finding))
        elif known.end.seq and not continues:
            faults.append(ChainError("rewritten", "its commits were replaced"))
        return _Reading(_Bookmark(tip, end), faults)

    def _follow(
        self, writer: Writer, commits: Sequence[str], end: ChainEnd
    ) -> tuple[ChainEnd, ChainError | None, ChainError | None]:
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

    def _take(self, writer: Writer, commit: str, end: ChainEnd) -> ChainEnd:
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


def _pack(
    ledger: Ledger,
    connection: Connection,
    writer: Writer,
    mark: _Bookmark,
    last: int,
    *,
    dry_run: bool,
    with_old_records: bool,
) -> _Parcel:
    """The pins after `mark`, up to number `last` or the first that cannot or may not go."""
    tip, end, fault = mark.commit, mark.end, None
    pins: list[Sent] = []
    lines: list[bytes] = []
    size = withheld = 0

    def close_batch() -> None:
        nonlocal tip, size
        if lines and not dry_run:
            tip = connection.commit(tip, batch_of(lines))
        lines.clear()
        size = 0

    for pin in ledger.chain(writer.key, writer.id, after=end.seq):
        if not with_old_records and holds_private_text(pin):
            withheld = last - end.seq
            break
        try:
            line = line_of(pin)
            end = followed(end, [pin], writer)
        except ChainError as error:
            fault = _stopped(end.seq, str(error))
            break
        pins.append(Sent(pin.id, pin.path))
        lines.append(line)
        size += len(line)
        if end.seq == last:
            break
        if size >= FULL_BATCH_BYTES:
            close_batch()
    else:
        fault = _stopped(end.seq, "the next is missing")
    close_batch()
    return _Parcel(_Bookmark(tip, end), tuple(pins), fault, withheld)


def _stopped(seq: int, finding: str) -> ChainError:
    return ChainError("unsent", f"no pin after number {seq} can go: {finding}. Run `upheld audit`")
