"""A host's reviewers may hold connections that work only on the host's loop, so they run there."""

from asyncio import AbstractEventLoop
from collections.abc import Sequence
from functools import partial

from attrs import evolve, frozen

from upheld.domain.contracts.reviewer import Request, Reviewer
from upheld.engine.awaiting import on_loop
from upheld.engine.context import Context
from upheld.ports import Reviewers


def panel_on(loop: AbstractEventLoop, panel: Sequence[Reviewer]) -> list[Reviewer]:
    def seated(reviewer: Reviewer) -> Reviewer:
        if isinstance(run := reviewer.run, str):
            return reviewer
        return evolve(reviewer, run=lambda request: on_loop(loop, partial(run, request)))

    return [seated(each) for each in panel]


def with_reviewers_on(loop: AbstractEventLoop, context: Context) -> Context:
    return evolve(context, reviewers=context.reviewers and _ReviewersOn(loop, context.reviewers))


@frozen
class _ReviewersOn:
    loop: AbstractEventLoop
    reviewers: Reviewers

    async def ask(self, command: str, request: Request) -> str:
        return await on_loop(self.loop, partial(self.reviewers.ask, command, request))
