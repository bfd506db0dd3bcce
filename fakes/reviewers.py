"""Reviewers that answer as a test has scripted, with no process."""

from collections.abc import Awaitable, Callable

from upheld.domain.contracts.reviewer import Request
from upheld.domain.errors import ReviewerError

Handler = Callable[[Request], str | Awaitable[str]]

_MAX_ANSWER_BYTES = 1 << 20


class FakeReviewers:
    """`asked` lists every request so far. A command's latest handler is the one that answers."""

    def __init__(self) -> None:
        self.asked: list[Request] = []
        self._handlers: dict[str, Handler] = {}

    def on(self, command: str, handler: Handler) -> None:
        """`handler` returns the text, or an awaitable of it, or raises."""
        self._handlers[command] = handler

    async def ask(self, command: str, request: Request) -> str:
        self.asked.append(request)
        if command not in self._handlers:
            program = command.strip().partition(" ")[0]
            raise ReviewerError(f"It exited with 127: /bin/sh: 1: {program}: not found")
        answer = self._handlers[command](request)
        text = answer if isinstance(answer, str) else await answer
        if len(text.encode(errors="replace")) > _MAX_ANSWER_BYTES:
            raise ReviewerError("It printed more than the limit of 1 MiB.")
        return text
