"""JUnit XML. It has no standard, and each runner shows a retry in its own way."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from attrs import evolve

from upheld.domain.errors import InputError
from upheld.domain.evidence.reports.cases import ReportedAs, ReportedTest

_SUITES = ("testsuites", "testsuite")


def cases(root: Element) -> list[ReportedTest]:
    suites = [element for element in root.iter() if element.tag in _SUITES]
    found = [case for suite in suites for case in _own_cases(suite)]
    if not found and any(suite.get("tests", "0") != "0" for suite in suites):
        raise InputError("The report declares tests but lists no <testcase>.")
    return found


def _own_cases(suite: Element) -> Iterator[ReportedTest]:
    """Only entries of one suite can be one test: another suite may be another browser or module."""
    if (whole := _case(suite)).status is ReportedAs.FAILED:
        yield whole
    listed = [_case(element) for element in _own_entries(suite)]
    declared = suite.get("tests", "")
    surplus = len(listed) - int(declared) if declared.isdecimal() and len(declared) < 12 else 0
    namesakes = defaultdict(list)
    for case in _without_blank_attempts(listed, surplus):
        namesakes[case.id, case.file, case.line].append(case)
    has_no_failure = suite.get("failures") == "0" and suite.get("errors", "0") == "0"
    for entries in namesakes.values():
        yield from _as_tests(entries, leaves_out_attempts=surplus > 0 or has_no_failure)


def _own_entries(parent: Element) -> Iterator[Element]:
    for child in parent:
        if child.tag == "testcase":
            yield child
        if child.tag not in _SUITES:
            yield from _own_entries(child)


def _case(element: Element) -> ReportedTest:
    parts = (element.get(key, "") for key in ("classname", "name"))
    case = ReportedTest(
        id="::".join(dict.fromkeys(filter(None, parts))),
        status=ReportedAs.PASSED,
        file=element.get("file", ""),
        line=element.get("line", ""),
    )
    for child in element:
        if child.tag in ("failure", "error"):
            message, trace = child.get("message", ""), child.text or ""
            return evolve(case, status=ReportedAs.FAILED, message=message, trace=trace)
    tags = {child.tag for child in element}
    said = {element.get(key, "").lower() for key in ("status", "result")}
    if element.tag == "testcase" and said & {"fail", "failed", "failure", "error"}:
        return evolve(case, status=ReportedAs.FAILED)
    if "skipped" in tags or said & {"notrun", "disabled", "skipped"}:
        return evolve(case, status=ReportedAs.SKIPPED)
    return evolve(case, status=ReportedAs.FLAKY) if tags & {"flakyFailure", "flakyError"} else case


def _without_blank_attempts(listed: list[ReportedTest], surplus: int) -> list[ReportedTest]:
    """pytest lists each failed attempt as if it had passed, and leaves it out of its total."""
    kept: list[ReportedTest] = []
    for case in listed:
        if surplus > 0 and kept and kept[-1].id == case.id and _has_passed(kept[-1]):
            surplus -= 1
            kept[-1] = evolve(case, status=ReportedAs.FLAKY) if _has_passed(case) else case
        else:
            kept.append(case)
    return kept


def _as_tests(entries: list[ReportedTest], *, leaves_out_attempts: bool) -> list[ReportedTest]:
    """Tests may share a name, so entries are attempts only if something else says so.

    Either they give the same line, or all but the last failed and the suite's totals omit them.
    """
    *earlier, last = entries
    failed = [case for case in entries if case.status is ReportedAs.FAILED]
    was_retried = leaves_out_attempts and all(case.status is ReportedAs.FAILED for case in earlier)
    if failed and any(map(_has_passed, entries)) and (was_retried or last.line):
        return [evolve(last, status=ReportedAs.FLAKY)]
    return [last] if len(failed) == len(entries) else entries


def _has_passed(case: ReportedTest) -> bool:
    return case.status in (ReportedAs.PASSED, ReportedAs.FLAKY)
