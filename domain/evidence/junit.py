"""Test counts from a JUnit XML report."""

from xml.parsers import expat

from attrs import Factory, define

from upheld.domain.errors import InputError
from upheld.domain.evidence.record import Counts
from upheld.domain.evidence.summaries import Tally

MAX_BYTES = 64 << 20
MAX_DEPTH = 100
_ADVICE = "Point `junit` at the XML report that the test runner writes."


def read_junit(data: bytes) -> Counts:
    """Count the test cases themselves: the totals that suites declare are often wrong."""
    if len(data) > MAX_BYTES:
        raise _refusal(f"is larger than {MAX_BYTES >> 20} MB")
    report = _Report()
    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = _refuse_doctype
    parser.StartElementHandler = report.enter
    parser.EndElementHandler = report.leave
    try:
        parser.Parse(data.lstrip(), True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise _refusal(f"is not readable XML ({error})") from None
    return report.finish().counts("junit")


def _refusal(fault: str) -> InputError:
    return InputError(f"The JUnit report {fault}. {_ADVICE}")


def _refuse_doctype(*_: object) -> None:
    raise _refusal("has a DOCTYPE, which could define entities")


@define
class _Element:
    tag: str
    attributes: dict[str, str]
    children: set[str] = Factory(set)
    cases: int = 0
    repeats: int = 0  # cases with no outcome whose id came again at once
    last_clean_id: str | None = None

    @property
    def test_id(self) -> str:
        parts = (self.attributes.get(key, "") for key in ("classname", "name"))
        return "::".join(dict.fromkeys(filter(None, parts))) or "(unnamed)"

    @property
    def reruns(self) -> int:
        """pytest lists each earlier attempt as a clean case, and leaves it out of its total.

        Other runners allow tests to share a name, so a repeat alone does not show a rerun.
        """
        declared = self.attributes.get("tests", "")
        if not declared.isdecimal():
            return 0
        return max(0, min(self.repeats, self.cases - int(declared)))

    def hold(self, case: "_Element") -> None:
        self.cases += 1
        self.repeats += case.test_id == self.last_clean_id
        self.last_clean_id = None if case.broke or case.was_skipped else case.test_id

    @property
    def was_skipped(self) -> bool:
        status = self.attributes.get("status")
        return "skipped" in self.children or status in ("notrun", "disabled", "skipped")

    @property
    def broke(self) -> bool:
        # <flakyFailure> and <rerunFailure> record other attempts, and decide nothing.
        return bool(self.children & {"failure", "error"})


@define
class _Report:
    tally: Tally = Factory(Tally)
    open: list[_Element] = Factory(list)
    declares_tests: bool = False

    def enter(self, tag: str, attributes: dict[str, str]) -> None:
        if self.open:
            self.open[-1].children.add(tag)
        elif tag not in ("testsuites", "testsuite"):
            raise _refusal(f"starts with <{tag[:40]}>, not <testsuites> or <testsuite>")
        if len(self.open) == MAX_DEPTH:
            raise _refusal(f"is nested more than {MAX_DEPTH} deep")
        self.declares_tests |= attributes.get("tests", "0") != "0"
        self.open.append(_Element(tag, attributes))

    def leave(self, tag: str) -> None:
        element = self.open.pop()
        self.tally.passed -= element.reruns
        if tag == "testcase":
            self.open[-1].hold(element)
        if tag in ("testcase", "testsuite") and element.broke:
            self.tally.failed += 1
            self.tally.name_failure(element.test_id)
        elif tag == "testcase":
            if element.was_skipped:
                self.tally.skipped += 1
            else:
                self.tally.passed += 1

    def finish(self) -> Tally:
        if self.declares_tests and self.tally.is_empty:
            raise _refusal("declares tests but lists no <testcase>")
        return self.tally
