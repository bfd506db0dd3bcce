"""Reviewers that are shell lines, each run in a process group of its own."""

import asyncio
import json
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from threading import Event

from attrs import asdict

from upheld.adapters.process import ProcessGroup, inherited_environment, launch, signal_name
from upheld.domain.contracts.reviewer import Request
from upheld.domain.errors import ReviewerError
from upheld.domain.masking.shapes import redact
from upheld.domain.wording import printable

# Claude Code sets these for its children. A client that finds them acts as part of that session.
_OF_AN_OUTER_CLIENT = frozenset(
    {
        "CLAUDECODE",
        "CLAUDE_CODE_CHILD_SESSION",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_CODE_SESSION_ID",
        "CLAUDE_CODE_SSE_PORT",
        "CLAUDE_ENV_FILE",
    }
)
_OF_THE_REPOSITORY = frozenset({"OLDPWD", "CLAUDE_PROJECT_DIR", "UPHELD_LEDGER"})
_MAX_ANSWER_BYTES = 1 << 20
_TAIL_BYTES = 1 << 14
_COMPLAINT_CHARS = 300
_GRACE_SECONDS = 0.5  # between SIGTERM and SIGKILL

# The shell names its group on the watchdog's pipe, and only then becomes the reviewer.
_REVIEWER = 'echo $$ >&0; exec /bin/sh -c "$1" <"$2"'
# Its two lines, in either order, are that name and an empty one, or the end of the pipe.
_WATCHDOG = 'read a; read b; [ "$a$b" ] && kill -s KILL -- "-$a$b"; exec rm -rf -- "$@"'


class ShellReviewers:
    def __init__(self, root: Callable[[], str]) -> None:
        self._root = root

    async def ask(self, command: str, request: Request) -> str:
        # A thread for each, since in the loop's own small pool one would wait for another.
        thread, cancelled = ThreadPoolExecutor(max_workers=1), Event()
        work = thread.submit(_ask, command, request, self._root(), cancelled)
        thread.shutdown(wait=False)
        answer = asyncio.wrap_future(work)
        try:
            return await asyncio.shield(answer)
        except asyncio.CancelledError:
            cancelled.set()
            await asyncio.gather(answer, return_exceptions=True)  # until its group has ended
            raise


def _ask(command: str, request: Request, root: str, cancelled: Event) -> str:
    reply = _Reply()
    try:
        with (
            _new_folder() as private,
            _new_folder() as empty,
            _watchdog(private, empty) as lifeline,
        ):
            folder = empty if request.tier == "COLD" else root
            fields = json.dumps(asdict(request, recurse=False), default=dict)
            environment = _inherited(request, root) | {
                "PWD": folder,
                "UPHELD_PHASE": request.phase,
                # In GitHub Actions, Gemini CLI gives its hooks few variables but its own.
                "GEMINI_CLI_UPHELD_PHASE": request.phase,
                "UPHELD_REQUEST": _saved(private, "request.json", fields),
            }
            # Unlike a pipe, a file does not mind a reviewer that never reads it.
            prompt = _saved(private, "prompt", request.prompt)
            argv = ["/bin/sh", "-c", _REVIEWER, "sh", command, prompt]
            with ProcessGroup(
                argv, environment, folder, reply.add_output, reply.add_errors, stdin=lifeline
            ) as shell:
                shell.wait(give_up=lambda: cancelled.is_set() or reply.is_too_long)
                shell.end(_GRACE_SECONDS)  # no child outlives a reviewer
    except (OSError, ValueError) as error:
        raise ReviewerError(f"It could not be started: {error}.") from None
    return reply.text(shell.status)


class _Reply:
    """What a reviewer prints, kept in bounded memory."""

    def __init__(self) -> None:
        self._output = bytearray()
        self._last_errors = b""

    @property
    def is_too_long(self) -> bool:
        return len(self._output) > _MAX_ANSWER_BYTES

    def add_output(self, chunk: bytes) -> None:
        if not self.is_too_long:
            self._output += chunk

    def add_errors(self, chunk: bytes) -> None:
        self._last_errors = (self._last_errors + chunk)[-_TAIL_BYTES:]

    def text(self, status: int) -> str:
        if self.is_too_long:
            raise ReviewerError("It printed more than the limit of 1 MiB.")
        if status:
            ending = f"exited with {status}" if status > 0 else f"died of {signal_name(-status)}"
            complaint = _last_line(self._last_errors) or _last_line(self._output)
            raise ReviewerError(f"It {ending}: {complaint}" if complaint else f"It {ending}.")
        return self._output.decode(errors="replace")


def _new_folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="upheld-", ignore_cleanup_errors=True)


@contextmanager
def _watchdog(*folders: str) -> Iterator[int]:
    """Kills a reviewer and removes `folders` even if this process is killed. Yields its pipe."""
    argv = ["/bin/sh", "-c", _WATCHDOG, "upheld-watchdog", *folders]
    with launch(argv, inherited_environment(), stderr=DEVNULL, detached=True) as watchdog:
        assert watchdog.stdin
        try:
            yield watchdog.stdin.fileno()
        finally:
            watchdog.communicate(b"\n")  # a host that has forked would keep the pipe from ending


def _saved(folder: str, name: str, text: str) -> str:
    path = os.path.join(folder, name)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        file.write(text.encode(errors="replace"))
    return path


def _inherited(request: Request, root: str) -> dict[str, str]:
    return {
        name: text
        for name, text in inherited_environment().items()
        if name not in _OF_AN_OUTER_CLIENT
        and not (request.tier == "COLD" and _points_at(root, name, text))
    }


def _points_at(root: str, name: str, text: str) -> bool:
    if name in _OF_THE_REPOSITORY or name.startswith("GIT_"):
        return True
    # CI systems and task runners each have their own name for it. HOME holds the reviewer's login.
    return name != "HOME" and os.path.normpath(text) == root


def _last_line(output: bytes | bytearray) -> str:
    # Masked before it is cut, since half a secret is not recognised.
    text = redact(output[-_TAIL_BYTES:].decode(errors="replace"))
    return printable(text.strip().rpartition("\n")[2].strip())[:_COMPLAINT_CHARS]
