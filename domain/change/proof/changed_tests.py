"""What a change did to the tests, as far as their text shows."""

from collections.abc import Iterator, Mapping
from itertools import chain
from posixpath import splitext

from upheld.domain.change.proof.code import only_adds_functions
from upheld.domain.change.weakening.languages import READERS, read_versions
from upheld.domain.change.weakening.model import Test, TestFile, literals
from upheld.domain.change.weakening.paths import MAX_SOURCE_BYTES
from upheld.domain.evidence.ids import TestId
from upheld.domain.files import can_be_run_alone, is_named_as_test, text_of

Versions = tuple[bytes | None, bytes | None]  # before and after; None for no file


class ChangedTests:
    def __init__(self, files: Mapping[str, Versions]) -> None:
        self._files = files
        self._read = {path: read for path, each in files.items() if (read := _read(path, each))}
        self._old = [test for old, _ in self._read.values() for test in old.tests]
        self._new = [test for _, new in self._read.values() for test in new.tests]
        by_title = {(test.path, test.title): test for test in self._old}
        differing = _neither_kept_nor_moved(self._old, self._new)
        self.added = [test for test in differing if (test.path, test.title) not in by_title]
        self.edited = [test for test in differing if (test.path, test.title) in by_title]
        self._extended = [
            test for test in self.edited if _asks_more(by_title[test.path, test.title], test)
        ]

    @property
    def new_files(self) -> list[str]:
        """The changed files that a runner can be given now."""
        return [p for p, (_, new) in self._files.items() if new is not None and self._can_run(p)]

    @property
    def old_files(self) -> list[str]:
        """Those that it could be given before."""
        return [p for p, (old, _) in self._files.items() if old is not None and self._can_run(p)]

    @property
    def reaches_other_tests(self) -> bool:
        """Whether a helper or a fixture changed, which any test may use."""
        return any(
            not self._can_run(path) and (old is not None or path.endswith("conftest.py"))
            for path, (old, _) in self._files.items()
        )

    @property
    def are_only_added(self) -> bool:
        """Whether each old file is as it was, but for new tests. It is known only for Python."""
        return not self.reaches_other_tests and all(
            path.endswith(".py")
            and only_adds_functions(old, new or b"", {t.line for t in self.added if t.path == path})
            for path, (old, new) in self._files.items()
            if old is not None
        )

    @property
    def extra(self) -> list[Test]:
        """The added tests, if a runner's count must rise by them: none went, none is a subtest."""
        now = {(test.path, test.title): test for test in self._new}
        kept = ((old, now.get((old.path, old.title))) for old in self._old)
        if not all(new and (new.cases, new.marks) == (old.cases, old.marks) for old, new in kept):
            return []
        names = {test.name for test in self._new}
        return [test for test in self.added if names.isdisjoint(test.groups)]

    def demands(self) -> Iterator[tuple[str, Test | None]]:
        """Each place that asks something new of the code: a file, and the test if that is known.

        Tests that were only moved, tidied or removed are not expected to fail on the old source.
        """
        yield from ((test.path, test) for test in (*self.added, *self._extended))
        explained = {test.path for test in (*self.added, *self.edited)}
        for path in sorted(self._files.keys() - explained):
            if self._gains_unseen_tests(path):
                yield path, None

    def find(self, failed: TestId) -> Test | None:
        """The test of that name, as it is now or else as it was, if it lies in a changed file."""
        for test in (*self._new, *self._old):
            in_file = not failed.file or f"/{failed.file}".endswith(f"/{test.path}")
            if is_called(test, failed) and (in_file or test.path.endswith(f"/{failed.file}")):
                return test
        return None

    def is_gone(self, test: Test) -> bool:
        return test not in self._new

    def _can_run(self, path: str) -> bool:
        holds_tests = any(each.tests for each in self._read.get(path, ()))
        return can_be_run_alone(path, holds_tests=holds_tests)

    def _gains_unseen_tests(self, path: str) -> bool:
        """As a function that asserts and is no test does, or a file that cannot be parsed."""
        if path not in self._read:
            old_lines, new_lines = ((each or b"").splitlines() for each in self._files[path])
            return is_named_as_test(path) and len(new_lines) > len(old_lines)
        old, new = self._read[path]
        known = {each for file, _ in self._read.values() for each in file.helpers.values()}
        asserting = (name for name, each in new.helpers.items() if each and each not in known)
        return self._can_run(path) and any(name not in old.helpers for name in asserting)


def is_called(test: Test, failed: TestId) -> bool:
    return test.name in (failed.name, *failed.groups) or failed.text.endswith(f" {test.name}")


def _read(path: str, versions: Versions) -> tuple[TestFile, TestFile] | None:
    old, new = (content or b"" for content in versions)
    if splitext(path)[1] not in (".py", *READERS) or max(len(old), len(new)) > MAX_SOURCE_BYTES:
        return None
    return read_versions(path, text_of(old), text_of(new))


def _neither_kept_nor_moved(old: list[Test], new: list[Test]) -> list[Test]:
    """A copy of a test that is still there has not moved, and so is a new one."""
    before, after = ({(t.path, t.title, t.body, t.cases) for t in tests} for tests in (old, new))
    left_their_place = {(body, cases) for _, _, body, cases in before - after}
    return [
        test
        for test in new
        if (test.path, test.title, test.body, test.cases) not in before
        and (test.body, test.cases) not in left_their_place
    ]


def _asks_more(old: Test, new: Test) -> bool:
    """It has more assertions or cases, or tries a value that it did not."""
    if len(new.assertions) > len(old.assertions) or len(new.cases) > len(old.cases):
        return True
    before, after = (tuple(chain(test.body, *test.cases)) for test in (old, new))
    return not literals(after) <= literals(before)
