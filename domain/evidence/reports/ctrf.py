"""The Common Test Report Format, which is JSON. It lists a test once, however often it ran."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from upheld.domain.documents import refuse_dense
from upheld.domain.errors import InputError
from upheld.domain.evidence.reports.cases import ReportedAs, ReportedTest

_STATUSES = {"passed": ReportedAs.PASSED, "failed": ReportedAs.FAILED}
_BLANKS_AND_BYTE_ORDER_MARKS = b" \t\r\n\0\xef\xbb\xbf\xfe\xff"


def looks_like_json(data: bytes) -> bool:
    return data.lstrip(_BLANKS_AND_BYTE_ORDER_MARKS).startswith(b"{")


def cases(data: bytes) -> Iterator[ReportedTest]:
    for test in _tests(data):
        status = _STATUSES.get(_text(test, "status").lower(), ReportedAs.SKIPPED)
        if status is ReportedAs.PASSED and (test.get("flaky") or test.get("retries")):
            status = ReportedAs.FLAKY
        file, name = _text(test, "filePath"), _text(test, "name")
        yield ReportedTest(
            "::".join(filter(None, [file, *_suites(test), name])),
            status,
            message=_text(test, "message"),
            trace=_text(test, "trace"),
            file=file,
            line=_text(test, "line"),
        )


def _tests(data: bytes) -> list[Mapping[str, Any]]:
    refuse_dense(data.decode("latin-1"), "The report")
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The report is not readable JSON ({error}).") from None
    match document:
        case {"results": {"summary": dict(summary), "tests": list(tests)}} if all(
            isinstance(test, dict) for test in tests
        ):
            if summary.get("tests") and not tests:
                raise InputError("The report declares tests but lists none.")
            return tests
    raise InputError("The report is JSON, but has no `results` with a `summary` and `tests`.")


def _suites(test: Mapping[str, Any]) -> list[str]:
    """Early versions have one text here, which mostly repeats the file and the name."""
    suite = test.get("suite")
    names = [name for name in suite if isinstance(name, str)] if isinstance(suite, list) else []
    return [name for name in names if not _text(test, "filePath").endswith(name)]


def _text(test: Mapping[str, Any], key: str) -> str:
    value = test.get(key)
    # JSON can spell half a surrogate pair, which no pin could store.
    return str(value).encode(errors="replace").decode() if isinstance(value, str | int) else ""
