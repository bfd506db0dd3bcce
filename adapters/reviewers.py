"""Reviewers that are shell lines, each run in a process group of its own."""

import asyncio
import json
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory
from typing import IO

from attrs import asdict

from upheld.adapters.commands import NOT_INHERITED, signal_name
from upheld.domain.contracts.reviewer import Request
from upheld.domain.errors import ReviewerError
from upheld.domain.redaction import redact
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
_STDOUT = 1
_TAIL_BYTES = 1 << 14
_COMPLAINT_CHARS = 300
_LINGER_SECONDS = 0.1  # for the last words of children that outlive the shell
_GRACE_SECONDS = 0.5  # between SIGTERM and SIGKILL

# The shell names its group on the watchdog's pipe, and only then becomes the reviewer.
_REVIEWER = 'echo $$ >&0; exec /bin/sh -c "$1" <"$2"'
# Its two lines, in either order, are that name and an empty one, or the end of the pipe.
_WATCHDOG = 'read a; read b; [ "$a$b" ] && kill -s KILL -- "-$a$b"; exec rm -rf -- "$@"'


class ShellReviewers:
    def __init__(self, root: Callable[[], str]) -> None:
        self._root = root

    async def ask(self, command: str, request: Request) -> str:
        root = self._root()
        with ExitStack() as scratch:
            try:
                private, empty = _new_folder(scratch), _new_folder(scratch)
                lifeline = scratch.enter_context(_watchdog(private, empty))
                folder = empty if request.tier == "COLD" else root
                fields = json.dumps(asdict(request, recurse=False), default=dict)
                environment = _inherited(request, root) | {
                    "PWD": folder,
                    "UPHELD_PHASE": request.phase,
                    "UPHELD_REQUEST": _saved(private, "request.json", fields),
                }
                # Unlike a pipe, a file does not mind a reviewer that never reads it.
                prompt = _saved(private, "prompt", request.prompt)
                return await _Shell().answer(command, prompt, folder, environment, lifeline)
            except (OSError, ValueError) as error:
                raise ReviewerError(f"It could not be started: {error}.") from None


def _new_folder(scratch: ExitStack) -> str:
    return scratch.enter_context(TemporaryDirectory(prefix="upheld-", ignore_cleanup_errors=True))


@contextmanager
def _watchdog(*folders: str) -> Iterator[IO[bytes]]:
    """Kills a reviewer and removes `folders` at the end of the block, or when this process dies."""
    line = ["/bin/sh", "-c", _WATCHDOG, "upheld-watchdog", *folders]
    with Popen(line, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True) as process:
        assert process.stdin
        try:
            yield process.stdin
        finally:
            process.communicate(b"\n")  # a host that has forked would keep the pipe from ending


def _saved(folder: str, name: str, text: str) -> str:
    path = os.path.join(folder, name)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        file.write(text.encode(errors="replace"))
    return path


def _inherited(request: Request, root: str) -> dict[str, str]:
    return {
        name: text
        for name, text in os.environ.items()
        if name not in NOT_INHERITED | _OF_AN_OUTER_CLIENT
        and not (request.tier == "COLD" and _points_at(root, name, text))
    }


def _points_at(root: str, name: str, text: str) -> bool:
    if name in _OF_THE_REPOSITORY or name.startswith("GIT_"):
        return True
    # CI systems and task runners each have their own name for it. HOME holds the reviewer's login.
    return name != "HOME" and os.path.normpath(text) == root


class _Shell(asyncio.SubprocessProtocol):
    """One `/bin/sh` and its children. Streams would not do: they wait for every pipe to close."""

    def __init__(self) -> None:
        self._said = bytearray()
        self._stderr_tail = b""
        self._decided = asyncio.Event()  # it has exited, or flooded
        self._exited = asyncio.Event()
        self._gone = asyncio.Event()  # it has exited, and no child holds a pipe

    async def answer(
        self,
        line: str,
        prompt_file: str,
        folder: str,
        environment: dict[str, str],
        lifeline: IO[bytes],
    ) -> str:
        starting = asyncio.create_task(
            asyncio.get_running_loop().subprocess_exec(
                lambda: self,
                *("/bin/sh", "-c", _REVIEWER, "sh", line, prompt_file),
                cwd=folder,
                env=environment,
                stdin=lifeline,
                start_new_session=True,
            )
        )
        try:
            # Cancelled half way, asyncio would end the shell alone and wait for its children.
            process, _ = await asyncio.shield(starting)
            await self._decided.wait()
            await _briefly(self._gone, _LINGER_SECONDS)
            return self._outcome(process.get_returncode())
        finally:
            process, _ = await asyncio.shield(starting)
            await self._end_group(process)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd != _STDOUT:
            self._stderr_tail = (self._stderr_tail + data)[-_TAIL_BYTES:]
        elif not self._flooded:
            self._said += data
        if self._flooded:
            self._decided.set()

    def process_exited(self) -> None:
        self._exited.set()
        self._decided.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._gone.set()

    @property
    def _flooded(self) -> bool:
        return len(self._said) > _MAX_ANSWER_BYTES

    def _outcome(self, status: int | None) -> str:
        if self._flooded:
            raise ReviewerError("It printed more than the limit of 1 MiB.")
        if status:
            ending = f"exited with {status}" if status > 0 else f"died of {signal_name(-status)}"
            complaint = _last_line(self._stderr_tail) or _last_line(self._said)
            raise ReviewerError(f"It {ending}: {complaint}" if complaint else f"It {ending}.")
        return self._said.decode(errors="replace")

    async def _end_group(self, process: asyncio.SubprocessTransport) -> None:
        try:
            _send(process, signal.SIGTERM)
            await _briefly(self._gone, _GRACE_SECONDS)
        finally:
            _send(process, signal.SIGKILL)
            try:
                await _briefly(self._exited, _GRACE_SECONDS)
            finally:
                process.close()


def _send(process: asyncio.SubprocessTransport, number: signal.Signals) -> None:
    # macOS answers "not permitted" for a group in which only zombies remain.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.get_pid(), number)


async def _briefly(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


def _last_line(output: bytes | bytearray) -> str:
    # Masked before it is cut, since half a secret is not recognised.
    text = redact(output[-_TAIL_BYTES:].decode(errors="replace"))
    return printable(text.strip().rpartition("\n")[2].strip())[:_COMPLAINT_CHARS]
