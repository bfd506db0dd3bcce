"""What is kept of a command's output, read as it streams and in constant memory."""

from hashlib import sha256
from typing import NamedTuple

from upheld.domain.evidence.record import TAIL_CHARS, TAIL_LINES, Counts
from upheld.domain.evidence.summaries import Summaries
from upheld.domain.evidence.terminal import visible_text
from upheld.domain.redaction import redact

LOG_BYTES = 256 * 1024
_MARGIN = 32 * 1024  # read ahead of the log, so that a secret lying across its start is seen whole
_BLOCK = 256 * 1024


class Output(NamedTuple):
    digest: str  # SHA-256 of every raw byte
    size: int
    tail: str  # masked, and fit for a pin
    log: str  # masked, for the private store
    counts: Counts | None  # None when no runner's summary was recognised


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
        log = _masked(self._end)
        if self._size > len(self._end):
            log = log[len(_masked(self._end[:_MARGIN])) :]
        return Output(
            digest=self._hash.hexdigest(),
            size=self._size,
            tail="\n".join(log.rstrip()[-TAIL_CHARS:].split("\n")[-TAIL_LINES:]),
            log=log,
            counts=self._summaries.counts(),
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


def _masked(data: bytearray) -> str:
    return redact(visible_text(bytes(data)))
