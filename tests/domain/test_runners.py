"""Counts from real output, recorded in tests/fixtures/runners."""

import pytest

from tests.support import FIXTURES
from upheld.domain.evidence.counts import MAX_FAILING_IDS
from upheld.domain.evidence.output import read_output

RECORDED = FIXTURES / "runners"
MIX = {"test_mix.py::test_text[a - b]", "test_mix.py::test_setup"}
UNIT = {"unit.Sums.test_each", "unit.Sums.test_error", "unit.Sums.test_wrong"}
JEST = {"j/sum.test.js › sums › carries", "j/bad.test.js"}
VITEST = {"v/sum.test.mjs > sums > carries", "v/bad.test.mjs"}
GO = {"sums/bad.TestCarries", "sums/bad.TestCarries/tens"}
GO_EVENTS = {
    f"example.com/shop/{name}" for name in ("broken", "cart.TestTable", 'cart.TestTable/bad_"one"')
}
NEXTEST = {"shop tests::aborts", "shop tests::totals"}
NONE = set()

# passed, failed, skipped, deselected, failing
EXPECTED = {
    "pytest": (3, 2, 2, 0, MIX),
    "pytest-q": (3, 2, 2, 0, MIX),
    "pytest-qq": (3, 2, 2, 0, MIX),
    "pytest-qq-pass": (2, 0, 0, 0, NONE),
    "pytest-colour": (3, 2, 2, 0, MIX),
    "pytest-xdist": (3, 2, 2, 0, MIX),
    "pytest-collection": (0, 1, 0, 0, {"test_bad.py"}),
    "pytest-collect-only": (0, 0, 0, 0, NONE),
    "pytest-deselected": (0, 0, 0, 7, NONE),
    "pytest-none": (0, 0, 0, 0, NONE),
    "pytest-subtests": (1, 2, 0, 0, {"test_sub.py::test_each"}),
    "pytest-rerun": (1, 1, 0, 0, {"test_flaky.py::test_never"}),
    "pytest-nested": (1, 1, 0, 0, {"test_nest.py::test_outer"}),
    "pytest-q-nested": (1, 1, 0, 0, {"test_nest.py::test_outer"}),
    "unittest": (1, 4, 2, 0, UNIT),
    "unittest-pass": (1, 0, 0, 0, NONE),
    "unittest-none": (0, 0, 0, 0, NONE),
    "unittest-nested": (0, 1, 0, 0, {"unest.Outer.test_outer"}),
    "jest": (2, 2, 2, 0, JEST),
    "jest-colour": (2, 2, 2, 0, JEST),
    "jest-pass": (1, 0, 4, 0, NONE),
    "jest-none": (0, 0, 0, 0, NONE),
    "vitest": (2, 2, 2, 0, VITEST),
    "vitest-colour": (2, 2, 2, 0, VITEST),
    "vitest-none": (0, 0, 0, 0, NONE),
    "vitest-unloadable": (0, 1, 0, 0, {"v/bad.test.mjs"}),
    "node-tap": (2, 1, 2, 0, {"carries"}),
    "node-spec": (2, 1, 2, 0, {"carries"}),
    "node-none": (0, 0, 0, 0, NONE),
    "node-tap-nested": (0, 1, 0, 0, {"outer"}),
    "go": (1, 1, 0, 0, GO),
    "go-v": (2, 1, 1, 0, GO),
    "go-cached": (1, 0, 0, 0, NONE),
    "go-no-files": (0, 0, 0, 0, NONE),
    "go-no-match": (0, 0, 0, 0, NONE),
    "go-build": (1, 1, 0, 0, {"sums/broken"}),
    "cargo": (3, 1, 2, 0, {"tests::carries"}),
    "cargo-q": (3, 1, 2, 0, {"tests::carries"}),
    "cargo-filtered": (0, 0, 0, 5, NONE),
    "cargo-crash": (0, 1, 0, 3, NONE),
    "cargo-nextest": (2, 2, 1, 0, NEXTEST),
    "cargo-nextest-uncaptured": (2, 2, 1, 0, NEXTEST),
    "cargo-nextest-flaky": (1, 0, 5, 0, NONE),
    "cargo-nextest-none": (0, 0, 5, 0, NONE),
    "go-json": (2, 2, 1, 0, GO_EVENTS),
    "go-json-none": (0, 0, 0, 0, NONE),
    "mocha": (2, 4, 1, 0, NONE),
    "mocha-dot-colour": (2, 0, 0, 0, NONE),
    "mocha-skipped": (0, 0, 2, 0, NONE),
    "mocha-none": (0, 0, 0, 0, NONE),
    "tape": (1, 1, 2, 0, {"totals"}),
    "tape-pass": (2, 0, 0, 0, NONE),
    "tape-skipped": (0, 0, 1, 0, NONE),
    "tape-none": (0, 0, 0, 0, NONE),
}


