"""All the questions about one change, in the order in which their answers matter."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from upheld.domain.canonical import escaped
from upheld.domain.change.proof.bench import Bench, Selection, fails
from upheld.domain.change.proof.clean import ask_clean
from upheld.domain.change.proof.expectations import ask_old_tests
from upheld.domain.change.proof.experiment import Laboratory
from upheld.domain.change.proof.failure import on_failure, run_base
from upheld.domain.change.proof.hunks import ask_hunks
from upheld.domain.change.proof.loading import Loading
from upheld.domain.change.proof.model import (
    NoAnswerError,
    doubt,
    note,
    shown,
)
from upheld.domain.change.proof.need import Need, on_not_red, on_red, run_without_source
from upheld.domain.change.proof.split import SplitChange
from upheld.domain.change.proof.unrun import ask_unrun
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import counted, listed


class Inquiry:
    """Each `ask` adds to `results`. `verdicts` are the test checks' own, in the work tree."""

    def __init__(
        self,
        laboratory: Laboratory,
        change: SplitChange,
        checks: Sequence[Check],
        verdicts: Mapping[str, CheckVerdict],
    ) -> None:
        self.change = change
        self.results: list[Finding] = []
        self.needs: list[Need] = []
        self.alters_behaviour = False
        self._laboratory = laboratory
        self._checks = checks
        self._benches: dict[Bench, Loading] = {}
        for check in checks:
            if change.submodules or depends_on_any(check, change.files):
                self._set_up(check, verdicts[check.name])

    @property
    def loaded(self) -> set[str]:
        """The changed files that a test was shown to load."""
        return {path for loading in self._benches.values() for path in loading.loaded}

    def ask_the_usual(self) -> None:
        """All but the question of a failure's age. Ask that first, unless it is known to be old."""
        self.ask_about_tests()
        self.ask_about_unrun()
        self.ask_about_files()

    def ask_about_failures(self) -> None:
        for bench, loading in list(self._benches.items()):
            if fails(bench.actual):
                del self._benches[bench]  # until the failure is shown to be old
                with self._doubts_kept():
                    base = run_base(bench, loading)
                    self.results += on_failure(bench, base)
                    self.alters_behaviour |= base.has_new_failure and not bench.change.tests
                    if not base.has_new_failure:
                        self._benches[bench] = loading

    def ask_about_tests(self) -> None:
        """Whether the new tests need the change, and whether the old ones still hold."""
        self.ask_about_need()
        for bench, loading in self._benches.items():
            with self._doubts_kept():
                if bench.change.tests:
                    answer = ask_old_tests(bench, loading)
                    self.results += answer.results
                    self.alters_behaviour |= answer.alters_behaviour

    def ask_about_unrun(self) -> None:
        """Whether the new tests run at all. Ask about the tests first, which mostly settles it."""
        is_settled = any(need.is_red for need in self.needs) or any(
            each.verdict is not Verdict.PASS for each in self.results
        )
        if self.change.tests and not is_settled:
            self.results += ask_unrun(self.change.changed_tests, list(self._benches))

    def ask_about_need(self) -> None:
        if not self.change.tests and not self.change.inseparable:
            self.results.append(note("No test changed, so none has to fail without the change."))
        elif self.change.submodules:
            reason = (
                f"The change to the submodule {listed(self.change.submodules)} cannot be undone."
            )
            self.results.append(doubt(reason, "Run `upheld prove` inside it."))
        elif not self.change.source:
            self.results.append(
                note("No source changed, so no test has to fail without the change.")
            )
        else:
            self._run_without_source()

    def ask_about_files(self) -> None:
        """Which changed files no test loads. A check that fails may stop short, and cannot tell."""
        if outside := [path for path in self.change.source if not self._is_input(path)]:
            reason = f"No test check has {listed(outside, 3)} among its inputs."
            advice = "Widen a check's `inputs`, or add a check."
            # Beside a part that is checked, this may be a file that needs no test.
            self.results.append(note(reason) if self._benches else doubt(reason, advice))
        if not self._benches or any(fails(bench.actual) for bench in self._benches):
            return
        unloaded: set[str] = set()
        doubts: list[tuple[Finding, set[str]]] = []
        for bench, loading in self._benches.items():
            waiting = set(loading.worth_asking_about) - self.loaded
            try:
                unloaded.update(loading.unloaded(waiting, self._changed_tests_of(bench)))
            except NoAnswerError as error:
                doubts.append((error.doubt, waiting))
        for why, paths in doubts:
            unloaded -= paths
            if paths - self.loaded:
                is_right_code = self.loaded or any(need.is_red for need in self.needs)
                self.results.append(
                    note(why.reason)
                    if is_right_code and why.kind is not FindingKind.NOT_RUN
                    else why
                )
        self.results += map(_untested, sorted(unloaded - self.loaded))
        if loaded := tuple(map(escaped, sorted(self.loaded))):
            what = listed(loaded) if len(loaded) < 4 else counted(len(loaded), "changed file")
            self.results.append(shown(FindingKind.FILES_LOADED, f"Tests load {what}.", loaded))

    def ask_about_clean(self) -> None:
        self._ask_clean(self.change.tree, "a clean checkout", ())

    def ask_about_commit(self, tree: str) -> None:
        """The change is what this commit's tree lacks of the work tree."""
        self._ask_clean(tree, "a checkout of the commit", list(self.change.files))

    def ask_about_hunks(self) -> None:
        """Ask about the files first: a hunk can go unnoticed only in one that tests load."""
        benches = [
            (bench, self._changed_tests_of(bench) or bench.everything) for bench in self._benches
        ]
        if others := [path for path in self.change.source if path not in self.loaded]:
            self.results.append(
                note(f"No hunk was tried in {listed(others)}, which no test was seen to load.")
            )
        with self._doubts_kept():
            if benches and self.loaded:
                self.results += ask_hunks(benches, sorted(self.loaded))

    def _ask_clean(self, tree: str, what: str, uncommitted: Sequence[str]) -> None:
        for bench in self._benches:
            with self._doubts_kept():
                left_out = [*uncommitted, *self._laboratory.ignored()]
                self.results += ask_clean(bench, tree, what, left_out)

    def _is_input(self, path: str) -> bool:
        return any(depends_on_any(check, [path]) for check in self._checks)

    def _set_up(self, check: Check, verdict: CheckVerdict) -> None:
        actual = verdict.evidence
        if actual is None or verdict.verdict is Verdict.UNKNOWN or verdict.flaky:
            reason = f"`{check.name}` has no steady result in the work tree. {verdict.reason}"
            self.results.append(doubt(reason, verdict.advice))
        else:
            bench = Bench(self._laboratory, self.change, check, actual)
            self._benches[bench] = Loading(bench)

    def _run_without_source(self) -> None:
        told_before = len(self.results)
        for bench in self._benches:
            with self._doubts_kept():
                if (
                    bench.change.tests
                    and bench.change.source
                    and (need := run_without_source(bench))
                ):
                    self.needs.append(need)
        if red := [need for need in self.needs if need.is_red]:
            for need in red:
                self._benches[need.bench].note_red()
                self.results += on_red(need)
        elif self.change.inseparable:
            reason = (
                f"The new tests in {listed(self.change.inseparable, 3)} cannot be parted from the "
                "source around them, so it is not known whether they need the change."
            )
            self.results.append(doubt(reason, "Test the new code from a file under tests/ too."))
        elif len(self.results) == told_before:  # another check's tests might have been red
            self._conclude_not_red()

    def _conclude_not_red(self) -> None:
        for need in self.needs:
            with self._doubts_kept():
                self.results += on_not_red(need, self._benches[need.bench])
        if self._benches and not self.needs and any(self.change.changed_tests.demands()):
            reason = (
                f"No check runs both {listed(self.change.tests, 3)} and the changed source, so it "
                "is not known whether those tests need the change."
            )
            self.results.append(doubt(reason, "Widen a check's `run` or `inputs`, or add a check."))

    def _changed_tests_of(self, bench: Bench) -> Selection | None:
        return next((need.selection for need in self.needs if need.bench is bench), None)

    @contextmanager
    def _doubts_kept(self) -> Iterator[None]:
        try:
            yield
        except NoAnswerError as error:
            self.results.append(error.doubt)


def _untested(path: str) -> Finding:
    file = escaped(path)
    return Finding(kind=FindingKind.FILE_UNTESTED, file=file, reason=f"No test loads {file}.")
