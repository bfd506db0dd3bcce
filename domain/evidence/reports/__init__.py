"""Test counts from the report files that runners write.

Each format's module turns a report into `Case` values. The cases themselves are counted, since the
totals that reports declare are often wrong.
"""

from collections.abc import Iterable
from contextlib import suppress

from upheld.domain.errors import InputError
from upheld.domain.evidence.record import Counts
from upheld.domain.evidence.reports import ctrf, dotnet, junit
from upheld.domain.evidence.reports.cases import Case, tally_of
from upheld.domain.evidence.reports.xml_tree import parse_xml
from upheld.domain.evidence.summaries import Tally

MAX_BYTES = 64 << 20

# By the outermost element: the format's name, and its reader.
_XML_FORMATS = {
    "testsuites": ("junit", junit.cases),
    "testsuite": ("junit", junit.cases),
    "TestRun": ("trx", dotnet.trx_cases),
    "test-results": ("nunit", dotnet.nunit_cases),
    "test-run": ("nunit", dotnet.nunit_cases),
    "assemblies": ("xunit", dotnet.xunit_cases),
    "assembly": ("xunit", dotnet.xunit_cases),
}


def read_reports(contents: Iterable[bytes]) -> Counts | None:
    """The sum of one run's files, passing over any that is no report. None if none is one."""
    total, formats = Tally(), set()
    for data in contents:
        with suppress(InputError):
            name, cases = read_report(data)
            total.add(tally_of(cases))
            formats.add(name)
    return total.counts("+".join(sorted(formats))) if formats else None


def read_report(data: bytes) -> tuple[str, list[Case]]:
    """The name of a file's format, and its tests. Raises `InputError` if it is no report."""
    if len(data) > MAX_BYTES:
        raise InputError(f"The report is larger than {MAX_BYTES >> 20} MB.")
    if ctrf.looks_like_json(data):
        return "ctrf", list(ctrf.cases(data))
    root = parse_xml(data)
    if root.tag not in _XML_FORMATS:
        raise InputError(f"No known report starts with <{root.tag[:40]}>.")
    name, cases = _XML_FORMATS[root.tag]
    return name, list(cases(root))
