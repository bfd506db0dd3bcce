"""A change: its files before and after, each parsed once, and its tests, paired once."""

import re
from collections.abc import Callable, Mapping
from itertools import chain

from attrs import Factory, evolve, field, frozen

from upheld.domain.change.languages import MAX_PARSED_BYTES, has_parser, holds_test_code
from upheld.domain.change.languages.model import Code, Parsed, Test, TestFile, literals
from upheld.domain.files import FileRole, is_test_file, language_of, role_of, text_of

_RUST_TEST_ATTRIBUTE = rb"#!?\s*\[[^\]\[]*test"
_GENERATED = rb"(?i)@generated|do not edit|auto-?generated"
_LEAST_MINIFIED = 2000  # bytes
_MINIFIED_LINE = 500  # bytes, on average


@frozen
class FileChange:
    path: str
    before: bytes | None  # None for no file
    after: bytes | None
    origin: str = ""  # the tree that has its earlier content
    is_kept: bool = True  # false if its content is not to be had; it then seems empty
    parsed: tuple[Parsed, Parsed] | None = None  # before and after
    role: FileRole = field(default=Factory(lambda self: role_of(self.path), takes_self=True))

    @classmethod
    def not_kept(cls, path: str, origin: str) -> "FileChange":
        return cls(path, b"", b"", origin, is_kept=False)

    @property
    def contents(self) -> tuple[bytes, bytes]:
        """Before and after, where no file is an empty one."""
        return self.before or b"", self.after or b""

    @property
    def texts(self) -> tuple[str, str]:
        return text_of(self.before or b""), text_of(self.after or b"")

    @property
    def size(self) -> int:
        """In bytes, of its larger version."""
        return max(map(len, self.contents))

    @property
    def is_handwritten(self) -> bool:
        """Going by its first version, so that no edit can make a file pass for generated."""
        content = self.before or self.after or b""
        is_minified = len(content) > max(_LEAST_MINIFIED, _MINIFIED_LINE * content.count(b"\n"))
        return not (is_minified or re.search(_GENERATED, content[:500]))

    @property
    def is_collected(self) -> bool:
        """Whether a runner takes tests from it by default. Cargo takes them from any file."""
        return is_test_file(self.path) or (
            language_of(self.path) == "rs"
            and any(re.search(_RUST_TEST_ATTRIBUTE, content) for content in self.contents)
        )

    @property
    def is_worth_parsing(self) -> bool:
        if not (self.is_kept and has_parser(self.path)):
            return False
        if (self.role is FileRole.TESTS or self.is_collected) and self.size <= MAX_PARSED_BYTES:
            return True
        return (self.role is FileRole.SOURCE or holds_test_code(self.path)) and self.is_handwritten

    @property
    def code(self) -> tuple[Code | None, Code | None]:
        return (self.parsed[0].code, self.parsed[1].code) if self.parsed else (None, None)

    @property
    def alters_code(self) -> bool:
        """Whether more changed than layout, comments and Rust's test modules. In doubt, it did.

        Equal contents mean that the file's mode changed.
        """
        old, new = self.code
        if not (old and new) or None in (self.before, self.after) or self.before == self.after:
            return True
        return old.parts != new.parts

    @property
    def alters_test_modules(self) -> bool:
        old, new = (each.test_digest if each else b"" for each in self.code)
        return old != new

    @property
    def test_files(self) -> tuple[TestFile, TestFile] | None:
        """Before and after."""
        if self.parsed is None or not holds_test_code(self.path) or self.size > MAX_PARSED_BYTES:
            return None
        old, new = self.parsed
        return old.tests or TestFile(), new.tests or TestFile()


@frozen
class TestPair:
    """A test and what it became, through a rename, a move or an edit."""

    before: Test | None  # None if it is new
    after: Test | None  # None if it is gone

    @property
    def path(self) -> str:
        return next(test.path for test in (self.after, self.before) if test)

    @property
    def is_edited(self) -> bool:
        was, now = self.before, self.after
        return bool(was and now and (was.body, was.cases) != (now.body, now.cases))

    @property
    def is_in_place(self) -> bool:
        """Whether it has the file and the title that it had."""
        was, now = self.before, self.after
        return bool(was and now and (was.path, was.title) == (now.path, now.title))

    @property
    def asks_more(self) -> bool:
        """It is new, has more assertions or cases, or tries a value that it did not."""
        was, now = self.before, self.after
        if was is None or now is None or not self.is_edited:
            return was is None
        if len(now.assertions) > len(was.assertions) or len(now.cases) > len(was.cases):
            return True
        old, new = (literals(tuple(chain(test.body, *test.cases))) for test in (was, now))
        return not new <= old


@frozen
class Change:
    files: Mapping[str, FileChange]  # by path, in order
    tests: tuple[TestPair, ...] = ()  # all in those files, whether or not they changed
    late: frozenset[str] = frozenset()  # files that were not parsed, for want of time

    def within(self, has_path: Callable[[str], bool]) -> "Change":
        """Some of its files. A test that moved across their border is then new, or gone."""
        files = {path: file for path, file in self.files.items() if has_path(path)}
        sides = (
            [test if test and test.path in files else None for test in (pair.before, pair.after)]
            for pair in self.tests
        )
        tests = tuple(TestPair(*each) for each in sides if any(each))
        return evolve(self, files=files, tests=tests, late=self.late.intersection(files))

    def tests_now(self, which: Callable[[TestPair], bool] = lambda _: True) -> list[Test]:
        return [pair.after for pair in self.tests if pair.after and which(pair)]

    @property
    def changed_test_files(self) -> tuple[str, ...]:
        """Test files that were added or changed, and source files whose own tests were."""
        others = {p.path for p in self.tests if p.after and (p.is_edited or not p.is_in_place)}
        return tuple(
            path
            for path, file in self.files.items()
            if file.after not in (None, file.before)
            and (is_test_file(path) or (path in others and file.is_collected))
        )
