"""Output that exits 0 and proves nothing, beside honest output that looks much like it."""

import pytest

from tests.domain.evidence.test_summaries import evidence
from tests.domain.tools.test_recorded_output import recorded
from upheld.domain.evidence.commands import Ending
from upheld.domain.evidence.outcome import outcome_of
from upheld.domain.tools import read_output
from upheld.domain.tools.runners import Runners


def outcome(text, command="./test", exit_code=0, kind="tests"):
    runners, ending = Runners(command, ".", {}.get), Ending(exit_code=exit_code, duration_ms=300)
    counts = runners.counted(kind, ending, runners.read([text.encode()])).counts
    return outcome_of(evidence(counts, exit_code, kind=kind))


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("1..2\nok 1\nok 2 - b\n", "PASS"),
        ("ok\n1..1\nok\n", "PASS"),
        ("ok 1\nnot ok 2 - later # TODO\n1..2\n", "PASS"),
        ("1..2\nok 1\nnot ok 2 - b\n", "FAIL"),
        ("ok 1\nnot ok 2\n", "FAIL"),
        ("1..1\nnot ok 1 - a \\# skip\n", "FAIL"),
        ("1..1\nok 1\nok 2\n", "FAIL"),
        ("1..2\nok 1\nBail out! No database.\n", "FAIL"),
        ("1..2\n1..1\nnot ok 1\n", "FAIL"),
        ("1..2\n# Subtest: a\n    not ok 1 - b\n    1..1\nok 1 - a\nok 2\n", "FAIL"),
        ("1..3\nok 1\nok 2\n", "UNKNOWN"),
        ("TAP version 14\nok 1\n", "UNKNOWN"),
        ("1..0 # SKIP no database\n", "UNKNOWN"),
        ("1..1\nok 1 - a # skip\n", "UNKNOWN"),
        ("TAP version 14\n# Subtest: a\n    ok 1 # SKIP\n    1..1\nok 1 - a\n1..1\n", "UNKNOWN"),
    ],
)
def test_tap_is_read_whatever_the_exit_code(text, verdict):
    assert outcome(text).verdict == verdict


def test_a_tap_subtest_is_named_in_place_of_its_parent():
    text = b"# Subtest: a\n    ok 1\n    not ok 2 - b\n    1..2\nnot ok 1 - a # time=2ms\n1..1\n"
    counts = read_output(text).counts
    assert (counts.passed, counts.failed, counts.failing) == (1, 1, ("b",))


@pytest.mark.parametrize(
    "text",
    [
        "bun test v1.5.0 (9749a871a)\n\ncart.test.mjs:\n(pass) adds [0.08ms]\n",
        '  ●  process.exit called with "0"\n',
        "\n RUN  v4.1.12 /project\n",
        "running 2 tests from ./cart.test.mjs\nadds ... ok (779µs)\n",
        "Running 2 tests using 1 worker\n\n  1 passed (1.0s)\n",
        "     Running unittests src/lib.rs (target/debug/deps/cart-cc34)\n\nrunning 2 tests\n",
        "TAP version 13\n# adds\nok 1 should be strictly equal\n",
    ],
)
def test_a_runner_that_began_must_finish(text):
    assert outcome(text).reason.startswith("The test runner ")
    assert (outcome(text).verdict, outcome(text, exit_code=1).verdict) == ("UNKNOWN", "FAIL")


@pytest.mark.parametrize(
    ("command", "text", "verdict"),
    [
        ("pytest -q", "", "UNKNOWN"),
        ("CI=1 uv run python -m pytest -qq", "A warning.\n..", "UNKNOWN"),
        ("pytest -qqs", "ss\n", "UNKNOWN"),
        ("pytest -qq", "..   [100%]\n", "PASS"),
        ("pytest -q > log.txt", "", "UNKNOWN"),
        ("python -m unittest", ".", "UNKNOWN"),
        ("npx mocha", "\n\n  ✔ adds\n", "UNKNOWN"),
        ("npx mocha", '{\n  "stats": {}\n}', "UNKNOWN"),
        ("jest", "", "UNKNOWN"),
        ("playwright test --pass-with-no-tests", "\n", "UNKNOWN"),
        ("cargo test -q", "\nrunning 2 tests\n.", "UNKNOWN"),
        ("./test 'unclosed", "", "PASS"),
        ("", "", "PASS"),
    ],
)
def test_a_runner_that_is_run_directly_must_report(command, text, verdict):
    assert outcome(text, command).verdict == verdict


@pytest.mark.parametrize("name", ["pytest-none", "jest-none", "vitest-none", "playwright-none"])
def test_finding_no_test_is_no_failure_and_hides_none(name):
    text = recorded(name).decode()
    assert outcome(text, exit_code=1).verdict == "UNKNOWN"
    assert outcome(text + recorded("jest-pass").decode(), exit_code=1).verdict == "FAIL"


def test_an_error_after_a_run_of_no_tests_is_a_failure():
    assert outcome(recorded("go-no-files").decode(), exit_code=2).verdict == "FAIL"


def test_a_pass_says_what_could_not_be_told():
    assert outcome("Done.").reason == "Exit 0. No tests were counted."
    assert outcome("Done.", kind="lint").reason == "Exit 0."
    assert "skipped tests do not show" in outcome(recorded("go-cached").decode()).reason


def test_playwright_tells_of_flaky_tests():
    assert "(1 flaky" in outcome(recorded("playwright-flaky").decode()).reason


def test_go_keeps_a_complaint_from_among_log_lines():
    logs = "    a_test.go:9: step\n" * 80
    complaint = "    a_test.go:5: totals differ (-want +got):\n        - 3\n        + 2\n"
    text = f"=== RUN   TestA\n{logs}{complaint}{logs}--- FAIL: TestA (0.00s)\nFAIL\tshop\t0.1s\n"
    [failure] = read_output(text.encode()).counts.failures
    assert (failure.place, failure.assertion) == (
        "a_test.go:5",
        "totals differ (-want +got): - 3 + 2",
    )


def test_vitest_tests_that_fail_alike_share_their_error():
    text = recorded("vitest-assertions").replace(b" FAIL ", b" FAIL  a.test.js > alike\n FAIL ", 1)
    alike, first, _ = read_output(text).counts.failures
    assert (alike.id, alike.assertion) == ("a.test.js > alike", first.assertion)


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("pytest --co -qq", "test_a.py: 1\n"),
        ("cargo test --no-run", "  Executable unittests src/lib.rs\n"),
        ("cargo test -- --list", "a: test\n"),
        ("npm run test --if-present", ""),
        ("make test", "make: 'test' is up to date.\n"),
        ("make test", "make: Nothing to be done for `test'.\n"),
    ],
)
def test_a_command_that_starts_no_test_passes_only_as_another_kind_of_check(command, text):
    assert outcome(text, command).reason.startswith("No test ran.")
    assert outcome(text, command, kind="build").verdict == "PASS"


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("npm run test --if-present", "> ./test\n"),
        ("make -s test", ""),
        ("make lib test", "make: 'lib' is up to date.\n./test\n"),
    ],
)
def test_a_task_that_ran_its_job_passes(command, text):
    assert outcome(text, command).verdict == "PASS"


def test_a_session_that_a_test_ends_is_unfinished():
    text = ".\n1 passed in 0.01s\n!!!!!! _pytest.outcomes.Exit: no database !!!!!!\n"
    assert (outcome(text).verdict, outcome(text, exit_code=2).verdict) == ("UNKNOWN", "FAIL")
