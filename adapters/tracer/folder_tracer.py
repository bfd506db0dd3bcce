"""The adapter itself, and the list of its runtimes."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory

from attrs import frozen

from upheld.adapters.tracer.go import GO
from upheld.adapters.tracer.logs import read_trace
from upheld.adapters.tracer.node import NODE
from upheld.adapters.tracer.plan import plan_for, prepare
from upheld.adapters.tracer.python import PYTHON
from upheld.domain.change.trace.model import Trace
from upheld.ports.tracer import Watch

RUNTIMES = (PYTHON, NODE, GO)


class FolderTracer:
    @contextmanager
    def watching(self, files: Mapping[str, bytes], variables: Mapping[str, str]) -> Iterator[Watch]:
        with ExitStack() as stack:
            try:
                made = TemporaryDirectory(prefix="upheld-trace-", ignore_cleanup_errors=True)
                folder = os.path.realpath(stack.enter_context(made))
                added = prepare(folder, plan_for(files), RUNTIMES, variables)
            except OSError:  # a full disk, say: the command runs untraced
                folder, added = os.devnull, {}
            yield _Watch(folder, added, files)


@frozen
class _Watch:
    folder: str
    variables: Mapping[str, str]
    _files: Mapping[str, bytes]

    def seen(self) -> Trace:
        try:
            for conclude in filter(None, (runtime.conclude for runtime in RUNTIMES)):
                conclude(self.folder, self._files)
        except OSError:
            return {}
        return read_trace(self.folder, self._files, RUNTIMES)
