"""The reports of .NET: TRX, NUnit 2 and 3, and xUnit.net. None of them lists a test's attempts."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from upheld.domain.evidence.reports.cases import ReportedAs, ReportedTest

_TRX_PASSES = ("Passed", "PassedButRunAborted", "Warning", "Completed")
_TRX_FAILURES = ("Failed", "Error", "Timeout", "Aborted")
_NUNIT_FAILURES = ("Failed", "Failure", "Error", "NotRunnable", "Cancelled")
_NUNIT_SKIPS = ("Skipped", "Ignored", "Inconclusive")
_XUNIT_STATUSES = {"Pass": ReportedAs.PASSED, "Fail": ReportedAs.FAILED}


def trx_cases(root: Element) -> Iterator[ReportedTest]:
    tests = list(_trx_tests(root))
    yield from tests
    # When the test host crashes, the file lists only the tests that had ended.
    summary = root.find("ResultSummary")
    is_unexplained = all(test.status is not ReportedAs.FAILED for test in tests)
    if summary is not None and summary.get("outcome") in _TRX_FAILURES and is_unexplained:
        message = summary.findtext("RunInfos/RunInfo[@outcome='Error']/Text", "")
        yield ReportedTest("(the test run)", ReportedAs.FAILED, message)


def _trx_tests(root: Element) -> Iterator[ReportedTest]:
    classes = {
        test.get("id"): method.get("className", "").partition(",")[0]  # less the assembly
        for test in root.iterfind("TestDefinitions/UnitTest")
        for method in test.iterfind("TestMethod")
    }
    for result in root.iterfind("Results//*[@testName]"):
        if result.find("InnerResults/*") is not None:  # its rows of data are counted instead
            continue
        outcome = result.get("outcome", "Error")  # the schema's default, which writers leave out
        yield ReportedTest(
            _qualified(classes.get(result.get("testId"), ""), result.get("testName", "")),
            _status(has_failed=outcome in _TRX_FAILURES, has_run=outcome in _TRX_PASSES),
            message=result.findtext("Output/ErrorInfo/Message", ""),
            trace=result.findtext("Output/ErrorInfo/StackTrace", ""),
        )


def nunit_cases(root: Element) -> Iterator[ReportedTest]:
    for test in root.iter("test-case"):
        result = test.get("result", "")
        has_run = result not in _NUNIT_SKIPS and test.get("executed", "").lower() != "false"
        # Before 2.5 there was no `result`.
        looks_failed = (
            test.get("success", "").lower() == "false" or test.find("failure") is not None
        )
        has_failed = result in _NUNIT_FAILURES if result else has_run and looks_failed
        yield _case(test, _nunit_name(test), _status(has_failed=has_failed, has_run=has_run))
    for suite in root.iter("test-suite"):
        is_invalid = suite.get("label") == "Invalid" and suite.find(".//test-case") is None
        if suite.get("result") == "Failed" and (suite.get("site") == "TearDown" or is_invalid):
            yield _case(suite, _nunit_name(suite), ReportedAs.FAILED)  # no test of it shows this


def xunit_cases(root: Element) -> Iterator[ReportedTest]:
    for test in root.iter("test"):
        status = _XUNIT_STATUSES.get(test.get("result", ""), ReportedAs.SKIPPED)
        yield _case(test, _qualified(test.get("type", ""), test.get("name", "")), status)
    for error in root.iterfind(".//errors/error"):  # outside any test, as in a fixture's cleanup
        yield _case(error, error.get("name") or error.get("type", ""), ReportedAs.FAILED)


def _case(element: Element, name: str, status: ReportedAs) -> ReportedTest:
    message, trace = (element.findtext(f"failure/{tag}", "") for tag in ("message", "stack-trace"))
    return ReportedTest(name, status, message, trace)


def _status(*, has_failed: bool, has_run: bool) -> ReportedAs:
    if has_failed:
        return ReportedAs.FAILED
    return ReportedAs.PASSED if has_run else ReportedAs.SKIPPED


def _nunit_name(element: Element) -> str:
    return element.get("fullname") or element.get("name", "")


def _qualified(class_name: str, name: str) -> str:
    return name if name.startswith(class_name) else f"{class_name}.{name}"
