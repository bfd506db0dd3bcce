"""Which test a runner means. Each tool parses the ids that it prints; pins keep the text."""

import posixpath
import re
from collections.abc import Callable

from attrs import frozen

Versions = Callable[[str], tuple[str, str]]  # a file's text before a change, and after it

_LEVELS = r"::| > | › "
_PARAMETERS = r"(?<=\w)(?:\[.*\]|\([^()]*\))$"  # `test_add[1-2]`, `adds(int)`
_SOURCE_FILE = r".*\.(?:py|[cm]?[jt]sx?|go|rs|rb|php|exs|java|kt|cs|swift|feature)"


@frozen
class TestId:
    """What an id does not tell is empty. One with no name is a file or package that failed."""

    text: str  # as it was printed
    file: str = ""  # as the runner saw it, so perhaps not from the root of the work tree
    groups: tuple[str, ...] = ()  # the classes, suites or modules around it, outermost first
    name: str = ""  # without its parameters
    package: str = ""  # where a runner gives no file, a path that ends as its folder's does

    @property
    def places(self) -> set[str]:
        """What else a person may call it by: its file's name, or that of a group around it."""
        file = posixpath.basename(self.file)
        places = {file, *self.groups}
        if file.endswith(".py"):
            places.add(file.removesuffix(".py"))
        if not self.name:
            places.add(posixpath.basename(self.package))
        return places - {"", "test", "tests"}

    def is_among(self, path: str, cwd: str, versions: Versions) -> bool:
        """Whether it is one of the tests that a change to `path` wrote, for a run in `cwd`.

        A full path settles that. Part of a path, or none, may fit many files, and so the change
        must also have added the test's name to this one.
        """
        if self.file and path == posixpath.normpath(posixpath.join(cwd, self.file)):
            return True
        if not self._may_lie_in(path, cwd):
            return False
        if not self.name:
            return True
        before, after = versions(path)
        return self._is_defined_in(after) and not self._is_defined_in(before)

    def _may_lie_in(self, path: str, cwd: str) -> bool:
        if self.file:
            return f"/{path}".endswith(f"/{self.file}") or self.file.endswith(f"/{path}")
        if not re.search(r"(?i)test|spec|\.rs$", path):  # Rust keeps tests beside the source
            return False
        if not self.package:
            return bool(self.name)
        folder = posixpath.dirname(path) or "."
        if folder == cwd:  # a module's top package is named for the module, not for its folder
            return bool(self.name)
        return posixpath.basename(folder) == posixpath.basename(self.package)

    def _is_defined_in(self, source: str) -> bool:
        """As a function's name, or as a title in quotes."""
        name = re.escape(self.name)
        return bool(re.search(rf"""\b{name}\s*\(|["'`]{name}["'`]""", source))


def split_id(text: str) -> TestId:
    """Reads the usual form: a file, a package or a dotted path, then groups, then a name.

    It also serves JUnit reports, which any runner may write, and the runners of later releases.
    """
    first, *rest = re.split(_LEVELS, re.sub(_PARAMETERS, "", text))
    if re.fullmatch(_SOURCE_FILE, first):
        return TestId(text, first, tuple(rest[:-1]), rest[-1] if rest else "")
    if rest and re.fullmatch(r"\S+/\S+", first):
        return TestId(text, "", tuple(rest[:-1]), rest[-1], package=first)
    outer: list[str] = first.split(".") if re.fullmatch(r"\w+(?:\.\w+)+", first) else [first]
    *groups, name = outer + rest
    return TestId(text, "", tuple(groups), name)
