"""Tracing an agent's own run of Python tests. The folder of its probes is in the spool."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from stat import S_ISREG
from typing import TYPE_CHECKING

from upheld.adapters.tracer.plan import plan_for, write_plan
from upheld.adapters.tracer.python import PYTHON, probe_python

if TYPE_CHECKING:
    from upheld.domain.change.trace.model import Trace

_MOST_FILES = 200
_MAX_FILE_BYTES = 1 << 20
_MAX_PLAN_BYTES = 1 << 20


def set_probes(
    folder: str, root: str, paths: Iterable[str], variables: Mapping[str, str]
) -> dict[str, str]:
    """The variables to add. To tell programs from other files takes too long to import here."""
    python_first = sorted(paths, key=lambda path: not path.endswith(".py"))
    plan = plan_for(dict(islice(_contents(root, python_first), _MOST_FILES)))
    if not plan:
        return {}
    os.mkdir(folder, 0o700)
    write_plan(folder, plan)
    return probe_python(folder, plan, variables)


def seen_by_probes(folder: str) -> "Trace | None":
    from upheld.adapters.tracer.logs import read_trace

    with suppress(OSError, ValueError, RecursionError):
        with open(os.open(f"{folder}/plan.json", os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            plan = json.loads(file.read(_MAX_PLAN_BYTES) or b"")
        if isinstance(plan, dict):
            return read_trace(folder, [*filter(PYTHON.watches, plan)], [PYTHON])
    return None


def _contents(root: str, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    for path in paths:
        with suppress(OSError):
            status = os.lstat(f"{root}/{path}")
            if S_ISREG(status.st_mode) and 0 < status.st_size <= _MAX_FILE_BYTES:
                with open(f"{root}/{path}", "rb") as file:
                    yield path, file.read()
