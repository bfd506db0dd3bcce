"""A run is what its own runner did."""

import json

import pytest

from tests.domain.evidence.test_summaries import evidence
from tests.domain.tools.test_recorded_output import recorded
from upheld.domain.evidence.commands import Ending
from upheld.domain.evidence.outcome import is_inconclusive, outcome_of
from upheld.domain.evidence.record import Counts
from upheld.domain.run_variables import values_for
from upheld.domain.tools import read_output
from upheld.domain.tools.runners import Runners

UNITTEST = "Ran 1 test in 0.001s\n\nOK\n"
PYTEST_FAILS, PYTEST_PASSES = "1 failed, 2 passed in 0.10s\n", "3 passed in 0.10s\n"


def runners(line, script="jest"):
    files = {
        "package.json": json.dumps({"scripts": {"test": script}}),
        "Makefile": f"test:\n\t{script}\n",
    }
    return Runners(line, ".", files.get)


def counts(line, text, script="jest", exit_code=0, reported=None):
    found, ending = runners(line, script), Ending(exit_code=exit_code, duration_ms=5)
    return found.counted("tests", ending, found.read([text.encode()]), reported).counts


def verdict(*arguments, **options):
    return outcome_of(evidence(counts(*arguments, **options), 0, kind="tests")).verdict


@pytest.mark.parametrize("line", ["python -m unittest", "make test", "ruff check && npm test"])
@pytest.mark.parametrize("logged", [PYTEST_FAILS, "not ok 1 - retry\n", "=== FAILURES ===\n"])
def test_what_a_test_prints_in_another_runners_words_is_not_counted(line, logged):
    found = counts(line, logged + UNITTEST, "python -m unittest")
    assert (found.runner, found.passed, found.failed) == ("unittest", 1, 0)


@pytest.mark.parametrize("line", ["python run.py", "python -m unittest && ./more", "tox"])
def test_every_summary_counts_where_some_command_is_unknown(line):
    assert verdict(line, PYTEST_FAILS + UNITTEST) == "FAIL"


def test_another_runners_summary_does_not_stand_in_but_tap_does():
    assert verdict("jest", PYTEST_PASSES) == "UNKNOWN"
    assert verdict("mocha -R tap", "1..1\nok 1 adds\n") == "PASS"


@pytest.mark.parametrize(
    ("line", "script", "expected"),
    [
        ("pytest -s", "", "PASS"),
        ("make test", "pytest -s", "PASS"),
        ("pytest a; pytest b", "", "FAIL"),
        ("for part in a b; do pytest $part; done", "", "FAIL"),
        ("make test", "-pytest", "FAIL"),
        ("npm test || true", "pytest", "FAIL"),
    ],
)
def test_a_second_summary_is_a_tests_own_only_where_the_runner_ran_once(line, script, expected):
    assert verdict(line, PYTEST_FAILS + PYTEST_PASSES, script) == expected


def test_a_sole_summary_with_a_failure_outweighs_exit_0():
    assert verdict("pytest", PYTEST_FAILS) == "FAIL"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("jest --collectTests", "UNKNOWN"),
        ("tsc && mocha -R json", "UNKNOWN"),
        ("node setup.js && vitest run", "UNKNOWN"),
        ("nx run-many -t test", "UNKNOWN"),
        ("node check.js", "PASS"),
        ("ava", "PASS"),
    ],
)
def test_a_runner_that_can_count_must_do_so_behind_a_script_too(script, expected):
    assert verdict("npm test", "Done.\n", script) == expected


@pytest.mark.parametrize(
    ("figures", "text", "expected"),
    [
        ({"passed": 1}, PYTEST_FAILS, "FAIL"),
        ({"failed": 1}, PYTEST_PASSES, "FAIL"),
        ({"passed": 3, "flaky": 1}, PYTEST_FAILS, "PASS"),
        ({"passed": 1}, "2 skipped in 0.10s\n", "UNKNOWN"),
        ({"skipped": 1}, PYTEST_PASSES, "UNKNOWN"),
        ({"passed": 1}, "=== test session starts ===\n", "UNKNOWN"),
        ({"passed": 1}, "", "PASS"),
        ({"unreadable": True}, PYTEST_PASSES, "UNKNOWN"),
        ({"unreadable": True}, PYTEST_FAILS, "FAIL"),
    ],
)
def test_of_a_report_and_the_output_the_worse_wins(figures, text, expected):
    assert verdict("./test", text, reported=Counts(runner="junit", **figures)) == expected


