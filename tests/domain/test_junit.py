import pytest

from tests.support import FIXTURES
from upheld.domain.errors import InputError
from upheld.domain.evidence.junit import read_junit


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
    found = read_junit((FIXTURES / "runners" / f"{name}.xml").read_bytes())
    assert (found.passed, found.failed, found.skipped) == figures
    assert set(found.failing) == failing


def test_cases_are_counted_whatever_the_suite_declares():
    found = read_junit(
        b"""<testsuite tests="99" failures="0">
        <testcase name="flaky"><flakyFailure/><flakyError/></testcase>
        <testcase name="a@example.com"><failure/><rerunFailure/><error/></testcase>
        <testcase name="disabled" status="notrun"/>
        </testsuite>"""
    )
    assert (found.passed, found.failed, found.skipped, found.failing) == (1, 1, 1, ("[email]",))


def test_cases_may_share_a_name():
    cases = b'<testcase name="same"/>' * 3
    assert read_junit(b'<testsuite tests="3">%s</testsuite>' % cases).passed == 3


def test_an_empty_report_had_no_tests():
    assert read_junit(b'<testsuites tests="0"/>').executed == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings(encoding):
    report = '<testsuite>\r\n<testcase name="加法"><error/></testcase></testsuite>'
    assert read_junit(report.encode(encoding)).failing == ("加法",)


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
    ],
    ids=range(7),
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_junit(data)
