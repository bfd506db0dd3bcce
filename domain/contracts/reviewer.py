"""A seat on a review's panel, as the contract names it, and what one call hands it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from attrs import field, frozen


@frozen(kw_only=True)
class Request:
    """`prompt` says everything. The other fields say the same, for programs."""

    case: str
    agent: str
    role: str
    tier: str
    phase: str  # position, challenge, rebuttal or probe
    round: int
    prompt: str = field(repr=False)
    question: str = ""
    packet: str = field(default="", repr=False)
    ledger_sha256: str = ""
    messages: Sequence[Mapping[str, Any]] = field(default=(), repr=False)  # what it may see
    must_challenge: bool = False
    challenge: str | None = None  # the msg_id of the challenge to answer
    error: str | None = None  # what was wrong with its first answer


@frozen(kw_only=True)
class Reviewer:
    """A seat on the panel. `run` is a `/bin/sh` line, or an async function that answers."""

    name: str
    role: str
    run: str | Callable[[Request], Awaitable[str | Mapping[str, Any]]]
    tier: str = "HOT"
    timeout: float = 600
