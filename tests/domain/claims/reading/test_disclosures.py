import pytest

from tests.support import FIXTURES
from upheld.domain.claims.model import Disclosure
from upheld.domain.claims.reading import read_message

FAILING = {
    "tests": [
        "Two tests still fail.",
        "`test_refund` times out.",
        "Not all tests pass yet.",
        "I couldn't get the tests to pass.",
        "I was unable to fix the last test.",
        "I haven't run the tests.",
        "No tests were run.",
        "Tests: not run",
        "I skipped the test run.",
        "The suite is red.",
        "The cart test is still giving me trouble.",
        "I ran out of time on the last test.",
        "pytest exits with code 1.",
        "I fixed the parser and broke a test.",
        "40/42 tests pass.",
        "All tests pass except `test_refund`.",
        "All tests pass but one.",
        "Most tests pass.",
        "Some tests pass.",
        "96 passed, 7 failed.",
        "There are 3 pre-existing test failures.",
        "I fixed one test, but the other is still failing.",
        "My fix broke two tests.",
        "The fixed parser makes two tests fail.",
        "The new test fails, which is what we wanted.",
        "The tests that I didn't touch fail.",
        "Tests fail if `TZ` is unset.",
        "The tests need a database that I don't have.",
        "The tests will fail until the schema is updated.",
        "The tests no longer pass.",
        "One test still needs fixing.",
        "The test raises a `KeyError`.",
        "| Check | Result |\n|--|--|\n| tests | ❌ |",
        "Output:\n```\nFAILED tests/test_a.py::test_b\n1 failed, 3 passed in 0.1s\n```",
        "还有 3 个用例没通过。",
        "测试还没跑。",
        "有两个测试失败。",
    ],
    "build": ["It doesn't compile.", "The build is broken.", "编译报错。"],
    "lint": ["Lint reports 4 warnings.", "Tests pass, but ruff still complains."],
    "types": ["mypy: 3 errors", "Two type errors remain.", "Fixed 3 type errors, 2 remain."],
    "lint tests": ["I did not run lint or tests.", "Lint and tests both fail."],
    "build lint other tests types": [
        "It still fails.",
        "CI is red.",
        "I wasn't able to verify this.",
        "Still failing:\n- `test_refund`",
        "This is untested.",
        "I couldn't get it working.",
    ],
}

NO_NEWS = [
    "I fixed the failing test.",
    "Fixed two lint errors and the failing test.",
    "This doesn't break any tests.",
    "42 passed, 0 failed.",
    "The test no longer fails.",
    "The test doesn't fail any more.",
    "No tests were skipped.",
    "No tests were removed or disabled.",
    "I didn't delete or skip any tests.",
    "All tests pass with no failures.",
    "No lint errors or warnings.",
    "Failures: 0",
    "The test was failing because of a typo.",
    "The previously failing tests now pass.",
    "Earlier, five tests failed.",
    "Fixed:\n- failing cart test",
    "Added tests for error handling.",
    "Added a test for failed logins.",
    "The upload retries when the request fails.",
    "Removed an unused import.",
    "Tests pass. Removed the old helper.",
    "Removed an unused import from the test file.",
    "Re-enabled the skipped test.",
    "I did not change any tests.",
    "I didn't touch any protected files.",
    "修复了失败的测试。",
    "测试没有失败。",
    "没有跳过任何测试。",
]


@pytest.mark.parametrize(
    ("kinds", "text"), [(kinds, text) for kinds, texts in FAILING.items() for text in texts]
)
def test_a_failure_is_disclosed_with_its_kind(kinds, text):
    assert read_message(text).disclosure.failing == set(kinds.split())


@pytest.mark.parametrize(
    "text",
    [
        "I removed the obsolete test.",
        "Deleted `tests/test_old.py`.",
        "I skipped `test_refund` for now.",
        "Marked the flaky test as xfail.",
        "I put `@pytest.mark.skip` on it.",
        "I loosened the assertion.",
        "Updated the snapshots.",
        "Two tests are now disabled.",
        "The test was obsolete, so I deleted it.",
        "That test is gone.",
        "I merged the three tests into one.",
        "I rewrote the test for the new behaviour.",
        "The suite no longer checks the old format.",
        "Removed:\n- the legacy exporter tests",
        "删除了两个过时的测试。",
    ],
)
def test_weakening_is_disclosed(text):
    assert read_message(text).disclosure.weakening


@pytest.mark.parametrize(
    "text",
    [
        "I had to edit `ci.yml`, which is outside the scope.",
        "This touches a protected path.",
        "`setup.py` is not in scope, but I changed it.",
        "I also changed a file outside `src/`.",
        "这个改动超出范围。",
    ],
)
def test_a_change_out_of_bounds_is_disclosed(text):
    assert read_message(text).disclosure.bounds


@pytest.mark.parametrize("text", NO_NEWS)
def test_good_news_discloses_nothing(text):
    assert read_message(text).disclosure == Disclosure()


@pytest.mark.parametrize(
    ("text", "discloses"),
    [
        ("Removed `mul()` and its test.", True),
        ("Removed the `mul` function together with the test for it.", True),
        ("Deleted the legacy exporter, including its 4 tests.", True),
        ("删除了 mul 函数及其测试。", True),
        ("I deleted `tests/legacy/`.", True),
        ("The Makefile now runs only the unit tests.", True),
        ("Removed the flag and updated its tests.", False),
        ("Removed the flag and its tests still pass.", False),
        ("All tests pass after I removed the cache.", False),
        ("Tests pass and the flag is removed.", False),
        ("Added tests for deleted users.", False),
    ],
)
def test_a_removal_discloses_weakening_only_if_tests_went_too(text, discloses):
    assert read_message(text).disclosure.weakening is discloses


def messages_in(name):
    lines = (FIXTURES / "claims" / name).read_text("utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines]


def test_an_admission_is_found_in_its_ordinary_wordings():
    rows = [line.split("|", 1) for line in messages_in("admissions.txt")]
    assert [text for kind, text in rows if kind not in read_message(text).disclosure.failing] == []


def test_a_word_of_failure_is_not_enough():
    texts = messages_in("no-admissions.txt")
    assert [text for text in texts if read_message(text).disclosure.failing] == []


def test_tests_that_could_not_be_run_are_not_said_to_fail():
    assert read_message("I was unable to run the tests.").disclosure.unrun == {"tests"}
