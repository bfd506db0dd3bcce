from typing import Protocol

from upheld.domain.contracts.reviewer import Request


class Reviewers(Protocol):
    """Programs that answer a review's questions."""

    async def ask(self, command: str, request: Request) -> str:
        """What the `/bin/sh` line prints, given the prompt.

        Raises ReviewerError if it cannot start, fails or floods. However the call ends, even by
        cancellation, the command's children end with it. The caller keeps the time.
        """
