"""Counts from real output, recorded in tests/fixtures/runners.

Beside a runner's recordings, its TOML file says what each must count and what each id means.
"""

import tomllib

import pytest
from attrs import asdict, evolve

from tests.support import FIXTURES
from upheld.domain.evidence.record import MAX_FAILING_IDS
from upheld.domain.masking.shapes import redact
from upheld.domain.tools import failing_tests, read_output
from upheld.domain.tools.registry import TOOLS

RECORDED = FIXTURES / "runners"
NOTES = [tomllib.loads(path.read_text()) for path in sorted(RECORDED.glob("*.toml"))]
EXPECTED = {
    name: (
        *(noted.get(figure, 0) for figure in ("passed", "failed", "skipped", "deselected")),
        set(noted.get("failing", ())),
    )
    for notes in NOTES
    for name, noted in notes["counts"].items()
}
IDS = {text: parts for notes in NOTES for text, parts in notes.get("ids", {}).items()}

FAILURES = {name: told for notes in NOTES for name, told in notes.get("failures", {}).items()}


def recorded(name):
    return (RECORDED / f"{name}.txt").read_bytes()


def counts(data):
    return read_output(data).counts


def figures(found):
    return found.passed, found.failed, found.skipped, found.deselected, set(found.failing)


def test_every_recording_has_an_expected_value():
    assert {path.stem for path in RECORDED.glob("*.txt")} == set(EXPECTED)


def test_every_runner_has_a_recording():
    runners = {tool.results.runner for tool in TOOLS if tool.results}
    assert runners == {name.split("-")[0] for name in EXPECTED}


@pytest.mark.parametrize("name", [name for name in EXPECTED if EXPECTED[name][-1]])
def test_failing_ids_are_read(name):
    for test in failing_tests(counts(recorded(name))):
        parts = asdict(test) | {"text": "", "groups": list(test.groups)}
        assert {key: value for key, value in parts.items() if value} == IDS[test.text]


@pytest.mark.parametrize("name", FAILURES)
def test_each_failure_keeps_its_assertion_and_place(name):
    found = {each.id: [each.place, each.assertion] for each in counts(recorded(name)).failures}
    assert found == FAILURES[name]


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
    found, twice = counts(mixed.encode()), counts(recorded(name) * 2)
    assert figures(found)[:-1] == figures(twice)[:-1]
    packages = [(prefix % each).replace("test:", "").strip("[]: ") for each in ("web", "api")]
    assert found.failures == tuple(
        evolve(failure, id=f"{package} » {failure.id}")
        for package in packages
        for failure in twice.failures
    )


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
            assert found is None or found.executed or found.unfinished, (name, end)


def test_failing_ids_are_masked_and_bounded():
    failures = "".join(f"FAILED t.py::test[{n} a@example.com] - no\n" for n in range(500))
    output = read_output(f"== short test summary info ==\n{failures}500 failed in 1.00s".encode())
    found = output.masked(redact).counts
    assert found.failing[0] == "t.py::test[0 [email]]"
    assert (found.failed, len(found.failing)) == (500, MAX_FAILING_IDS)
