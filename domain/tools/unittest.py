"""Python's unittest, and runners built on it such as Django's."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import ClassVar

from upheld.domain.evidence.ids import TestId
from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.summaries import (
    NUMBER,
    Handler,
    Layout,
    LineMatch,
    SummaryReader,
    Tally,
)
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.python import environment_of, find_test_files
from upheld.domain.tools.tool import Options, Results, Tool

_MAX_REPORTED = 10_000
_FAILED_IMPORT = "unittest.loader._FailedTest."
_LAYOUT = Layout(
    end=r"={70}|Ran \d+ .*|Std(?:out|err):",
    place=r'  File "((?!.*/unittest/\w+\.py).+)", line (\d+).*',
    assertion=r"([\w.]+: .*|[\w.]+(?:Error|Exception)|[-+] .*)",
)


class _UnittestOutput(SummaryReader):
    cues = ("Ran ", "OK", "FAIL", "ERROR", "NO TESTS RAN", "UNEXPECTED", "Stdout:", "Stderr:")

    def __init__(self) -> None:
        super().__init__()
        self._ran: int | None = None
        self._reported: list[str] = []  # one id for each failure, nested runs' included
        self._tracebacks = Tally()
        self._echoing = False
        self._last_nested: Tally | None = None

    @property
    def quoting(self) -> bool:
        return bool(self._reported)

    def finish(self) -> Tally | None:
        if self._last_nested:  # nothing enclosed it after all
            self.count(self._last_nested)
            self._last_nested = None
        return self.total

    def _failure(self, line: LineMatch) -> None:
        method, where = line[1], line[2]
        if len(self._reported) < _MAX_REPORTED:
            # Before Python 3.11 the brackets held the class alone.
            self._reported.append(where if where.endswith(f".{method}") else f"{where}.{method}")
            self.explain(self._tracebacks, self._reported[-1], _LAYOUT)

    def _captured(self, _: LineMatch) -> None:
        # With --buffer a failing test's output comes twice: at once, and under its failure.
        self._echoing = not self._reported

    def _size(self, line: LineMatch) -> None:
        self._ran = int(line[1])

    def _result(self, line: LineMatch) -> None:
        if self._ran is None:
            return
        n = {key: int(value) for key, value in re.findall(rf"(\w[a-z ]*)=({NUMBER})", line[0])}
        run = Tally(
            failed=sum(n.get(key, 0) for key in ("failures", "errors", "unexpected successes")),
            skipped=n.get("skipped", 0) + n.get("expected failures", 0),
        )
        # A summary accounts for the latest failures. Any left over belong to an enclosing run.
        first = max(0, len(self._reported) - run.failed)
        self._reported, own = self._reported[:first], dict.fromkeys(self._reported[first:])
        for test_id in own:
            run.name_failure(test_id)
        run.details, run.found_none = self._tracebacks.details, self._ran == 0
        # Failures are counted by subtest, but "Ran" counts methods.
        run.passed = max(0, self._ran - run.skipped - (len(own) or run.failed))
        self._ran, self._last_nested = None, None
        if self._reported or self._echoing:
            self._last_nested = run
        else:
            self.count(run)

    lines: ClassVar[dict[str, Handler]] = {
        r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): ([\w.]+) \((\w+\.[\w.<>]+)\)(?: .*)?": _failure,
        r"Std(?:out|err):": _captured,
        rf"Ran ({NUMBER}) tests? in [\d.]+s": _size,
        r"(?:OK|FAILED|NO TESTS RAN)(?: \([a-z =\d,]+\))?": _result,
    }


def _test_id(text: str) -> TestId:
    """`shop.test_cart.Totals.test_tax` is a module, its classes and a method."""
    module_that_failed = text.removeprefix(_FAILED_IMPORT)
    if module_that_failed != text:
        return TestId(text, _file_of(module_that_failed.split(".")))
    *path, name = text.split(".")
    if not path or name == "py" or not re.fullmatch(r"[\w.<>]+", text):
        return TestId(text, name=text)  # another runner's
    if name.endswith("Module"):  # setUpModule
        return TestId(text, _file_of(path))
    # Only convention tells a class from a module. The last is a class in any case.
    classes = (depth for depth, part in enumerate(path) if depth and part[:1].isupper())
    depth = next(classes, len(path) - 1)
    return TestId(text, _file_of(path[:depth]), tuple(path[depth:]), name)


def _file_of(module: list[str]) -> str:
    return "" if module in ([], ["__main__"]) else "/".join(module) + ".py"


def _propose_django(folder: Folder) -> Iterator[Proposal]:
    if folder.has("manage.py") and find_test_files(folder):
        environment = environment_of(folder)
        yield environment.proposal(Kind.TESTS, f"{environment.python} manage.py test")


def _propose(folder: Folder) -> Iterator[Proposal]:
    if files := find_test_files(folder):
        environment, options = environment_of(folder), _discovery_options(folder, files[0])
        yield environment.proposal(
            Kind.TESTS, f"{environment.python} -m unittest discover{options}"
        )


def _discovery_options(folder: Folder, test_file: str) -> str:
    """unittest descends only into packages, and looks only for test*.py."""
    start, name = posixpath.split(test_file)
    while start and "__init__.py" in folder.names(start):
        start = posixpath.dirname(start)
    where = f" -s {shlex.quote(start)}" if start else ""
    return where + ("" if name.startswith("test") else " -p '*_test.py'")


TOOLS = (
    Tool(
        "manage.py test",
        Kind.TESTS,
        options=Options(
            filters="-k|-p|--pattern|--tag|--exclude-tag", valued="--settings", takes_modules=True
        ),
        propose=_propose_django,
    ),
    Tool(
        "unittest",
        Kind.TESTS,
        spoken=("unittest",),
        results=Results(
            "unittest",
            (_UnittestOutput,),
            _test_id,
            sums_up_once=True,
        ),
        options=Options(
            cosmetic="-[vqb]|--verbose|--quiet|--buffer",
            filters="-k|-p|--pattern",
            verbs="discover",
            takes_modules=True,
        ),
        propose=_propose,
    ),
)
