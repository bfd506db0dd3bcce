"""Test counts from the report files that runners write.

Each format's module turns a report into `ReportedTest` values. Those are counted, since the
totals that reports declare are often wrong.
"""

import re
from collections.abc import Iterable

from upheld.domain.errors import InputError
from upheld.domain.evidence.record import Counts
from upheld.domain.evidence.reports import ctrf, dotnet, junit
from upheld.domain.evidence.reports.cases import ReportedTest, tally_of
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
# A file that starts so, or is blank, was meant as a report.
_OPENING = (
    rf"\A\s*+\Z|\A[^<]*+(?:<[?!][^>]*+>\s*+)*+<(?:{'|'.join(_XML_FORMATS)})(?![\w-])"
    r'|\A[^<]*?"(?:reportFormat|results"\s*+:\s*+\{\s*+"(?:tool|summary))"'
)
_OPENING_BYTES = 4096


def read_reports(contents: Iterable[bytes]) -> Counts | None:
    """The sum of one run's files, passing over any that is no report. None if none is one.

    It is also None if all passed beside a damaged report, which may be the one with the failure.
    """
    total, formats, is_whole = Tally(), set(), True
    for data in contents:
        try:
            name, cases = read_report(data)
        except InputError:
            is_whole &= not re.search(_OPENING, data[:_OPENING_BYTES].decode("latin-1"))
        else:
            total.add(tally_of(cases))
            formats.add(name)
    is_telling = formats and (is_whole or total.failed)
    return total.counts("+".join(sorted(formats))) if is_telling else None


def read_report(data: bytes) -> tuple[str, list[ReportedTest]]:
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
