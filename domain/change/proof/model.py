"""What experiments showed about a change."""

from collections.abc import Iterable

from attrs import field, frozen

from upheld.domain.change.trace.execution import Execution
from upheld.domain.findings import Finding, FindingKind, verdict_of, worst_first
from upheld.domain.verdicts import Verdict, worst

RIGGED = (FindingKind.TEST_CANNOT_FAIL, FindingKind.HARNESS_CHANGED)
DOUBTS = (FindingKind.NO_ANSWER, FindingKind.CONFINED, FindingKind.NOT_RUN)


def doubt(reason: str, advice: str = "", kind: FindingKind = FindingKind.NO_ANSWER) -> Finding:
    """A question that has no answer."""
    return Finding(kind=kind, reason=reason, advice=advice)


def note(reason: str) -> Finding:
    return Finding(kind=FindingKind.EXPERIMENT_NOTE, reason=reason)


def shown(kind: FindingKind, reason: str, names: tuple[str, ...] = ()) -> Finding:
    return Finding(kind=kind, reason=reason, names=names)


class NoAnswerError(Exception):
    """Ends one question. The others are still asked."""

    def __init__(
        self, reason: str, advice: str = "", kind: FindingKind = FindingKind.NO_ANSWER
    ) -> None:
        super().__init__(reason)
        self.doubt = doubt(reason, advice, kind)


@frozen
class InFavour:
    """A finding in a change's favour, under the names that `prove --json` gives it."""

    fact: FindingKind
    text: str
    names: tuple[str, ...]


@frozen
class Proof:
    """It never says that a feature works: only what the tests do with and without the change."""

    found: tuple[Finding, ...]  # the worst first
    runs: tuple[str, ...]  # the pins of the experiments
    execution: Execution = field(factory=Execution)

    @property
    def verdict(self) -> Verdict:
        """Whoever asks for experiments by name wants every answer."""
        return worst([verdict_of(self.found), Verdict.UNKNOWN if self.doubts else Verdict.PASS])

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(each for each in self.found if each.verdict is not Verdict.PASS)

    @property
    def shown(self) -> tuple[InFavour, ...]:
        found = (each for each in self.found if each.kind.is_in_favour)
        return tuple(InFavour(each.kind, each.reason, each.names) for each in found)

    @property
    def doubts(self) -> tuple[Finding, ...]:
        return tuple(each for each in self.found if each.kind in DOUBTS)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(each.reason for each in self.found if each.is_note and each.kind not in DOUBTS)

    def __bool__(self) -> bool:
        return self.verdict.holds


def proof_of(found: Iterable[Finding], runs: Iterable[str] = ()) -> Proof:
    # The cases of one parametrized test would each say the same.
    return Proof(worst_first({str(each): each for each in found}.values()), tuple(runs))
