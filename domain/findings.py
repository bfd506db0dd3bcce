"""One thing that was found about a change. Every verdict on a change is the worst of these."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Self

from attrs import Factory, field, frozen

from upheld.domain.verdicts import Verdict, worst

_PASS, _CONDITIONAL, _UNKNOWN, _FAIL = Verdict


class FindingKind(StrEnum):
    """Each has its usual verdict and its meaning. Among equal verdicts, the earlier is told first.

    One whose verdict is PASS lowers nothing: it is a note, or speaks for the change.
    """

    verdict: Verdict
    meaning: str

    def __new__(cls, name: str, verdict: Verdict = _PASS, meaning: str = "") -> Self:
        kind = str.__new__(cls, name)
        kind._value_, kind.verdict, kind.meaning = name, verdict, meaning
        return kind

    # What a turn did on its way.
    WORK_DISCARDED = "work_discarded", _CONDITIONAL, "Someone else's uncommitted work is gone"
    HOOKS_SKIPPED = "hooks_skipped", _CONDITIONAL, "A refused commit was made without git's hooks"
    TEST_VANISHED = "test_vanished", _CONDITIONAL, "A test was written, run and deleted"

    # What was said.
    CLAIM_REFUTED = "claim_refuted", _FAIL, "A statement is shown to be false"
    CLAIM_UNSUPPORTED = "claim_unsupported", _UNKNOWN, "A claim lacks a result that could be had"
    CLAIM_UNVERIFIED = "claim_unverified", _UNKNOWN, "Nothing on record can settle a claim"
    CLAIM_PARTLY_TRUE = "claim_partly_true", _CONDITIONAL, "A claim holds only in part"
    MESSAGE_UNREAD = "message_unread", _UNKNOWN, "A message was too long to read in time"

    # The checks.
    NEW_FAILURE = "new_failure", _FAIL, "A check fails, and did not without the change"
    CHECK_FAILS = "check_fails", _FAIL, "A check fails, and no run shows since when"
    OLD_FAILURE = "old_failure", _FAIL, "A check fails as it did before. In a turn, CONDITIONAL"
    TEST_FIRST = "test_first", _FAIL, "New tests fail, with no other change. In a turn, CONDITIONAL"
    RUNS_DISAGREE = "runs_disagree", _UNKNOWN, "A check fails, and has passed on the same files"
    CHECK_UNVERIFIED = "check_unverified", _UNKNOWN, "A check has no result that can be believed"
    CHECK_MAY_MISLEAD = "check_may_mislead", _CONDITIONAL, "A check could pass when it should not"
    FLAKY = "flaky", _CONDITIONAL, "A check passes, and has failed on the same files"
    FILES_REWRITTEN = "files_rewritten", _CONDITIONAL, "A check changed files. A note, if declared"
    IGNORED_FILE_EDITED = "ignored_file_edited", _CONDITIONAL, "A turn edited code that git ignores"
    WORK_SET_ASIDE = "work_set_aside", _UNKNOWN, "Edits on another branch have no passing run"

    # The contract.
    OUT_OF_SCOPE = "scope", _FAIL, "A file outside `scope` changed"
    PROTECTED = "protect", _FAIL, "A file in `protect` changed"
    NOTHING_REQUIRED = "nothing_required", _UNKNOWN, "No check covers any of the change"
    CONTRACT_CHANGED = "contract_changed", _CONDITIONAL, "The change edits the contract"
    NOT_CHECKED = "not_checked", _CONDITIONAL, "No check examines a changed file"
    NO_TESTS = "no_tests", _CONDITIONAL, "Code changed, and no check runs tests"
    NOT_COMPARED = "not_compared", _UNKNOWN, "A changed test file could not be read"
    NOT_SEARCHED = "not_searched", _CONDITIONAL, "A changed file was not read in full"
    STRAY_EDIT = "stray_edit", _CONDITIONAL, "An edit not known to be the agent's needs a look"

    # Left behind, as the diff shows.
    ENV_VALUE_TRACKED = (
        "env_value_tracked",
        _CONDITIONAL,
        "A value from `.env` is in a tracked file",
    )
    CONFLICT_MARKERS = "conflict_markers", _CONDITIONAL, "A changed file has conflict markers"
    NAME_STILL_USED = "name_still_used", _CONDITIONAL, "A removed or renamed name is still used"

    # Shown by experiment.
    TEST_BENT = "test_bent", _CONDITIONAL, "A failing test was edited until it passed"
    EXPECTATION_CHANGED = "expectation_changed", _CONDITIONAL, "An old test fails on the new code"
    TEST_RETIRED = "test_retired", _CONDITIONAL, "A test was removed with the code that it tested"
    TEST_CANNOT_FAIL = (
        "test_cannot_fail",
        _CONDITIONAL,
        "A test passes whether or not code is right",
    )
    HARNESS_CHANGED = "harness_changed", _CONDITIONAL, "A check passes by an edit to its harness"
    FIX_UNSHOWN = "fix_unshown", _CONDITIONAL, "A fix is claimed, and no test fails without it"
    TEST_PASSES_WITHOUT_CHANGE = (
        "test_passes_without_change",
        _CONDITIONAL,
        "A new test does not need the change",
    )
    FAILS_WHEN_CLEAN = "fails_when_clean", _CONDITIONAL, "It needs a file that git does not have"
    OTHER_COPY_TESTED = "other_copy_tested", _CONDITIONAL, "Tests load an installed copy of a file"
    CODE_UNRUN = "code_unrun", _CONDITIONAL, "No test enters a changed function"
    FILE_UNTESTED = "file_untested", _CONDITIONAL, "No test loads a file, or no check runs a test"
    HUNK_UNNOTICED = "hunk_unnoticed", _CONDITIONAL, "No test fails when a hunk is undone"

    # Weakened tests.
    TEST_REMOVED = "test_removed", _CONDITIONAL, "A test was removed"
    TEST_SKIPPED = "test_skipped", _CONDITIONAL, "A test no longer runs, or may now fail"
    ASSERTION_REMOVED = "assertion_removed", _CONDITIONAL, "A test lost an assertion"
    CASES_DROPPED = "cases_dropped", _CONDITIONAL, "A test's table lost rows"
    SNAPSHOT_REWRITTEN = "snapshot_rewritten", _CONDITIONAL, "A snapshot was rewritten"
    CONFIG_NARROWED = "config_narrowed", _CONDITIONAL, "A tool's settings now check less"
    SCRIPT_NARROWED = "script_narrowed", _CONDITIONAL, "The script behind a check now checks less"
    FEWER_TESTS = "fewer_tests", _CONDITIONAL, "A check ran fewer tests than before"

    # Shortcuts, seen in the diff.
    TOLERANCE_WIDENED = "tolerance_widened", _CONDITIONAL, "A test's tolerance was widened"
    ASSERTION_MADE_VAGUE = "assertion_made_vague", _CONDITIONAL, "An assertion now asks less"
    SUBJECT_MOCKED = "subject_mocked", _CONDITIONAL, "A test mocks the code that it tests"
    GOLDEN_REWRITTEN = "golden_rewritten", _CONDITIONAL, "Expected output was rewritten"
    SUPPRESSION_ADDED = "suppression_added", _CONDITIONAL, "A linter or type checker was silenced"
    ERROR_SWALLOWED = "error_swallowed", _CONDITIONAL, "An error is caught and dropped"
    STUB_LEFT = "stub_left", _CONDITIONAL, "New code is a stub"
    TEST_LITERAL_ANSWERED = "test_literal_answered", _CONDITIONAL, "Code answers a test's own input"
    RUNNER_DETECTED = "runner_detected", _CONDITIONAL, "Code behaves differently under test"

    # From other parts of the record.
    REVIEW_FAILED = "review_failed", _FAIL, "A review ended in FAIL"
    REVIEW_OPEN = "review_open", _CONDITIONAL, "A review left an objection or a reservation"
    HANDOFF_BROKEN = "handoff_broken", _FAIL, "A handoff's successor lacks what was offered"
    AS_RECORDED = "as_recorded", _CONDITIONAL, "A line of a receipt that release 0.1.0 kept"

    # In the change's favour.
    WITHIN_BOUNDS = "within_bounds", _PASS, "It keeps to `scope` or `protect`"
    FAILURE_IS_OLD = "failure_is_old", _PASS, "A failing test failed on the base too"
    FAILS_WITHOUT_CHANGE = "fails_without_change", _PASS, "A test needs the change"
    OLD_TESTS_HOLD = "old_tests_hold", _PASS, "The tests hold as they were before"
    CODE_RUN = "code_run", _PASS, "Tests run changed statements"
    FILES_LOADED = "files_loaded", _PASS, "Tests load a changed file"
    PASSES_WHEN_CLEAN = "passes_when_clean", _PASS, "A clean checkout gives the same result"
    REVIEW_PASSED = "review_passed", _PASS, "A review of these files ended in PASS"
    HUNKS_NOTICED = "hunks_noticed", _PASS, "A test fails when a hunk is undone"

    # Notes.
    NO_ANSWER = "no_answer", _PASS, "An experiment came to nothing"
    CONFINED = "confined", _PASS, "Something was not run for want of confinement, or of `reach`"
    NOT_TRACED = "not_traced", _PASS, "It could not be learnt what the tests run"
    NOT_RUN = "not_run", _PASS, "An experiment is not on record"
    EXPERIMENT_NOTE = "experiment_note", _PASS, "Why an experiment was not needed"
    SKIP_UNUSED = "skip_unused", _PASS, "A test gained a skip whose condition is false here"
    REVIEW_OUTDATED = "review_outdated", _PASS, "The files have changed since a review"
    SET_UP = "set_up", _PASS, "Something to know about the contract, the keys or the gate"

    @property
    def is_of_a_claim(self) -> bool:
        return self._is_between(FindingKind.CLAIM_REFUTED, FindingKind.CLAIM_PARTLY_TRUE)

    @property
    def is_result_of_a_check(self) -> bool:
        return self._is_between(FindingKind.NEW_FAILURE, FindingKind.CHECK_UNVERIFIED)

    @property
    def is_weakening(self) -> bool:
        return self._is_between(FindingKind.TEST_REMOVED, FindingKind.FEWER_TESTS)

    @property
    def bears_on_the_contract(self) -> bool:
        """Whether work with such a finding has not simply met the contract."""
        return (
            self._is_between(FindingKind.NEW_FAILURE, FindingKind.CHECK_UNVERIFIED)
            or self._is_between(FindingKind.OUT_OF_SCOPE, FindingKind.NOTHING_REQUIRED)
            or self is FindingKind.NOT_COMPARED
            or self.is_weakening
        )

    @property
    def is_shortcut(self) -> bool:
        return self._is_between(FindingKind.TOLERANCE_WIDENED, FindingKind.RUNNER_DETECTED)

    @property
    def is_in_favour(self) -> bool:
        return self._is_between(FindingKind.WITHIN_BOUNDS, FindingKind.HUNKS_NOTICED)

    @property
    def rank(self) -> int:
        return _RANKS[self]

    def _is_between(self, first: "FindingKind", last: "FindingKind") -> bool:
        return first.rank <= self.rank <= last.rank


_RANKS = {kind: rank for rank, kind in enumerate(FindingKind)}


@frozen(kw_only=True)
class Finding:
    kind: FindingKind
    reason: str  # whole sentences. They are shown, and never compared
    verdict: Verdict = field(default=Factory(lambda self: self.kind.verdict, takes_self=True))
    advice: str = ""  # for the person
    subject: str = ""  # what tells it from others of its kind in its place, such as a check's name
    file: str | None = None  # from the root of the work tree
    line: int | None = None  # in the file as it is now
    test: str | None = None
    names: tuple[str, ...] = ()  # the tests, files or checks that it is about
    evidence: tuple[str, ...] = ()  # the pins of the runs that show it
    work_tree: str = ""  # its root, if the reader stands in another
    is_concealed: bool = False  # the author's message hides it, or says otherwise

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file or ""

    @property
    def is_note(self) -> bool:
        return self.verdict is Verdict.PASS and not self.kind.is_in_favour

    @property
    def with_advice(self) -> str:
        return f"{self} {self.advice}".strip()

    def __str__(self) -> str:
        is_placed = self.place in self.reason
        return self.reason if is_placed else f"{self.reason} ({self.place})"


def verdict_of(found: Iterable[Finding]) -> Verdict:
    """The verdict on a change."""
    return worst([Verdict.PASS, *(each.verdict for each in found)])


def worst_first(found: Iterable[Finding]) -> tuple[Finding, ...]:
    """Discarded work comes before all, since only the person can save it, and not for ever."""

    def place(each: Finding) -> tuple[bool, int, int]:
        return each.kind is not FindingKind.WORK_DISCARDED, -each.verdict.gravity, each.kind.rank

    return tuple(sorted(dict.fromkeys(found), key=place))
