"""What is kept of a command's output, read as it streams and in constant memory."""

from collections.abc import Callable
from hashlib import sha256

from attrs import evolve, frozen

from upheld.domain.evidence.record import TAIL_CHARS, TAIL_LINES, Counts, Failure
from upheld.domain.evidence.summaries import MAX_LINE_CHARS, Summaries
from upheld.domain.evidence.terminal import visible_text

MAX_ID_CHARS = 300
MAX_ASSERTION_CHARS = 300
LOG_BYTES = 256 * 1024
_MARGIN = 32 * 1024  # read ahead of the log, so that a secret lying across its start is seen whole
_BLOCK = 256 * 1024


@frozen
class Output:
    """As it was printed, secrets and all, until it is `masked`."""

    digest: str  # SHA-256 of every raw byte
    size: int
    log: str  # its end, as a person would see it
    counts: Counts | None  # None when no runner's summary was recognised
    margin: int = 0  # how many characters at the start of `log` are not to be kept
    summaries: int = 0  # how many were added up in `counts`
    passing_counts: Counts | None = None  # of those among them that have no failure
    replayed: bool = False  # some of it came from a cache, in place of a run

    @property
    def tail(self) -> str:
        return "\n".join(self.log.rstrip()[-TAIL_CHARS:].split("\n")[-TAIL_LINES:])

    def masked(self, mask: Callable[[str], str]) -> "Output":
        """Each text is cut to size only afterwards, since half a secret is harder to know."""
        log = mask(self.log)[len(mask(self.log[: self.margin])) :]
        return evolve(self, log=log, counts=self.counts and _masked(self.counts, mask), margin=0)


def _masked(counts: Counts, mask: Callable[[str], str]) -> Counts:
    def name(text: str) -> str:
        return mask(text[:MAX_LINE_CHARS])[:MAX_ID_CHARS]

    def failure(each: Failure) -> Failure:
        return Failure(name(each.id), mask(each.assertion)[:MAX_ASSERTION_CHARS], name(each.place))

    failing, failures = map(name, counts.failing), map(failure, counts.failures)
    return evolve(counts, failing=tuple(failing), failures=tuple(failures))


class OutputReader:
    """Works in blocks of its own, so the result is the same however the bytes arrive."""

    def __init__(self, summaries: Summaries) -> None:
        self._hash = sha256()
        self._size = 0
        self._end = bytearray()
        self._unread = bytearray()
        self._mid_line = False
        self._summaries = summaries

    def feed(self, chunk: bytes) -> None:
        self._hash.update(chunk)
        self._size += len(chunk)
        for start in range(0, len(chunk), _BLOCK):
            piece = chunk[start : start + _BLOCK]
            self._end += piece
            del self._end[: -(LOG_BYTES + _MARGIN)]
            self._unread += piece
            while len(self._unread) >= _BLOCK:
                self._read_block()

    def finish(self) -> Output:
        self._read_lines(len(self._unread))
        is_cut = self._size > len(self._end)
        counts, passing_counts = self._summaries.finish()
        return Output(
            digest=self._hash.hexdigest(),
            size=self._size,
            log=visible_text(bytes(self._end)),
            counts=counts,
            margin=len(visible_text(bytes(self._end[:_MARGIN]))) if is_cut else 0,
            summaries=self._summaries.number,
            passing_counts=passing_counts,
            replayed=self._summaries.has_replay,
        )

    def _read_block(self) -> None:
        if end := self._unread.rfind(b"\n", 0, _BLOCK) + 1:
            self._read_lines(end)
        else:  # no summary is this long
            del self._unread[:_BLOCK]
            self._mid_line = True

    def _read_lines(self, end: int) -> None:
        lines = bytes(self._unread[:end])
        del self._unread[:end]
        self._summaries.read(lines.partition(b"\n")[2] if self._mid_line else lines)
        self._mid_line = False
