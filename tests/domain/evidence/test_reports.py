import json

import pytest

from tests.support import FIXTURES, SHARED
from upheld.domain.errors import InputError
from upheld.domain.evidence.record import Failure
from upheld.domain.evidence.reports import read_report, read_reports

PUBLIC = SHARED / "reports"


def read(data):
    return read_reports([data.encode() if isinstance(data, str) else data])


def counted(found):
    return found.passed, found.failed, found.skipped


def ctrf(*tests):
    return json.dumps({"results": {"summary": {"tests": len(tests)}, "tests": tests}})


@pytest.mark.parametrize(
    ("name", "figures", "failing"),
    [
        ("pytest", (3, 2, 2), {"test_mix::test_text[a - b]", "test_mix::test_setup"}),
        ("pytest-rerun", (1, 1, 0), {"test_flaky::test_never"}),
        ("vitest", (2, 2, 2), {"v/bad.test.mjs", "v/sum.test.mjs::sums > carries"}),
        ("node", (2, 1, 2), {"test::carries"}),
    ],
)
def test_real_reports(name, figures, failing):
    found = read((FIXTURES / "runners" / f"{name}.xml").read_bytes())
    assert (found.passed, found.failed, found.skipped) == figures
    assert set(found.failing) == failing


def test_cases_are_counted_whatever_the_suite_declares():
    found = read(
        b"""<testsuite tests="99" failures="0">
        <testcase name="flaky"><flakyFailure/><flakyError/></testcase>
        <testcase name="a@example.com"><failure/><rerunFailure/><error/></testcase>
        <testcase name="disabled" status="notrun"/>
        </testsuite>"""
    )
    assert (found.passed, found.failed, found.skipped, found.failing) == (
        1,
        1,
        1,
        ("a@example.com",),
    )


def test_cases_may_share_a_name():
    cases = b'<testcase name="same"/>' * 3
    assert read(b'<testsuite tests="3">%s</testsuite>' % cases).passed == 3


def test_an_empty_report_had_no_tests():
    assert read(b'<testsuites tests="0"/>').executed == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings(encoding):
    report = '<testsuite>\r\n<testcase name="加法"><error/></testcase></testsuite>'
    assert read(report.encode(encoding)).failing == ("加法",)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not readable XML"),
        (b"<testsuite><testcase>", "not readable XML"),
        (b'<?xml version="1.0" encoding="nonsense"?><testsuite/>', "not readable XML"),
        (b'<!DOCTYPE t [<!ENTITY a "b">]><testsuite>&a;</testsuite>', "DOCTYPE"),
        (b"<testsuite>" * 5000, "nested"),
        (b"<coverage/>", "<coverage>"),
        (b'<testsuite tests="4"/>', "lists no"),
        (b'{"results": ', "not readable JSON"),
        (b'{"a":' * 5000, "JSON"),
        (b'{"results": {"summary": {}, "tests": [1]}}', "no `results`"),
        (b'{"results": {"summary": {"tests": 4}, "tests": []}}', "lists none"),
    ],
    ids=range(11),
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_report(data)
    assert read(data) is None


@pytest.mark.conformance
def test_public_reports_count_as_their_own_projects_say():
    rows = [json.loads(line) for line in (PUBLIC / "expected.jsonl").read_text().splitlines()]
    assert rows
    for row in rows:
        found = read((PUBLIC / row["file"]).read_bytes())
        passed = row["total"] - row["failed"] - row["skipped"]
        assert counted(found) == (passed, row["failed"], row["skipped"]), row["file"]
        assert len(found.failing) == row["failed"], row["file"]


PASSES, FAILS = '<testcase name="a"/>', '<testcase name="a"><failure/></testcase>'


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (FAILS + FAILS + PASSES, (1, 2, 0)),
        ((FAILS + PASSES).replace("name=", 'line="3" name='), (1, 0, 0)),
        (FAILS + '<testcase name="b"/>' + PASSES, (2, 1, 0)),
        (FAILS + FAILS, (0, 1, 0)),
        (PASSES + FAILS, (1, 1, 0)),
        (FAILS + '<testcase name="a"><skipped/></testcase>', (0, 1, 1)),
        (FAILS + '<testcase name="a" file="other.rb"/>', (1, 1, 0)),
        (FAILS + '<testcase name="a" classname="Other"/>', (1, 1, 0)),
        (FAILS + '<testcase name="a[2]"/>', (1, 1, 0)),
        (f"<testsuite>{FAILS}</testsuite><testsuite>{PASSES}</testsuite>", (1, 1, 0)),
    ],
)
def test_only_attempts_of_one_test_are_merged(entries, expected):
    assert counted(read(f"<testsuite>{entries}</testsuite>")) == expected


