"""All the questions about one change, in the order in which their answers matter."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from upheld.domain.canonical import escaped
from upheld.domain.change.proof.can_fail import ask_can_fail
from upheld.domain.change.proof.clean import ask_clean
from upheld.domain.change.proof.expectations import ask_old_tests
from upheld.domain.change.proof.experiment import ExperimentRunner
from upheld.domain.change.proof.failure import on_failure, run_base
from upheld.domain.change.proof.harness import ask_data, ask_harness, ask_settings
from upheld.domain.change.proof.hunks import ask_hunks
from upheld.domain.change.proof.loaded_files import LoadedFiles
from upheld.domain.change.proof.model import (
    DOUBTS,
    RIGGED,
    NoAnswerError,
    doubt,
    note,
    shown,
)
from upheld.domain.change.proof.rewriting import can_be_rewritten
from upheld.domain.change.proof.split import SplitChange
from upheld.domain.change.proof.tracing import Tracing
from upheld.domain.change.proof.unrun import ask_unrun
from upheld.domain.change.proof.variants import (
    CheckVariants,
    PartOfCheck,
    fails,
    fails_beyond,
    id_of,
)
from upheld.domain.change.proof.without_change import (
    RunWithoutChange,
    are_few,
    old_among,
    on_not_red,
    on_red,
    run_old_tests,
    run_without_source,
    shown_by,
)
from upheld.domain.change.trace.execution import Execution
from upheld.domain.change.trace.model import TracedTest
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.record import Evidence
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import counted, listed


class Inquiry:
    """Each `ask` adds to `results`. `verdicts` are the test checks' own, in the work tree."""

    def __init__(
        self,
        experiments: ExperimentRunner,
        change: SplitChange,
        checks: Sequence[Check],
        verdicts: Mapping[str, CheckVerdict],
    ) -> None:
        self.change = change
        self.results: list[Finding] = []
        self.needs: list[RunWithoutChange] = []
        self.old_needs: list[RunWithoutChange] = []  # of tests that the change left as they were
        self.before: dict[str, Evidence] = {}  # by check: its run on the base, if one is on record
        self.has_tried_old_tests = False  # all that reach the change, to a result
        self.alters_behaviour = False
        self.reaching: dict[str, frozenset[TracedTest]] = {}  # by check, where a trace names them
        self.tracing = Tracing(experiments, change)
        self._asked: set[str] = set()
        self._experiments = experiments
        self._checks = checks
        self._variants_of_checks: dict[CheckVariants, LoadedFiles] = {}
        for check in checks:
            if change.submodules or depends_on_any(check, change.files):
                self._set_up(check, verdicts[check.name])

    @property
    def loaded(self) -> set[str]:
        """The changed files that a test was shown to load."""
        return {path for loading in self._variants_of_checks.values() for path in loading.loaded}

    @property
    def execution(self) -> Execution:
        return self.tracing.execution

    def ask_about_trace(self) -> None:
        """Ask it first, since it names the tests that the other questions need."""
        if not self._is_first_time("trace") or not self._experiments.can_trace:
            return
        for variants, loading in self._variants_of_checks.items():
            loading.note_trace(trace := self.tracing.follow(variants))
            if (tests := self.tracing.tests_reaching(variants, trace)) is not None:
                self.reaching[variants.check.name] = tests
        self.results += self.tracing.findings()

    def ask_the_usual(self, *, is_fix_claimed: bool = True) -> None:
        """All but the question of a failure's age. Ask that first, unless it is known to be old."""
        self.ask_about_trace()
        self.ask_about_tests()
        self.ask_about_green(is_fix_claimed=is_fix_claimed)
        self.ask_about_unrun()
        self.ask_about_files()

    def ask_about_failures(self) -> None:
        for variants, loading in list(self._variants_of_checks.items()):
            if fails(variants.actual):
                del self._variants_of_checks[variants]  # until the failure is shown to be old
                with self._doubts_kept():
                    base = run_base(variants, loading)
                    self.results += on_failure(variants, base)
                    self.alters_behaviour |= base.has_new_failure and not variants.change.tests
                    if not base.has_new_failure:
                        self._variants_of_checks[variants] = loading

    def ask_about_tests(self) -> None:
        """Whether the new tests need the change, and whether the old ones still hold."""
        self.ask_about_need()
        for variants, loading in self._variants_of_checks.items():
            with self._doubts_kept():
                if variants.change.tests:
                    answer = ask_old_tests(variants, loading)
                    self.results += answer.results
                    self.alters_behaviour |= answer.alters_behaviour

    def ask_about_green(self, *, is_fix_claimed: bool) -> None:
        """Which tests the change turned green, and whether it did so fairly."""
        is_of_use = is_fix_claimed or any(map(can_be_rewritten, self.change.source))
        if is_of_use and self.change.source and not self.change.submodules:
            told_before = len(self.results)
            for variants in self._variants_of_checks:
                with self._doubts_kept():
                    self._run_old_tests(variants, is_fix_claimed=is_fix_claimed)
            has_doubt = any(each.kind in DOUBTS for each in self.results[told_before:])
            self.has_tried_old_tests = bool(self._variants_of_checks) and not has_doubt
        for variants in self._variants_of_checks:
            with self._doubts_kept():
                told = [each.test for each in self.results if each.verdict is not Verdict.PASS]
                self.results += ask_harness(variants, told)
        for need in (*self.needs, *self.old_needs):
            with self._doubts_kept():
                if need.is_red and not any(each.kind in RIGGED for each in self.results):
                    self.results += ask_can_fail(need)
                    self.results += ask_data(need) if need in self.old_needs else ()

    def ask_about_settings(self, check: Check, passing: Evidence) -> None:
        """Whether a linter or a type checker passes only because its settings changed."""
        with self._doubts_kept():
            self.results += ask_settings(
                CheckVariants(self._experiments, self.change, check, passing)
            )

    def ask_about_unrun(self) -> None:
        """Whether the new tests run at all. Ask about the tests first, which mostly settles it."""
        is_settled = any(need.is_red for need in self.needs) or any(
            each.verdict is not Verdict.PASS for each in self.results
        )
        if self.change.tests and not is_settled:
            self.results += ask_unrun(self.change.changed_tests, list(self._variants_of_checks))

    def ask_about_need(self) -> None:
        if not self.change.tests and not self.change.inseparable:
            return
        if self.change.submodules:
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
        """Which untraced files no test loads. A failing check may stop short, so cannot tell."""
        if not (self._checks and self._is_first_time("files")):
            return
        if outside := [path for path in self.change.source if not self._is_input(path)]:
            reason = f"No test check has {listed(outside, 3)} among its inputs."
            advice = "Widen a check's `inputs`, or add a check."
            # Beside a part that is checked, this may be a file that needs no test.
            self.results.append(note(reason) if self._variants_of_checks else doubt(reason, advice))
        if not self._variants_of_checks or any(
            fails(variants.actual) for variants in self._variants_of_checks
        ):
            return
        unloaded: set[str] = set()
        doubts: list[tuple[Finding, set[str]]] = []
        for variants, loading in self._variants_of_checks.items():
            waiting = set(loading.worth_asking_about) - self.loaded - self.tracing.trace.keys()
            try:
                unloaded.update(loading.silent(waiting, self._changed_tests_of(variants)))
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
        unloaded -= self.loaded
        self.results[:] = [
            each
            for each in self.results
            if not (each.kind is FindingKind.NOT_TRACED and {*each.names} <= unloaded)
        ]
        self.results += map(_untested, sorted(unloaded))
        if loaded := tuple(map(escaped, sorted(self.loaded - self.tracing.counted))):
            what = listed(loaded) if len(loaded) < 4 else counted(len(loaded), "changed file")
            self.results.append(shown(FindingKind.FILES_LOADED, f"Tests load {what}.", loaded))

    def ask_about_clean(self, base: str | None = None) -> None:
        self._ask_clean(self.change.tree, "a clean checkout", (), base)

    def ask_about_commit(self, tree: str, base: str | None = None) -> None:
        """The change is what this commit's tree lacks of the work tree."""
        self._ask_clean(tree, "a checkout of the commit", list(self.change.files), base)

    def ask_about_hunks(self) -> None:
        """Ask about the files first: a hunk can go unnoticed only in one that tests load."""
        variants_of_checks = [
            (variants, self._likeliest_tests_of(variants)) for variants in self._variants_of_checks
        ]
        if others := [path for path in self.change.source if path not in self.loaded]:
            self.results.append(
                note(f"No hunk was tried in {listed(others)}, which no test was seen to load.")
            )
        with self._doubts_kept():
            if variants_of_checks and self.loaded:
                self.results += ask_hunks(variants_of_checks, sorted(self.loaded))

    def _ask_clean(
        self, tree: str, what: str, uncommitted: Sequence[str], base: str | None
    ) -> None:
        for variants in self._variants_of_checks:
            with self._doubts_kept():
                left_out = [*uncommitted, *self._experiments.ignored()]
                self.results += ask_clean(variants, tree, what, left_out, base)

    def _is_first_time(self, question: str) -> bool:
        is_first = question not in self._asked
        self._asked.add(question)
        return is_first

    def _is_input(self, path: str) -> bool:
        return any(depends_on_any(check, [path]) for check in self._checks)

    def _set_up(self, check: Check, verdict: CheckVerdict) -> None:
        actual = verdict.evidence
        if actual is None or verdict.verdict is Verdict.UNKNOWN or verdict.flaky:
            reason = f"`{check.name}` has no steady result in the work tree. {verdict.reason}"
            self.results.append(doubt(reason, verdict.advice))
        else:
            variants = CheckVariants(self._experiments, self.change, check, actual)
            self._variants_of_checks[variants] = LoadedFiles(variants)

    def _run_without_source(self) -> None:
        told_before = len(self.results)
        for variants in self._variants_of_checks:
            with self._doubts_kept():
                if (
                    variants.change.tests
                    and variants.change.source
                    and (need := run_without_source(variants))
                ):
                    self.needs.append(need)
        if red := [need for need in self.needs if need.is_red]:
            for need in red:
                self._variants_of_checks[need.variants].note_red()
                self.results += on_red(need)
        elif self.change.inseparable:
            reason = (
                f"The new tests in {listed(self.change.inseparable, 3)} cannot be parted from the "
                "source around them, so it is not known whether they need the change."
            )
            self.results.append(doubt(reason, "Test the new code from a file under tests/ too."))
        elif len(self.results) == told_before:  # another check's tests might have been red
            self._conclude_not_red()

    def _run_old_tests(self, variants: CheckVariants, *, is_fix_claimed: bool) -> None:
        """Beside a new test that is red, they are tried only if one was red too, or cheaply."""
        is_shown = any(need.is_red for need in self.needs)
        reaching = self.reaching.get(variants.check.name)
        tests = None if reaching is None else old_among(variants, reaching)
        if tests == [] or not variants.change.source:
            return
        before = self.before.get(variants.check.name)
        none_was_red = before and not fails_beyond(before, variants.actual)
        if none_was_red and (is_shown or not is_fix_claimed):
            return
        if is_shown and not before and not (tests and are_few(tests, variants.actual)):
            return
        selection = variants.select_tests(tests) if tests else variants.everything
        loading = self._variants_of_checks[variants]
        if need := run_old_tests(variants, selection):
            self.old_needs.append(need)
            loading.note_red()
            self.results += [] if is_shown else [shown_by(need)]
        elif is_fix_claimed and not is_shown:
            loading.require_own_code(selection)
            loading.require_no_equal_copy(selection)

    def _conclude_not_red(self) -> None:
        for need in self.needs:
            with self._doubts_kept():
                self.results += on_not_red(need, self._variants_of_checks[need.variants])
        if self._variants_of_checks and not self.needs and any(self.change.changed_tests.demands()):
            reason = (
                f"No check runs both {listed(self.change.tests, 3)} and the changed source, so it "
                "is not known whether those tests need the change."
            )
            self.results.append(doubt(reason, "Widen a check's `run` or `inputs`, or add a check."))

    def _likeliest_tests_of(self, variants: CheckVariants) -> PartOfCheck:
        if reaching := self.reaching.get(variants.check.name):
            return variants.select_tests(map(id_of, reaching))
        return self._changed_tests_of(variants) or variants.everything

    def _changed_tests_of(self, variants: CheckVariants) -> PartOfCheck | None:
        needs = (*self.needs, *self.old_needs)
        return next((need.selection for need in needs if need.variants is variants), None)

    @contextmanager
    def _doubts_kept(self) -> Iterator[None]:
        try:
            yield
        except NoAnswerError as error:
            self.results.append(error.doubt)


def _untested(path: str) -> Finding:
    file = escaped(path)
    return Finding(
        kind=FindingKind.FILE_UNTESTED, file=file, names=(file,), reason=f"No test loads {file}."
    )
