"""What experiments showed about a change."""

from collections.abc import Iterable
from enum import StrEnum

from attrs import frozen

from upheld.domain.findings import Finding, FindingKind
from upheld.domain.verdicts import Verdict, worst


class Fact(StrEnum):
    """What an experiment can show in a change's favour."""

    FAILURE_IS_OLD = "failure_is_old"
    FAILS_WITHOUT_CHANGE = "fails_without_change"
    OLD_TESTS_HOLD = "old_tests_hold"
    FILES_LOADED = "files_loaded"
    PASSES_WHEN_CLEAN = "passes_when_clean"
    HUNKS_NOTICED = "hunks_noticed"


@frozen
class Shown:
    fact: Fact
    text: str  # a sentence
    names: tuple[str, ...] = ()  # the tests or files that it is about


@frozen
class Doubt:
    """A question that has no answer."""

    reason: str
    advice: str = ""
    is_of_confinement: bool = False  # the person can lift it, so they hear of it unasked


class NoAnswerError(Exception):
    """Ends one question. The others are still asked."""

    def __init__(self, reason: str, advice: str = "", *, is_of_confinement: bool = False) -> None:
        super().__init__(reason)
        self.doubt = Doubt(reason, advice, is_of_confinement)


Result = Shown | Finding | Doubt | str  # a string is a note, which bears on no verdict


@frozen(kw_only=True)
class Proof:
    """It never says that a feature works: only what the tests do with and without the change."""

    verdict: Verdict
    findings: tuple[Finding, ...]  # the gravest first
    shown: tuple[Shown, ...]
    doubts: tuple[Doubt, ...]
    notes: tuple[str, ...]
    runs: tuple[str, ...]  # the pins of the experiments

    @property
    def verdict_of_findings(self) -> Verdict:
        return worst([Verdict.PASS, *(each.verdict for each in self.findings)])

    def in_words(self) -> list[str]:
        """A line for each result, the worst news first."""
        return [
            *(f"{finding.verdict} {finding.kind}: {finding}" for finding in self.findings),
            *(f"{Verdict.UNKNOWN}: {doubt.reason}" for doubt in self.doubts),
            *(f"{Verdict.PASS}: {shown.text}" for shown in self.shown),
        ]

    def shows(self, fact: Fact) -> list[Shown]:
        return [each for each in self.shown if each.fact is fact]

    def __bool__(self) -> bool:
        return self.verdict.holds


def proof_of(results: Iterable[Result], runs: Iterable[str] = ()) -> Proof:
    distinct = list(dict.fromkeys(results))
    # The cases of one parametrized test would each say the same.
    findings = [*{str(each): each for each in distinct if isinstance(each, Finding)}.values()]
    findings.sort(key=lambda finding: list(FindingKind).index(finding.kind))
    doubts = tuple(each for each in distinct if isinstance(each, Doubt))
    verdicts = [
        Verdict.PASS,
        *(each.verdict for each in findings),
        *(Verdict.UNKNOWN for _ in doubts),
    ]
    return Proof(
        verdict=worst(verdicts),
        findings=tuple(findings),
        shown=tuple(each for each in distinct if isinstance(each, Shown)),
        doubts=doubts,
        notes=tuple(each for each in distinct if isinstance(each, str)),
        runs=tuple(runs),
    )
