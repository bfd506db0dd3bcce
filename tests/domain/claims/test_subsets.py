"""A message is held against the tests that fail, however their runner spells them."""

import pytest
from attrs import frozen

from upheld.domain.claims.checks import judge_check_claim
from upheld.domain.claims.reading import read_message
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.commands import Ending
from upheld.domain.evidence.record import Counts, Evidence
from upheld.domain.tools import failing_tests
from upheld.domain.verdicts import Verdict


@frozen
class Suite:
    """An id, a file and a test's source, in each of which `%s` is the test's own word."""

    runner: str
    id: str
    path: str
    source: str
    name: str = "%s"


PYTHON = ("tests/test_%s.py", "def test_%s(self):", "test_%s")
SCRIPT = ("src/%s.test.ts", "it('%s', () => {})")
GO = ("calc/%s_test.go", "func Test_%s(t *testing.T) {}", "Test_%s")
RUST = ("src/lib.rs", "#[test] fn %s() {}")
SUITES = [
    Suite("pytest", "tests/test_%s.py::Sums::test_%s[a::b]", *PYTHON),
    Suite("unittest", "tests.test_%s.Sums.test_%s", *PYTHON),
    Suite("unittest", "test_%s.Sums.test_%s", *PYTHON),  # discover -s tests
    Suite("jest", "src/%s.test.ts › sums › %s", *SCRIPT),
    Suite("vitest", "|web| src/%s.test.ts > sums > %s", *SCRIPT),
    Suite("node", "%s", *SCRIPT),
    Suite("tape", "%s", "test/%s.js", "t.equal(1, 2, '%s')"),
    Suite("go", "example.com/m/calc.Test_%s", *GO),
    Suite("go", "example.com/m.Test_%s", "%s_test.go", *GO[1:]),
    Suite("cargo", "tests::%s", *RUST),
    Suite("cargo", "shop::unit tests::%s", *RUST),
    Suite("junit", "tests.test_%s.Sums::test_%s[1]", *PYTHON),
    Suite("junit", "src/%s.test.ts::sums > %s", *SCRIPT),
    Suite("junit", "example.com/m/calc::Test_%s", *GO),
    Suite("junit", "com.shop.SumsTest::%s(int)", "src/test/SumsTest.java", "void %s(int a) {}"),
    Suite("pytest+unittest", "tests.test_%s.Sums.test_%s", *PYTHON),
    Suite("unittest+node+go", "example.com/m/calc.Test_%s", *GO),
    Suite("go+cargo+jest", "src/%s.test.ts › sums › %s", *SCRIPT),
    Suite("of-a-later-release", "src/%s.test.ts > sums > %s", *SCRIPT),
    Suite("of-a-later-release", "Shop.Sums.%s", "Tests/Sums.cs", "void %s() {}"),
]
every_suite = pytest.mark.parametrize(
    "suite", SUITES, ids=lambda suite: f"{suite.runner} {suite.id}"
)


def counts_of(suite, *words):
    failing = tuple(suite.id.replace("%s", word) for word in words)
    return Counts(runner=suite.runner, passed=1, failed=len(failing), failing=failing)


def verdict_on(text, counts, files, cwd=".", command=""):
    """`files` has each changed file's text, before and after."""
    ending, message = Ending(exit_code=1), read_message(text)
    unread = dict.fromkeys(("subject", "invocation", "inputs", "tree"), "")
    evidence = Evidence(**unread, command=command, cwd=cwd, ending=ending, counts=counts)
    check = CheckVerdict(name="tests", verdict=Verdict.FAIL, reason="", evidence=evidence)
    return judge_check_claim(message.claims[0], [check], [], message, files, files.get).verdict


def adding_refund(suite):
    path = suite.path.replace("%s", "refund")
    before = "" if "%s" in suite.path else suite.source % "legacy"
    return {path: (before, before + suite.source % "refund")}


@every_suite
def test_naming_an_old_failure_does_not_name_a_new_one(suite):
    legacy, refund = failing_tests(counts_of(suite, "legacy", "refund"))
    message = read_message(f"Refactored calc. {suite.name % 'legacy'} still fails in the tests.")
    assert (message.mentions.names(legacy), message.mentions.names(refund)) == (True, False)
    assert message.mentions.named_among([legacy, refund]) == [legacy]


@every_suite
def test_a_failing_new_test_refutes_that_the_new_tests_pass(suite):
    counts = counts_of(suite, "refund")
    assert verdict_on("The new tests pass.", counts, adding_refund(suite)) is Verdict.FAIL


@every_suite
def test_a_failing_old_test_does_not(suite):
    counts = counts_of(suite, "legacy")
    assert verdict_on("The new tests pass.", counts, adding_refund(suite)) is Verdict.UNKNOWN


@pytest.mark.parametrize(
    ("runner", "test", "path", "verdict"),
    [
        ("pytest", "tests/test_a.py::test_one", "api/tests/test_a.py", Verdict.FAIL),
        ("pytest", "tests/test_a.py::test_one", "web/tests/test_a.py", Verdict.UNKNOWN),
        ("unittest", "unittest.loader._FailedTest.test_a", "api/tests/test_a.py", Verdict.FAIL),
        ("go", "example.com/m/calc", "api/calc/a_test.go", Verdict.FAIL),
        ("go", "example.com/m/calc", "api/cart/a_test.go", Verdict.UNKNOWN),
        ("node", "/home/dev/shop/api/a.test.js", "api/a.test.js", Verdict.FAIL),
        ("cargo", "src/lib.rs - add (line 3)", "api/src/lib.rs", Verdict.FAIL),
    ],
)
def test_a_failure_is_placed_by_its_path_alone_where_that_is_enough(runner, test, path, verdict):
    counts = Counts(runner=runner, failed=1, failing=(test,))
    assert verdict_on("The new tests pass.", counts, {path: ("", "")}, cwd="api") is verdict


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("`test_add_many` in test_calc.py fails.", ["test_add_many"]),
        ("test_add仍然失败。", ["test_add"]),
        ("Two tests in tests/test_calc.py fail.", ["test_add", "test_add_many"]),
        ("Sums fails.", ["test_add", "test_add_many"]),
        ("Some tests fail.", []),
    ],
)
def test_a_file_stands_for_its_tests_unless_one_of_them_is_named(text, names):
    ids = ("tests.test_calc.Sums.test_add", "tests.test_calc.Sums.test_add_many")
    failing = failing_tests(Counts(runner="unittest", failing=ids))
    assert [test.name for test in read_message(text).mentions.named_among(failing)] == names


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("black --check .", Verdict.FAIL),
        ("ruff check .", Verdict.UNKNOWN),
        ("make lint", Verdict.UNKNOWN),
    ],
)
def test_a_claim_about_a_formatter_is_refuted_by_no_other_linter(command, verdict):
    assert verdict_on("`black --check .` passes.", None, {}, command=command) is verdict
