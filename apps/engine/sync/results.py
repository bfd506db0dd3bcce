"""What a sync did, or in a dry run would do."""

from collections.abc import Mapping

from attrs import frozen

from upheld.domain.sync import ChainError, FaultKind

_ADVICE: Mapping[FaultKind, str] = {
    "junk": "That was skipped.",
    "newer": "Upgrade Upheld.",
    "rewritten": "The pins that were here are kept.",
    "cut": "The pins that were here are kept, and a sync puts them back.",
    "forked": "The pins that were here are kept, and the others are not taken. Ask its owner.",
    "unsent": "Nothing was lost.",
}


@frozen
class Problem:
    kind: FaultKind
    ref: str
    message: str


def problem(ref: str, fault: ChainError) -> Problem:
    return Problem(fault.kind, ref, f"{ref}: {fault}. {_ADVICE[fault.kind]}")


@frozen
class Sent:
    id: str
    path: str


@frozen
class Stranger:
    """A key whose evidence came in, and does not count."""

    key: str
    id: str
    evidence: int
    command: str  # which would trust it


@frozen(kw_only=True)
class Sync:
    remote: str
    dry_run: bool
    received: int
    sent: tuple[Sent, ...]
    untrusted: tuple[Stranger, ...]
    problems: tuple[Problem, ...]

    @property
    def ok(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.ok
