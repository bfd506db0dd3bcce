"""Running a program as its caller would have, while keeping a copy of what it prints.

It stays in the caller's process group, and has the caller's input and other open files.
"""

import fcntl
import os
import signal
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from select import select
from subprocess import Popen
from time import monotonic
from types import FrameType
from typing import NoReturn

_POLL_SECONDS = 0.05
_READ_BYTES = 1 << 16
_PIPE_BYTES = 1 << 20  # the most that Linux gives an ordinary user
_LAST_READS = _PIPE_BYTES // _READ_BYTES + 1  # enough to empty a full pipe
_PASSED_ON = (signal.SIGTERM, signal.SIGHUP)
_SENT_TO_THE_GROUP = (signal.SIGINT, signal.SIGQUIT)


class Relay:
    """Raises OSError if the program cannot be started. Nothing has then been printed."""

    def __init__(self, program: str, words: Sequence[str], environment: Mapping[str, str]) -> None:
        self.was_disturbed = False  # it was signalled, or lost its reader for good
        self._parent = os.getppid()
        self._unread: set[int] = set()  # our own streams whose reader has gone
        self._unread_since: float | None = None
        # Streams that go to one place share a pipe, which keeps their order.
        are_joined = os.path.sameopenfile(1, 2)
        pipes = [_roomy_pipe() for _ in range(1 if are_joined else 2)]
        self._streams = {reading: stream for stream, (reading, _) in enumerate(pipes, start=1)}
        self._child = Popen(
            words,
            executable=program,
            env=environment,
            stdout=pipes[0][1],
            stderr=pipes[-1][1],
            close_fds=False,
        )
        for _, writing in pipes:
            os.close(writing)
        for number in (*_PASSED_ON, *_SENT_TO_THE_GROUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, self._on_signal)

    def run(self, keep: Callable[[bytes], None], drain_seconds: float) -> int:
        """The exit code, or minus the signal that ended it."""
        while self._streams and self._child.poll() is None:
            self._pass_on(keep, _POLL_SECONDS)
            self._follow_parent()
            if self._unread_since and monotonic() - self._unread_since > drain_seconds:
                self._stop_draining()
        status = self._child.wait()
        for _ in range(_LAST_READS):
            self._pass_on(keep, 0)
        self._leave_to_cat()
        return status

    def _pass_on(self, keep: Callable[[bytes], None], seconds: float) -> None:
        for pipe in select(list(self._streams), [], [], seconds)[0]:
            if chunk := os.read(pipe, _READ_BYTES):
                keep(chunk)
                self._write(self._streams[pipe], chunk)
            else:
                self._close(pipe)

    def _write(self, stream: int, chunk: bytes) -> None:
        while chunk and stream not in self._unread:
            try:
                chunk = chunk[os.write(stream, chunk) :]
            except BlockingIOError:
                select([], [stream], [])
            except OSError:  # as when `head` has had enough
                self._unread.add(stream)
                self._unread_since = self._unread_since or monotonic()

    def _stop_draining(self) -> None:
        """The program now meets the closed pipe that it would have met before."""
        self.was_disturbed, self._unread_since = True, None
        for pipe in [pipe for pipe, stream in self._streams.items() if stream in self._unread]:
            self._close(pipe)

    def _follow_parent(self) -> None:
        """After `pytest &`, `kill $!` reaches only the subshell that runs the function."""
        if os.getppid() != self._parent:
            self._parent = os.getppid()
            self._on_signal(signal.SIGTERM, None)

    def _on_signal(self, number: int, _: FrameType | None) -> None:
        self.was_disturbed = True
        if number in _PASSED_ON:
            self._child.send_signal(number)

    def _leave_to_cat(self) -> None:
        """A daemon that it started may still hold a pipe, and must be able to go on writing."""
        for pipe, stream in self._streams.items():
            with suppress(OSError):
                Popen(["cat"], stdin=pipe, stdout=stream, stderr=stream)

    def _close(self, pipe: int) -> None:
        del self._streams[pipe]
        os.close(pipe)


def _roomy_pipe() -> tuple[int, int]:
    """At `process.exit`, Node drops what did not fit in a pipe, where a file would take it all."""
    reading, writing = os.pipe()
    if resize := getattr(fcntl, "F_SETPIPE_SZ", None):
        with suppress(OSError):
            fcntl.fcntl(writing, resize, _PIPE_BYTES)
    return reading, writing


def end_as(status: int) -> NoReturn:
    """Leave as the program did: by its exit code, or by the same signal."""
    if status < 0:
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


def become(program: str, words: Sequence[str], environment: Mapping[str, str]) -> NoReturn:
    """Be the plain program, as the shell would have started it."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and that is inherited
        signal.signal(number, signal.SIG_DFL)
    with suppress(OSError):
        os.execve(program, list(words), environment)
    # The shell runs a script that has no `#!`, and has its own words for any other failure.
    os.execve("/bin/sh", ["sh", "-c", '"$@"', "sh", *words], environment)
