"""Calling reviewers: at once, within a cap, and never paying for one answer twice.

Each answer is kept in the private store as its `text`, with any `refusal` of it, or as the
`failure` of its program. A review that is resumed reads it from there.
"""

import asyncio
import json
from collections.abc import Callable, Mapping
from typing import Any

from attrs import evolve

from upheld.domain.contracts.reviewer import Request, Reviewer
from upheld.domain.errors import InputError, ReviewerError
from upheld.domain.private_state import REVIEW_ANSWER
from upheld.domain.review.panel import ATTEMPTS
from upheld.engine.context import Context
from upheld.engine.masking import masker_of
from upheld.engine.private_state import PrivateValue
from upheld.engine.watcher import Watcher

_ERROR_CHARS = 600


class OutOfCallsError(Exception):
    """The cap is reached. What has been answered is kept, and a higher cap goes on from there."""


class Asker:
    def __init__(
        self, context: Context, case: str, watcher: Watcher, *, jobs: int, max_calls: int
    ) -> None:
        self._context = context
        self._case = case
        self._watcher = watcher
        self._slots = asyncio.Semaphore(jobs)
        self._max_calls = max_calls
        self._calls_made = context.private(REVIEW_ANSWER, case, "calls")
        self.calls = int(self._calls_made.get() or 0)

    async def consult(
        self,
        reviewer: Reviewer,
        request: Request,
        take: Callable[[str], object],
        next_prompt: Callable[[], str] | None = None,
    ) -> str | None:
        """Ask until `take` accepts an answer, by raising no InputError. Returns what went wrong."""
        trouble = None
        for attempt in range(ATTEMPTS):
            if trouble and next_prompt:
                request = evolve(request, prompt=next_prompt())
            answer = await self._answer(reviewer, _told(request, trouble), attempt)
            if "failure" in answer:
                trouble = answer["failure"]
                break
            trouble = answer.get("refusal") or self._offer(request, attempt, answer, take)
            if trouble is None:
                break
        self._watcher.answered(reviewer.name, request.phase, trouble)
        return trouble

    async def fetch(self, reviewer: Reviewer, request: Request) -> None:
        """Get its first answer now, for `consult` to find."""
        await self._answer(reviewer, request, 0)

    def failure(self, request: Request) -> str | None:
        """How its program failed to answer, if it did. A bad answer is no failure."""
        kept = (self._kept(request, n).get() for n in range(ATTEMPTS))
        failures = (answer.get("failure") for answer in kept if answer)
        return next(filter(None, failures), None)

    def forget_failure(self, request: Request) -> None:
        """Let a resumed review call its program again."""
        for kept in (self._kept(request, n) for n in range(ATTEMPTS)):
            if "failure" in (kept.get() or ()):
                kept.put(None)

    def _offer(
        self, request: Request, attempt: int, answer: dict[str, str], take: Callable[[str], object]
    ) -> str | None:
        try:
            take(answer["text"])
        except InputError as error:
            # Kept, so that a resumed review does not refuse and penalise it a second time.
            self._kept(request, attempt).put(answer | {"refusal": str(error)[:_ERROR_CHARS]})
            return str(error)[:_ERROR_CHARS]
        return None

    async def _answer(self, reviewer: Reviewer, request: Request, attempt: int) -> dict[str, str]:
        if kept := self._kept(request, attempt).get():
            return dict(kept)
        async with self._slots:
            if self.calls >= self._max_calls:
                raise OutOfCallsError
            self.calls += 1
            self._calls_made.put(self.calls)
            self._watcher.asked(reviewer.name, request.phase, request.round)
            answer = await self._call(reviewer, request)
        self._kept(request, attempt).put(answer)
        return answer

    async def _call(self, reviewer: Reviewer, request: Request) -> dict[str, str]:
        try:
            async with asyncio.timeout(reviewer.timeout):
                said = await self._start(reviewer, request)
            text = said if isinstance(said, str) else json.dumps(said)
            return {"text": masker_of(self._context).mask_values(text)}
        except TimeoutError:
            return {"failure": f"It gave no answer within {reviewer.timeout:g} s."}
        except Exception as error:  # a host's function may raise anything
            cause = str(error) if isinstance(error, ReviewerError) else f"It raised {error!r}."
            return {"failure": masker_of(self._context).mask(cause)[:_ERROR_CHARS]}

    async def _start(self, reviewer: Reviewer, request: Request) -> str | Mapping[str, Any]:
        if not isinstance(reviewer.run, str):
            return await reviewer.run(request)
        if self._context.reviewers is None:
            raise ReviewerError("The engine has no `reviewers` port with which to run a command.")
        return await self._context.reviewers.ask(reviewer.run, request)

    def _kept(self, request: Request, attempt: int) -> PrivateValue[Any]:
        call = (request.round, request.phase, request.agent, request.challenge, attempt)
        return self._context.private(REVIEW_ANSWER, self._case, *call)


def _told(request: Request, trouble: str | None) -> Request:
    if trouble is None:
        return request
    prompt = (
        f"{request.prompt}\nYour last answer was refused: {json.dumps(trouble)}\nAnswer again.\n"
    )
    return evolve(request, prompt=prompt, error=trouble)
