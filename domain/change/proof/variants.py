"""One check, run on variants of one change."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from attrs import evolve, frozen

from upheld.domain.canonical import escaped
from upheld.domain.change.proof.experiment import Experiment, ExperimentRunner, marks_of
from upheld.domain.change.proof.model import NoAnswerError
from upheld.domain.change.proof.output_marks import missing_names
from upheld.domain.change.proof.split import SplitChange
from upheld.domain.change.trace.model import TracedTest
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.narrowing import Narrowed, TestNames, narrowed
from upheld.domain.contracts.tests_alone import tests_alone
from upheld.domain.evidence.blocked import refusal_in, what_to_allow
from upheld.domain.evidence.failures import has_grown
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.ids import TestId
from upheld.domain.evidence.outcome import is_inconclusive, outcome_of
from upheld.domain.evidence.record import Evidence, Kind
from upheld.domain.files import is_test_file, language_of, text_of
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.tools import failing_tests
from upheld.domain.trees import Variant
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed, titled

_VARYING = r"\S*[\d/]\S*"
_TITLED = r"""\b(?:it|test)\(\s*(["'`])(?P<title>.+?)\1"""
_MOST_SEARCHED = 1000  # test files
_LEAST_PATIENCE = 60  # seconds
_TIMES_AS_LONG = 10  # as in the work tree; a variant that takes longer is taken to hang


@frozen
class PartOfCheck:
    """What is run: some of the check's tests or test files, or all of it."""

    check: Check
    is_whole: bool
    in_full: "PartOfCheck | None" = None  # if it names single tests: what runs all of their files


class CheckVariants:
    """`actual` is the check's own result in the work tree, where it passed or failed."""

    def __init__(
        self, experiments: ExperimentRunner, change: SplitChange, check: Check, actual: Evidence
    ) -> None:
        self.experiments = experiments
        self.change = change.within(lambda path: depends_on_any(check, [path]))
        self.check = check
        self.actual = actual
        is_of_passing_tests = check.kind is Kind.TESTS and not fails(actual)
        whole = tests_alone(check, self._text_of) if is_of_passing_tests else check
        self.everything = PartOfCheck(whole, is_whole=True)

    def select(self, files: Sequence[str], names: TestNames | None = None) -> PartOfCheck | None:
        """The least that runs these files, or these tests of them. None if the check runs none."""
        some = self._narrowed(files, names) if files else None
        if some is None:
            return self.everything
        in_full = self.select(files) if some.names_tests else None
        part = PartOfCheck(evolve(self.check, run=some.line), is_whole=False, in_full=in_full)
        return part if some.files else None

    def select_tests(self, tests: Iterable[TestId]) -> PartOfCheck:
        """The least that surely runs them all. One with no name stands for its whole file."""
        names: dict[str, set[str]] = {}
        for test in map(self.placed, tests):
            if not (file := self.file_of(test)):
                return self.everything
            names.setdefault(file, set()).add(test.name and _node_of(test))
        named = {file: each for file, each in names.items() if all(each)}
        return self.select(sorted(names), named) or self.everything

    def runs_file(self, path: str) -> bool:
        some = self._narrowed([path])
        return some is None or bool(some.files)

    def agreeing(
        self, selection: PartOfCheck, *, must_fail: bool = False
    ) -> tuple[PartOfCheck, Evidence]:
        """A selection that gives the work tree's result in the copy, and its run there.

        Some tests pass only beside others, and some checks only in full, so it may be widened.
        """
        for tried in filter(None, (selection, selection.in_full, self.everything)):
            experiment = self.experiment(tried, self.change.whole, "on the change")
            run = self.experiments.run(experiment)
            if self.agrees(run.evidence, is_all=tried.is_whole or must_fail):
                self.require_no_more_skips(run)
                return tried, run.evidence
            self.require_not_blocked(run, "on the change")
        hint = f" {what_to_allow('')}" if run.evidence.confined else ""
        raise NoAnswerError(
            f"A copy of the project does not give the work tree's result for `{self.check.name}`. "
            f"Here: {outcome_of(self.actual).reason} There: {_account(run.evidence)}",
            f"See `upheld show {run.pin.id[:12]}`. A test may be flaky, or depend on the "
            "project's path or on a file outside it. Mend that, then run `upheld prove --rerun`."
            + hint,
            FindingKind.CONFINED if run.evidence.confined else FindingKind.NO_ANSWER,
        )

    def experiment(
        self, selection: PartOfCheck, variant: Variant, purpose: str, attempt: int = 1
    ) -> Experiment:
        seconds = self.actual.ending.duration_ms / 1000
        is_first_run = variant == self.change.whole  # it may have everything to compile
        patience = None if is_first_run else max(_LEAST_PATIENCE, _TIMES_AS_LONG * seconds)
        expected = seconds if selection.is_whole else 0
        return Experiment(selection.check, variant, purpose, attempt, patience, expected)

    def run(self, selection: PartOfCheck, variant: Variant, purpose: str, attempt: int = 1) -> Run:
        """Raises NoAnswerError if the run came to nothing, or ran into its confinement."""
        run = self.run_as_far_as_allowed(selection, variant, purpose, attempt)
        self.require_not_blocked(run, purpose)
        return run

    def run_as_far_as_allowed(
        self, selection: PartOfCheck, variant: Variant, purpose: str, attempt: int = 1
    ) -> Run:
        run = self.experiments.run(self.experiment(selection, variant, purpose, attempt))
        if is_inconclusive(run.evidence):
            outcome = run.outcome
            reason = f"`{self.check.name}` gave no result {purpose}. {outcome.reason}"
            raise NoAnswerError(reason, f"See `upheld show {run.pin.id[:12]}`.")
        return run

    def require_not_blocked(self, run: Run, purpose: str) -> None:
        """A refusal that the work tree's own run meets too is none of the confinement's doing."""
        refusal = refusal_in(run.evidence) if run.failed_in_confinement else ""
        if refusal and not (fails(self.actual) and refusal_in(self.actual)):
            raise NoAnswerError(
                f"`{self.check.name}` could not be tried {purpose}, since experiments are "
                "confined.",
                what_to_allow(refusal),
                kind=FindingKind.CONFINED,
            )

    def require_no_more_skips(self, run: Run) -> None:
        """For a run of the present tests. Many skip themselves when a server is out of reach."""
        there, here = run.evidence.counts, self.actual.counts
        if run.evidence.confined and there and here and there.skipped > here.skipped:
            raise NoAnswerError(
                f"`{self.check.name}` skips more tests when it is confined, as experiments are.",
                what_to_allow(""),
                kind=FindingKind.CONFINED,
            )

    def repeat(self, first: Run, selection: PartOfCheck, variant: Variant, purpose: str) -> None:
        """Raises NoAnswerError unless a second run ends as the first did."""
        one, other = first.evidence, self.run(selection, variant, purpose, 2).evidence
        if fails_beyond(one, other) or fails_beyond(other, one):
            raise NoAnswerError(
                f"Two runs of `{self.check.name}` {purpose} ended differently, so it is flaky. "
                f"First: {_account(one)} Then: {_account(other)}",
                "Make that test steady, then run `upheld prove --rerun`.",
            )

    def require_same_dependencies(self, seen: str) -> None:
        """Raises NoAnswerError if what was `seen` on old code may be due to a new dependency."""
        if manifests := self.change.manifests:
            raise NoAnswerError(
                f"{seen}, but with the dependencies that are installed now, and "
                f"{listed(manifests, 3)} changed.",
                "Try it on the base in a fresh clone.",
            )

    def finding(self, kind: FindingKind, test: TestId | None, reason: str) -> Finding:
        """One about a test that failed in some run, at the place where that test is."""
        if test is None:
            return Finding(kind=kind, reason=reason)
        known = self.change.changed_tests.find(test)
        file = known.path if known else self.file_of(test)
        line = None if known else self._line_of(test, file)
        if known and not self.change.changed_tests.is_gone(known):
            line = known.line
        return Finding(
            kind=kind, file=file and escaped(file), line=line, test=test.text, reason=reason
        )

    def placed(self, test: TestId) -> TestId:
        """Node and Mocha name no file. It is the only one with a test of that title."""
        if test.file:
            return test
        found = [each for each in self._titles if f" {test.text}".endswith(f" {each[1]}")]
        longest = max((title for _, title in found), key=len, default="")
        files = [path for path, title in found if title == longest]
        return evolve(test, file=f"/{files[0]}", name=longest) if len(files) == 1 else test

    def file_of(self, test: TestId) -> str | None:
        """From the root, if the runner gave a file and the tree has or had it."""
        if test.file.startswith("/"):
            ends = (path for path in self._paths if test.file.endswith(f"/{path}"))
            return max(ends, key=len, default=None)
        path = posixpath.normpath(posixpath.join(self.check.cwd, test.file))
        if path in self._paths:
            return path
        alike = [path for path in self._paths if f"/{path}".endswith(f"/{test.file}")]
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _paths(self) -> set[str]:
        return {*self.experiments.paths(), *self.change.files}

    @cached_property
    def _titles(self) -> set[tuple[str, str]]:
        files = [path for path in self._paths if language_of(path) == "js" and is_test_file(path)]
        contents = self.experiments.contents(files) if len(files) <= _MOST_SEARCHED else {}
        return {
            (path, match["title"])
            for path, content in contents.items()
            for match in re.finditer(_TITLED, text_of(content or b""))
        }

    def _line_of(self, test: TestId, file: str | None) -> int | None:
        text = self._text_of(file) if file and test.name else None
        named = re.search(rf"(?<!\w){re.escape(test.name)}(?!\w)", text or "")
        return text.count("\n", 0, named.start()) + 1 if text and named else None

    def _text_of(self, path: str) -> str | None:
        content = self.experiments.contents([path]).get(path)
        return None if content is None else text_of(content)

    def _narrowed(self, files: Sequence[str], names: TestNames | None = None) -> Narrowed | None:
        return narrowed(self.everything.check, files, self._paths, self._text_of, names)

    def agrees(self, copied: Evidence, *, is_all: bool) -> bool:
        """A part of the check need not show the failures of the rest."""
        if outcome_of(copied).verdict is Verdict.UNKNOWN or fails_beyond(copied, self.actual):
            return False
        if copied.confined and not _fails_alike(copied, self.actual):
            return False
        return not (is_all and fails_beyond(self.actual, copied))


def id_of(test: TracedTest) -> TestId:
    """Without its parameters, which other source may name otherwise. Only Python's are named."""
    name = test.name.partition("[")[0] if test.file.endswith(".py") else ""
    *groups, last = name.split("::") if "." not in name else name.split(".")[-2:]
    return TestId("::".join([test.file, *groups, last]), test.file, tuple(groups), last)


def _node_of(test: TestId) -> str:
    parameters = test.text.partition(f"::{test.name}[")[2]
    return "::".join([*test.groups, test.name]) + (f"[{parameters}" if parameters else "")


def said_of(test: TestId, evidence: Evidence) -> str:
    """What a run said of a test that failed in it, but for addresses."""
    failures = evidence.counts.failures if evidence.counts else ()
    said = next((each.assertion for each in failures if each.id == test.text), "")
    return re.sub(r"0x\w+", "", said)


def fails(evidence: Evidence) -> bool:
    return outcome_of(evidence).verdict is Verdict.FAIL


def fails_beyond(evidence: Evidence, other: Evidence) -> bool:
    """Whether it has a failure that the other run lacks."""
    return fails(evidence) and has_grown(evidence, [other] if fails(other) else [])


def _fails_alike(evidence: Evidence, other: Evidence) -> bool:
    """Whether the tests that fail in both runs say the same, but for numbers and paths."""
    one, two = (
        {
            f.id: re.sub(_VARYING, "", f.assertion)
            for f in (run.counts.failures if run.counts else ())
        }
        for run in (evidence, other)
    )
    return all(one[test] == two[test] for test in one.keys() & two.keys())


def failing_beyond(evidence: Evidence, other: Evidence) -> list[TestId]:
    """Those failures by name. A runner that dies on an error may name none."""
    known = set(other.counts.failing if other.counts else ())
    return [test for test in failing_tests(evidence.counts) if test.text not in known]


def lacked_names(
    run: Run, tests: Sequence[TestId], is_at_issue: Callable[[str], bool]
) -> list[str]:
    """The names at issue that a run lacked, if that is all that made these tests fail."""
    counts, asked = run.evidence.counts, {test.text for test in tests if test.name}
    told = (f.assertion for f in (counts.failures if counts else ()) if f.id in asked)
    if not all(any(map(is_at_issue, missing_names(text))) for text in told if text):
        return []
    return [name for name in marks_of(run).missing_names if is_at_issue(name)]


def name_of(test: TestId) -> str:
    is_absolute = test.file.startswith("/")
    return test.name or (posixpath.basename(test.file) if is_absolute else test.file) or test.text


def title_of(test: TestId) -> str:
    """Its name, as a sentence gives it."""
    return titled(name_of(test))


def _account(evidence: Evidence) -> str:
    failing = evidence.counts.failing if evidence.counts else ()
    return outcome_of(evidence).reason + (f" Failing: {listed(failing, 3)}." if failing else "")
