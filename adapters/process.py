"""Starting other programs, and ending them together with all that they started.

Every hook imports this, so it imports nothing that `subprocess` does not.
"""

import os
import signal
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from selectors import EVENT_READ, DefaultSelector
from subprocess import DEVNULL, PIPE, STDOUT, Popen, TimeoutExpired
from time import monotonic

Sink = Callable[[bytes], None]

# Git sets these for its hooks. Passed on, they would turn our own calls, or a test's `git commit`
# in a scratch folder, on whichever repository ran the hook.
_OF_GIT = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
}
# The key is for no child: even git runs filters that a branch can choose.
_WITHHELD = {*_OF_GIT, "UPHELD_SIGNING_KEY"}

GRACE_SECONDS = 2.0  # between SIGTERM and SIGKILL
_POLL_SECONDS = 0.05
_LINGER_SECONDS = 0.1  # for the last words of children that outlive their parent
_READ_BYTES = 1 << 20  # one read empties a full pipe


def inherited_environment() -> dict[str, str]:
    """The variables of this process that a child may see."""
    return {name: value for name, value in os.environ.items() if name not in _WITHHELD}


def launch(
    argv: Sequence[str],
    environment: Mapping[str, str],
    *,
    folder: str | None = None,
    stdin: int = PIPE,
    stderr: int = PIPE,
    detached: bool = False,
) -> Popen[bytes]:
    """A detached process leads a group of its own, which a signal meant for us does not reach.

    It has no terminal either, so a prompt for a password fails at once instead of waiting.
    """
    return Popen(
        argv,
        env=environment,
        cwd=folder,
        stdin=stdin,
        stdout=PIPE,
        stderr=stderr,
        start_new_session=detached,
    )


class ProcessGroup:
    """A detached process and its children, whose output is passed on as it comes.

    Without `on_errors`, both streams go to `on_output` in the order in which they were written.
    On leaving a `with` block, the group is ended unless its leader has exited by itself.
    """

    def __init__(
        self,
        argv: Sequence[str],
        environment: Mapping[str, str],
        folder: str,
        on_output: Sink,
        on_errors: Sink | None = None,
        *,
        stdin: int = DEVNULL,
    ) -> None:
        stderr = PIPE if on_errors else STDOUT
        self._leader = launch(
            argv, environment, folder=folder, stdin=stdin, stderr=stderr, detached=True
        )
        self._pipes = DefaultSelector()
        self._is_muted = False
        for pipe, sink in ((self._leader.stdout, on_output), (self._leader.stderr, on_errors)):
            if pipe:
                self._pipes.register(pipe, EVENT_READ, sink)

    def __enter__(self) -> "ProcessGroup":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self._is_muted = error is not None  # a sink may be what raised it
        with self._leader, self._pipes:
            if error or self._leader.poll() is None:
                self.end()

    @property
    def status(self) -> int:
        """The leader's exit code, or minus the signal that ended it. Ask after the block."""
        return self._leader.returncode

    def wait(
        self, seconds: float | None = None, give_up: Callable[[], bool] = lambda: False
    ) -> bool:
        """Whether the leader exited, before the time was up or `give_up` said so."""
        started = monotonic()
        while self._leader.poll() is None:
            if give_up() or (seconds is not None and monotonic() - started >= seconds):
                return False
            if self._pipes.get_map():
                self._pass_on_output()
            else:
                self._await_leader(_POLL_SECONDS)
        self._drain(_LINGER_SECONDS)
        return True

    def end(self, grace_seconds: float | None = None) -> None:
        """Ask the whole group to stop, give it time to tidy up, then kill what is left."""
        deadline = monotonic() + (grace_seconds or GRACE_SECONDS)
        try:
            self._send(signal.SIGTERM)
            self._drain(deadline - monotonic())
            self._await_leader(deadline - monotonic())
        finally:
            self._send(signal.SIGKILL)
            self._leader.wait()

    def _drain(self, seconds: float) -> None:
        """Pass on output until every writer has closed its pipe, or the time is up."""
        deadline = monotonic() + seconds
        while self._pipes.get_map():
            self._pass_on_output()
            if monotonic() >= deadline:
                break

    def _pass_on_output(self) -> None:
        for pipe, _ in self._pipes.select(_POLL_SECONDS):
            chunk = os.read(pipe.fd, _READ_BYTES)
            if not chunk:
                self._pipes.unregister(pipe.fileobj)
            elif not self._is_muted:
                pipe.data(chunk)

    def _await_leader(self, seconds: float) -> None:
        with suppress(TimeoutExpired):
            self._leader.wait(seconds)

    def _send(self, number: signal.Signals) -> None:
        # macOS answers "not permitted" for a group in which only zombies remain.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._leader.pid, number)


def signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:  # most real-time signals have no name
        return f"SIG{number}"