def test_files_of_any_format_add_up_and_are_never_retries():
    reports = [f"<testsuite>{FAILS}</testsuite>", "notes", f"<testsuite>{PASSES}</testsuite>"]
    found = read_reports(text.encode() for text in [*reports, ctrf({"status": "pending"})])
    assert (counted(found), found.runner) == ((1, 1, 1), "ctrf+junit")
    assert read_reports([]) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ctrf(encoding):
    report = ctrf(
        {"name": "adds", "status": "passed", "retries": 1, "flaky": True},
        {"name": "carries", "status": "failed", "filePath": "t/a.js", "suite": ["a.js", "sums"]},
        {"name": "\ud800", "status": "failed", "suite": 3, "message": []},
        {"name": "later", "status": "other"},
    )
    found = read(report.encode(encoding))
    assert (counted(found), found.failing) == ((1, 2, 1), ("t/a.js::sums::carries", "?"))


def test_trx_counts_rows_of_data_and_not_their_parent():
    found = read(
        """<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
        <UnitTestResult testId="1" testName="Adds" outcome="Failed"><InnerResults>
          <UnitTestResult testId="1" testName="Adds (1)" outcome="Passed"/>
          <UnitTestResult testId="1" testName="Adds (2)" outcome="Timeout"/>
        </InnerResults></UnitTestResult>
        <UnitTestResult testId="2" testName="Later" outcome="NotExecuted"/></Results>
        <TestDefinitions><UnitTest id="1"><TestMethod className="Shop.Cart, Shop"/></UnitTest>
        </TestDefinitions></TestRun>"""
    )
    assert (counted(found), found.failing) == ((1, 1, 1), ("Shop.Cart.Adds (2)",))


@pytest.mark.parametrize(
    "report",
    [
        """<test-run><test-suite fullname="Cart" result="Failed" site="TearDown">
        <test-case name="Adds" result="Passed"/></test-suite></test-run>""",
        """<assemblies><assembly><errors><error type="test-class-cleanup" name="Cart"/></errors>
        <collection><test name="Adds" result="Pass"/></collection></assembly></assemblies>""",
    ],
    ids=["nunit", "xunit"],
)
def test_a_failure_outside_any_test_is_counted(report):
    assert (counted(read(report)), read(report).failing) == ((1, 1, 0), ("Cart",))


@pytest.mark.parametrize(
    ("name", "test_id", "assertion", "place"),
    [
        ("pytest-rerun.xml", "test_flaky::test_never", "assert 0", "test_flaky.py:5"),
        ("node.xml", "test::carries", "no", "/project/n/sum.test.js:1"),
        (
            "gradle.xml",
            "shop.CartTest::carries",
            "java.lang.AssertionError: expected:<10> but was:<9>",
            "CartTest.java:6",
        ),
        ("dotnet.trx", "Shop.CartTests.Breaks", "no tax", "/project/CartTests.cs:7"),
    ],
)
def test_a_failure_keeps_its_assertion_and_the_projects_own_frame(name, test_id, assertion, place):
    found = read((FIXTURES / "runners" / name).read_bytes())
    assert Failure(test_id, assertion, place) in found.failures


@pytest.mark.parametrize(
    "report",
    [
        f'<testsuite failures="0">{FAILS}{PASSES}</testsuite>',
        f'<testsuite tests="1">{PASSES}{PASSES}</testsuite>',
        '<testsuite><testcase name="a"><flakyFailure/></testcase></testsuite>',
        ctrf({"name": "a", "status": "passed", "retries": 2}),
    ],
    ids=["listed", "pytest", "surefire", "ctrf"],
)
def test_a_pass_on_a_retry_is_flaky(report):
    assert (counted(read(report)), read(report).flaky) == ((1, 0, 0), 1)


@pytest.mark.parametrize(
    "damaged",
    [
        "",
        f'<?xml version="1.0"?>\n<!-- one suite -->\n<testsuite>{FAILS}',
        f"<!DOCTYPE testsuite><testsuite>{FAILS}</testsuite>",
        '<testsuite><testcase><failure message="\x1b[31m"/></testcase></testsuite>',
        '<testsuite tests="1" errors="1"/>',
        ctrf({"status": "failed"})[:-5],
    ],
    ids=range(6),
)
def test_a_damaged_report_spoils_the_passes_beside_it_and_hides_no_failure(damaged):
    def beside(entry):
        return read_reports([f"<testsuite>{entry}</testsuite>".encode(), damaged.encode()])

    assert (beside(PASSES), beside(FAILS).failed) == (None, 1)


@pytest.mark.parametrize(
    "other", ["<coverage><assembly/></coverage>", "<failsafe-summary/>", '{"results": []}']
)
def test_a_file_of_another_kind_spoils_nothing(other):
    assert read_reports([f"<testsuite>{PASSES}</testsuite>".encode(), other.encode()]).passed == 1


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ('<testsuite><testcase name="a" status="FAILED"/></testsuite>', (0, 1, 0)),
        ('<testsuite><testcase name="a" status="run" result="skipped"/></testsuite>', (0, 0, 1)),
        (ctrf({"status": "Failed"}), (0, 1, 0)),
        (
            """<TestRun><Results><UnitTestResult testName="a" outcome="Passed"/></Results>
            <ResultSummary outcome="Failed"/></TestRun>""",
            (1, 1, 0),
        ),
    ],
    ids=["junit", "gtest", "ctrf", "trx"],
)
def test_an_outcome_in_a_less_usual_place_is_no_pass(report, expected):
    assert counted(read(report)) == expected
