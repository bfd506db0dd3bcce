"""What experiments need to know of the changed tests: which to run, and which should need it."""

from collections.abc import Callable, Iterator

from upheld.domain.change.languages.model import Test
from upheld.domain.change.model import Change, FileChange, TestPair
from upheld.domain.evidence.ids import TestId
from upheld.domain.files import can_be_run_alone, is_conftest, is_named_as_test, language_of


class ChangedTests:
    """`change` is the part of a change that alters tests."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._files = change.files.values()
        self._old = [pair.before for pair in change.tests if pair.before]
        self._new = change.tests_now()
        self.added = change.tests_now(lambda pair: pair.before is None)
        self.edited = change.tests_now(lambda pair: pair.is_edited)
        self.reworded = change.tests_now(_is_reworded)

    @property
    def new_files(self) -> list[str]:
        """The changed files that a runner can be given now."""
        return [file.path for file in self._files if file.after is not None and _can_run(file)]

    @property
    def old_files(self) -> list[str]:
        """Those that it could be given before."""
        return [file.path for file in self._files if file.before is not None and _can_run(file)]

    @property
    def new_names(self) -> dict[str, set[str]]:
        """The added and edited tests, for each file that asks nothing else that is new."""
        unseen = {path for path, test in self.demands() if test is None}
        names: dict[str, set[str]] = {}
        for test in (*self.added, *self.edited):
            if test.path not in unseen:
                names.setdefault(test.path, set()).add("::".join([*test.groups, test.name]))
        return names

    @property
    def helpers(self) -> list[str]:
        """The changed files that only serve tests: fixtures, samples and the like."""
        return [file.path for file in self._files if not _can_run(file)]

    @property
    def reaches_other_tests(self) -> bool:
        """Whether a helper or a fixture changed, which any test may use."""
        return any(
            not _can_run(file) and (file.before is not None or is_conftest(file.path))
            for file in self._files
        )

    @property
    def are_only_added(self) -> bool:
        """Whether each old file is as it was, but for new tests. It is known only for Python."""
        old_files = (file for file in self._files if file.before is not None)
        return not self.reaches_other_tests and all(map(self._only_gains_tests, old_files))

    @property
    def extra(self) -> list[Test]:
        """The added tests, if a runner's count must rise by them: none went, none is a subtest."""
        for pair in self._change.tests:
            was, now = pair.before, pair.after
            runs_alike = was and now and (was.cases, was.marks) == (now.cases, now.marks)
            if was and not (pair.is_in_place and runs_alike):
                return []
        names = {test.name for test in self._new}
        return [test for test in self.added if names.isdisjoint(test.groups)]

    def demands(self) -> Iterator[tuple[str, Test | None]]:
        """Each place that asks something new of the code: a file, and the test if that is known.

        Tests that were only moved, tidied or removed are not expected to fail on the old source.
        """
        extended = self._change.tests_now(lambda pair: pair.is_edited and pair.asks_more)
        yield from ((test.path, test) for test in (*self.added, *extended))
        explained = {test.path for test in (*self.added, *self.edited)}
        for file in self._files:
            if file.path not in explained and self._gains_unseen_tests(file):
                yield file.path, None

    def find(self, failed: TestId) -> Test | None:
        """The test of that name, as it is now or else as it was, if it lies in a changed file."""
        for test in (*self._new, *self._old):
            in_file = not failed.file or f"/{failed.file}".endswith(f"/{test.path}")
            if is_called(test, failed) and (in_file or test.path.endswith(f"/{failed.file}")):
                return test
        return None

    def is_as_it_was(self, test: TestId) -> bool:
        known = self.find(test)
        return known is None or not (known in (*self.added, *self.edited) or self.is_gone(known))

    def only_follow(self, is_removed: Callable[[str], bool]) -> bool:
        """Whether old tests changed, or went, only where they used names that the source lost."""
        for was, now in ((pair.before, pair.after) for pair in self._change.tests if pair.before):
            if now is None:
                follows = any(map(is_removed, filter(str.isidentifier, set(was.body))))
            else:
                follows = (was.cases, len(was.body)) == (now.cases, len(now.body)) and all(
                    old == new or (old.isidentifier() and is_removed(old))
                    for old, new in zip(was.body, now.body, strict=True)
                )
            if not follows:
                return False
        return bool(self._old) and not self.reaches_other_tests

    def is_gone(self, test: Test) -> bool:
        return test not in self._new

    def _only_gains_tests(self, file: FileChange) -> bool:
        old, new = file.code
        if language_of(file.path) != "py" or old is None or new is None:
            return False
        added = {test.line for test in self.added if test.path == file.path}
        return old.parts == tuple(part for part in new.parts if part.function_line not in added)

    def _gains_unseen_tests(self, file: FileChange) -> bool:
        """As a function that asserts and is no test does, or a file that cannot be parsed."""
        if file.test_files is None:
            old_lines, new_lines = (content.splitlines() for content in file.contents)
            return is_named_as_test(file.path) and len(new_lines) > len(old_lines)
        old, new = file.test_files
        earlier = (each.test_files[0] for each in self._files if each.test_files)
        known = {assertions for each in earlier for assertions in each.helpers.values()}
        asserting = (name for name, each in new.helpers.items() if each and each not in known)
        return _can_run(file) and any(name not in old.helpers for name in asserting)


def _is_reworded(pair: TestPair) -> bool:
    was, now = pair.before, pair.after
    if not (was and now and pair.is_edited):
        return False
    return len(now.assertions) <= len(was.assertions) and len(now.cases) <= len(was.cases)


def is_called(test: Test, failed: TestId) -> bool:
    return test.name in (failed.name, *failed.groups) or failed.text.endswith(f" {test.name}")


def _can_run(file: FileChange) -> bool:
    holds_tests = any(version.tests for version in file.test_files or ())
    return can_be_run_alone(file.path, holds_tests=holds_tests)
