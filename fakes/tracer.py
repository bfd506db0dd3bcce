"""A tracer that is told what the tests run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from attrs import field, frozen

from upheld.domain.change.trace.model import FileTrace, Trace, TracedTest
from upheld.domain.change.trace.outline import has_statements, statements_of
from upheld.ports.tracer import Watch


class FakeTracer:
    """The `tests` run and open everything, but for the functions and files in `unrun`."""

    def __init__(self) -> None:
        self.unrun: set[str] = set()
        self.installed: set[str] = set()  # files of which another copy is loaded
        self.tests: set[TracedTest] = set()

    @contextmanager
    def watching(self, files: Mapping[str, bytes], variables: Mapping[str, str]) -> Iterator[Watch]:
        yield _Seen({path: self._of(path, content) for path, content in files.items()})

    def _of(self, path: str, content: bytes) -> FileTrace:
        tests = frozenset(self.tests)
        if path in self.unrun or path in self.installed:
            return FileTrace(has_other_copy=path in self.installed)
        if not has_statements(path):
            return FileTrace(is_reached=True, opened_by=tests)
        ran = {
            each.spot: tests
            for each in statements_of(path, content) or ()
            if not (each.function and each.function.name in self.unrun)
        }
        return FileTrace(is_reached=True, ran=ran)


@frozen
class _Seen:
    trace: Trace
    variables: Mapping[str, str] = field(factory=dict)
    folder: str = "/probes"

    def seen(self) -> Trace:
        return self.trace