@pytest.mark.parametrize(
    "text",
    [
        *map(recorded, ("go-cached", "node-turbo-cached", "node-nx-cached")),
        b'{"Action":"output","Package":"x","Output":"ok  \\tx\\t(cached)\\n"}\n',
        b"Cached:    1 cached, 2 total\n",
        b"  Cache:             1/2 hit (50%)\n",
        b"> Task :app:test UP-TO-DATE\n",
        b"> Task :test FROM-CACHE\n",
    ],
    ids=range(8),
)
def test_a_replay_is_known(text):
    assert read_output(text).replayed


@pytest.mark.parametrize("name", ["go-v", "node-turbo", "node-nx", "gradle", "gradle-none"])
def test_a_run_is_no_replay(name):
    assert not read_output(recorded(name)).replayed


def test_a_replay_shows_no_pass_and_hides_no_failure():
    passing, failing = (
        evidence(Counts(runner="go", passed=1, failed=failed), failed, replayed=True)
        for failed in (0, 1)
    )
    assert "replayed" in outcome_of(passing).reason
    assert is_inconclusive(passing)
    assert outcome_of(failing).verdict == "FAIL"


def variables(line, script="jest", saved=None, **environment):
    return values_for(runners(line, script).variables, environment, (saved or {}).get)


def test_a_known_runner_gets_only_its_own_variables():
    assert variables("npm test") == variables("pytest -qq") == {}
    assert variables("pytest -qq -s") == {"PYTEST_ADDOPTS": "-v"}
    assert variables("vendor/bin/phpunit") == variables("vendor/bin/pest") == {"PAO_DISABLE": "1"}
    assert variables("nx run-many -t test")["NX_DEFAULT_OUTPUT_STYLE"] == "static"
    assert variables("make test", "go test ./...") == {"GOFLAGS": "-count=1 -test.v=true"}
    assert {"GOFLAGS", "TURBO_FORCE", "NX_SKIP_NX_CACHE"} <= variables("./unknown").keys()


def test_the_users_own_options_are_kept():
    saved = {"/home/dev/.config/go/env": "GOPROXY=off\nGOFLAGS=-tags=db\n"}
    assert variables("go test", GOFLAGS="-count=3")["GOFLAGS"] == "-count=3 -test.v=true"
    assert variables("go test", saved=saved, HOME="/home/dev")["GOFLAGS"].startswith("-tags=db ")


@pytest.mark.parametrize(
    ("options", "destinations"),
    [
        ("", 0),
        ("--test-reporter=tap", 0),
        ("--test-reporter dot", 2),
        ("--test-reporter=spec --test-reporter-destination=log", 1),
    ],
)
def test_node_gets_a_reporter_that_counts_only_if_it_has_none(options, destinations):
    added = variables("npm test", f"node --test {options}").get("NODE_OPTIONS", "")
    assert added.count("destination") == destinations


def test_node_counts_an_expected_failure_as_skipped_even_among_dots():
    figures = "ℹ tests 2\nℹ pass 2\nℹ fail 0\nℹ cancelled 0\nℹ skipped 0\nℹ todo 0\n"
    found = counts("node --test", f".✔ a (1.6ms) # EXPECTED FAILURE\n.✔ b (1ms)\n.{figures}")
    assert (found.passed, found.skipped) == (1, 1)


def test_a_hint_after_vitests_summary_changes_no_count():
    text, hint = recorded("vitest").decode(), "    Isolate  2 workers spawned\n"
    assert counts("vitest run", text + hint) == counts("vitest run", text)


def test_pytest_tells_of_a_pass_on_a_retry():
    assert counts("pytest", "2 passed, 1 rerun in 0.10s\n").flaky == 1


@pytest.mark.parametrize(("other", "expected"), [("SKIP", "UNKNOWN"), ("PASS", "PASS")])
def test_a_go_test_whose_subtests_all_skip_has_not_run(other, expected):
    subtests = f"    --- SKIP: TestA/a (0.00s)\n    --- {other}: TestA/b (0.00s)\n"
    text = f"=== RUN   TestA\n--- PASS: TestA (0.00s)\n{subtests}PASS\nok  \tx\t0.1s\n"
    assert verdict("go test -v", text) == expected


@pytest.mark.parametrize(("ending", "expected"), [("", "UNKNOWN"), (" 2 passed in 0.10s ", "PASS")])
@pytest.mark.parametrize("printed", ["===== 3 passed in 0.01s =====\n", PYTEST_PASSES])
def test_a_summary_that_a_test_prints_does_not_end_the_session(printed, ending, expected):
    text = f"{' test session starts ':=^80}\ncollected 3 items\n\n{printed}.\n"
    assert verdict("pytest -s", text + (ending and f"{ending:=^80}\n")) == expected