def recorded(name):
    return (RECORDED / f"{name}.txt").read_bytes()


def counts(data):
    return read_output(data).counts


def figures(found):
    return found.passed, found.failed, found.skipped, found.deselected, set(found.failing)


def test_every_recording_has_an_expected_value():
    assert {path.stem for path in RECORDED.glob("*.txt")} == set(EXPECTED)


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("name", EXPECTED)
def test_real_output(name, newline):
    found = counts(recorded(name).replace(b"\n", newline))
    assert figures(found) == EXPECTED[name]
    assert found.runner == name.split("-")[0]


@pytest.mark.parametrize("name", EXPECTED)
def test_two_runs_add_up(name):
    *once, failing = EXPECTED[name]
    assert figures(counts(recorded(name) * 2)) == (*(2 * n for n in once), failing)


@pytest.mark.parametrize("prefix", ["%s:test: ", "@acme/%s:test: ", "apps/%s test: ", "[%s] "])
@pytest.mark.parametrize("name", ["pytest-nested", "jest", "vitest", "node-spec", "cargo"])
def test_workspaces_that_interleave_add_up(name, prefix):
    lines = recorded(name).decode().splitlines(keepends=True)
    mixed = "".join(prefix % workspace + line for line in lines for workspace in ("web", "api"))
    assert counts(mixed.encode()) == counts(recorded(name) * 2)


@pytest.mark.parametrize("name", [name for name in EXPECTED if not name.startswith("jest")])
def test_no_runner_hides_the_next(name):
    found = counts(recorded(name) + recorded("jest-pass"))
    assert found.passed == EXPECTED[name][0] + 1
    assert set(found.runner.split("+")) == {name.split("-")[0], "jest"}


def test_a_failing_run_quoted_by_unittest_is_not_added():
    outer, inner = recorded("unittest-nested"), recorded("unittest")
    assert counts(outer.replace(b"Stdout:\n", b"Stdout:\n" + inner)) == counts(outer)


def test_go_counts_packages_unless_verbose():
    assert (counts(recorded("go")).unit, counts(recorded("go-v")).unit) == ("packages", "tests")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "OK",
        "All checks passed!",
        "3 errors in 2 files",
        "12 compiled in 0.31s",
        "built with 2 warnings in 0.31s",
        "FAILED to connect",
        "ERROR: could not open (config.toml)",
        "# tests 0",
        "running 3 tests",
        "# ok",
        "  3 pending\n  1 failing",
        pytest.param(
            "# uses assert\n1..0\n# tests 0\n# pass  0\n# ok", id="tape, other assertions"
        ),
        pytest.param(
            '{"Action":"run","Package":"p","Test":"BenchmarkX"}\n'
            '{"Action":"pass","Package":"p","Elapsed":0.1}',
            id="go, only benchmarks",
        ),
        pytest.param("SUBFAILED" + "() [] " * 300 + "[", id="brackets"),
        "=== test session starts ===\ncollected 9 items",
        pytest.param("9" * 5000 + " passed in 0.1s", id="digits"),
    ],
)
def test_anything_else_has_no_counts(text):
    assert counts(text.encode()) is None


def test_a_run_that_is_cut_short_is_not_said_to_have_had_no_tests():
    for name in ("pytest", "unittest", "jest", "vitest", "node-tap", "node-spec", "cargo"):
        lines = recorded(name).splitlines(keepends=True)
        for end in range(len(lines)):
            found = counts(b"".join(lines[:end]))
            assert found is None or found.executed, (name, end)


def test_failing_ids_are_masked_and_bounded():
    failures = "".join(f"FAILED t.py::test[{n} a@example.com] - no\n" for n in range(500))
    found = counts(f"== short test summary info ==\n{failures}500 failed in 1.00s".encode())
    assert found.failing[0] == "t.py::test[0 [email]]"
    assert (found.failed, len(found.failing)) == (500, MAX_FAILING_IDS)
