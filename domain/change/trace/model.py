"""What one traced run showed."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from attrs import field, frozen


class Spot(NamedTuple):
    """Where a statement starts."""

    line: int
    order: int = 0  # among the statements that start on that line


class TracedTest(NamedTuple):
    """A test, as its runner would be asked for it. What is not known is empty."""

    file: str  # from the folder of the check, or absolute
    name: str = ""


@frozen(kw_only=True)
class FileTrace:
    is_reached: bool = False  # it was loaded, or opened
    ran: Mapping[Spot, frozenset[TracedTest]] = field(
        factory=dict
    )  # no test: at import, or unknown
    opened_by: frozenset[TracedTest] = frozenset()
    has_other_copy: bool = False  # a module of its name was loaded, with other content

    def __or__(self, other: "FileTrace") -> "FileTrace":
        none = frozenset[TracedTest]()
        return FileTrace(
            is_reached=self.is_reached or other.is_reached,
            ran={
                spot: self.ran.get(spot, none) | other.ran.get(spot, none)
                for spot in {*self.ran, *other.ran}
            },
            opened_by=self.opened_by | other.opened_by,
            has_other_copy=self.has_other_copy or other.has_other_copy,
        )


Trace = Mapping[str, FileTrace]  # by path. It says nothing of a file that it lacks


def merged(traces: Iterable[Trace]) -> dict[str, FileTrace]:
    files: dict[str, FileTrace] = {}
    for trace in traces:
        files |= {
            path: files[path] | file if path in files else file for path, file in trace.items()
        }
    return files


def trace_to_json(trace: Trace) -> dict[str, Any]:
    """Each test is written once, and then by its number."""
    sets = [each for file in trace.values() for each in (file.opened_by, *file.ran.values())]
    numbers = {test: number for number, test in enumerate(sorted(frozenset().union(*sets)))}
    files = {
        path: {
            "is_reached": file.is_reached,
            "ran": [[*spot, [numbers[test] for test in tests]] for spot, tests in file.ran.items()],
            "opened_by": [numbers[test] for test in file.opened_by],
            "has_other_copy": file.has_other_copy,
        }
        for path, file in trace.items()
    }
    return {"tests": [*numbers], "files": files}


def trace_from_json(stored: Mapping[str, Any]) -> Trace:
    tests = [TracedTest(*each) for each in stored["tests"]]

    def numbered(numbers: Iterable[int]) -> frozenset[TracedTest]:
        return frozenset(tests[number] for number in numbers)

    return {
        path: FileTrace(
            is_reached=file["is_reached"],
            ran={Spot(line, order): numbered(numbers) for line, order, numbers in file["ran"]},
            opened_by=numbered(file["opened_by"]),
            has_other_copy=file["has_other_copy"],
        )
        for path, file in stored["files"].items()
    }
