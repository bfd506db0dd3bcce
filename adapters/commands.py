"""Shell lines, each run in a process group of its own."""

import os
import selectors
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from math import inf
from time import monotonic

from upheld.domain.evidence.commands import Command, Ending

# The key is not for the code under test. Git sets the rest for its hooks, and they would turn a
# test's `git commit` in a scratch folder on the user's own repository.
NOT_INHERITED = frozenset(
    {
        "UPHELD_SIGNING_KEY",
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
)
_READ_BYTES = 1 << 20  # one read empties a full pipe
_POLL_SECONDS = 0.05
_LINGER_SECONDS = 0.1  # for the last words of children that outlive the shell
_GRACE_SECONDS = 2.0  # between SIGTERM and SIGKILL


class ShellCommands:
    """A background child, such as a build daemon, may outlive a command that ends by itself."""

    def __init__(self, root: Callable[[], str]) -> None:
        self._root = root

    def run(self, command: Command, on_output: Callable[[bytes], None]) -> Ending:
        folder = os.path.join(self._root(), command.cwd)
        started = monotonic()
        try:
            shell = _Shell(command, folder)
        except OSError as error:
            subject = f"the folder {command.cwd}" if error.filename == folder else "/bin/sh"
            return Ending(error=f"cannot use {subject}: {error.strerror}")
        except ValueError as error:
            return Ending(error=str(error))
        try:
            timed_out = not shell.finish(
                on_output, inf if command.timeout is None else command.timeout
            )
            if timed_out:
                shell.end_group(on_output)
        except BaseException:
            shell.end_group(lambda _: None)
            raise
        finally:
            status = shell.close()
        return Ending(
            exit_code=status if status >= 0 else None,
            signal=signal_name(-status) if status < 0 else None,
            timed_out=timed_out,
            duration_ms=round((monotonic() - started) * 1000),
        )


class _Shell:
    """A running `/bin/sh`, and the pipe that it shares with its children."""

    def __init__(self, command: Command, folder: str) -> None:
        inherited = {name: text for name, text in os.environ.items() if name not in NOT_INHERITED}
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", command.line],
            cwd=folder,
            env={**inherited, **command.env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # With no terminal, a password prompt fails at once instead of waiting for the timeout.
            start_new_session=True,
        )
        assert self._process.stdout
        self._pipe = self._process.stdout
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._pipe, selectors.EVENT_READ)

    def finish(self, on_output: Callable[[bytes], None], seconds: float) -> bool:
        """Pass on output until the shell exits. False if `seconds` go by first."""
        deadline = monotonic() + seconds
        while self._process.poll() is None:
            if monotonic() >= deadline:
                return False
            if not self._relay(on_output):
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_POLL_SECONDS)
        self._drain(on_output, _LINGER_SECONDS)
        return True

    def end_group(self, on_output: Callable[[bytes], None]) -> None:
        """Ask the whole group to stop, give it time to tidy up, then kill what is left."""
        try:
            self._send(signal.SIGTERM)
            deadline = monotonic() + _GRACE_SECONDS
            self._drain(on_output, _GRACE_SECONDS)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(deadline - monotonic())
        finally:
            self._send(signal.SIGKILL)

    def close(self) -> int:
        """The shell's exit code, or minus the signal that ended it."""
        self._selector.close()
        self._pipe.close()
        return self._process.wait()

    def _drain(self, on_output: Callable[[bytes], None], seconds: float) -> None:
        deadline = monotonic() + seconds
        while self._relay(on_output) and monotonic() < deadline:
            pass

    def _relay(self, on_output: Callable[[bytes], None]) -> bool:
        """Wait briefly for output and pass it on. False once every writer has closed the pipe."""
        if not self._selector.select(_POLL_SECONDS):
            return True
        if chunk := os.read(self._pipe.fileno(), _READ_BYTES):
            on_output(chunk)
        return bool(chunk)

    def _send(self, number: signal.Signals) -> None:
        # macOS answers "not permitted" for a group in which only zombies remain.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)


def signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:  # most real-time signals have no name
        return f"SIG{number}"
