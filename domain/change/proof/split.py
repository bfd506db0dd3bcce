"""A change, divided into tests and source, and the variants that have only one of the two."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from upheld.domain.change.proof.canary import can_hold_canary
from upheld.domain.change.proof.changed_tests import ChangedTests
from upheld.domain.change.proof.code import does_nothing, inline_tests, is_same_code
from upheld.domain.files import FileRole, declares_dependencies, role_of, text_of
from upheld.domain.trees import Variant

_RUST_TEST = rb"#\[(?:\w+::)*test\b"


class ChangedFile(NamedTuple):
    origin: str  # the tree that has its earlier content
    before: bytes | None  # None for no file
    after: bytes | None
    is_read: bool = True  # false if it is too large to have been kept; it then seems empty


class SplitChange:
    """Rust keeps tests inside source files, so such a file may belong to both parts."""

    def __init__(
        self, tree: str, files: Mapping[str, ChangedFile], submodules: Sequence[str] = ()
    ) -> None:
        self.submodules = submodules  # changed ones, which every variant has as they are now
        self.tree = tree
        self.files = files
        self.source: list[str] = []
        self.tests: list[str] = []
        self._mixed: dict[str, tuple[bytes, bytes]] = {}  # without its source edits; without tests'
        for path, file in sorted(files.items()):
            if role_of(path) is FileRole.TESTS:
                self.tests += [path] if _differs(path, file, file.before, file.after) else []
            elif role_of(path) is FileRole.SOURCE:
                self._divide(path, file)

    def within(self, is_input: Callable[[str], bool]) -> "SplitChange":
        """The part of it that one check depends on."""
        files = {path: file for path, file in self.files.items() if is_input(path)}
        return (
            self
            if len(files) == len(self.files)
            else SplitChange(self.tree, files, self.submodules)
        )

    def parsed(self) -> "SplitChange":
        """Itself, once every file that a question may need has been parsed."""
        _ = self.changed_tests, self.inseparable, self.inert
        return self

    @cached_property
    def inert(self) -> set[str]:
        """The source files of which no test could tell that they are loaded."""
        files = ((path, self.files[path].after) for path in filter(can_hold_canary, self.source))
        return {path for path, content in files if not content or does_nothing(path, content)}

    @cached_property
    def changed_tests(self) -> ChangedTests:
        files = ((path, self.files[path]) for path in self.tests)
        return ChangedTests({path: (file.before, file.after) for path, file in files})

    @cached_property
    def inseparable(self) -> list[str]:
        """Files whose changed tests would be undone together with their source."""
        return [path for path in self.source if self._tests_go_with_source(path)]

    @property
    def manifests(self) -> list[str]:
        """What changed of the dependencies, which every variant has as they are installed now."""
        return [*filter(declares_dependencies, self.files), *self.submodules]

    @property
    def whole(self) -> Variant:
        return Variant(self.tree)

    @property
    def without_source(self) -> Variant:
        rewritten = {path: versions[0] for path, versions in self._mixed.items()}
        return self._undoing(self.source, rewritten)

    @property
    def without_tests(self) -> Variant:
        rewritten = {path: versions[1] for path, versions in self._mixed.items()}
        return self._undoing(self.tests, rewritten)

    @property
    def tests_alone(self) -> Variant:
        """Settings, prose and comments are put back together with the source."""
        others = [path for path in self.files if role_of(path) is not FileRole.TESTS]
        undone = [path for path in others if path not in self.tests]
        return self._undoing(undone, self.without_source.rewritten)

    @property
    def base(self) -> Variant:
        """Settings and prose are put back too."""
        return self._undoing(self.files, {})

    def adds_name(self, name: str) -> bool:
        """Whether the source now has this word or module, and did not before."""
        return (False, True) in self._presence_of(name)

    def removes_name(self, name: str) -> bool:
        return (True, False) in self._presence_of(name)

    def _presence_of(self, name: str) -> Iterator[tuple[bool, ...]]:
        """For each source file, whether it had the word before, and whether it has it now."""
        word = re.compile(rf"\b{re.escape(name)}\b")
        for path in self.source:
            yield tuple(
                content is not None and bool(word.search(f"{path} {text_of(content)}"))
                for content in (self.files[path].before, self.files[path].after)
            )

    def _divide(self, path: str, file: ChangedFile) -> None:
        (old_source, old_tests), (new_source, new_tests) = (
            inline_tests(path, content or b"") for content in (file.before, file.after)
        )
        changes_source = _differs(path, file, old_source, new_source)
        changes_tests = not is_same_code(path, old_tests, new_tests)
        self.source += [path] if changes_source else []
        self.tests += [path] if changes_tests and file.after is not None else []
        if changes_source and path in self.tests:
            self._mixed[path] = (old_source + new_tests, new_source + old_tests)

    def _tests_go_with_source(self, path: str) -> bool:
        file = self.files[path]
        if path in self._mixed and file.before is None:  # the old source has no such module
            return True
        old, new = (inline_tests(path, each or b"")[0] for each in (file.before, file.after))
        return len(re.findall(_RUST_TEST, new)) > len(re.findall(_RUST_TEST, old))

    def _undoing(self, paths: Iterable[str], rewritten: Mapping[str, bytes]) -> Variant:
        undone = {path: self.files[path].origin for path in paths if path not in rewritten}
        return Variant(self.tree, undone, rewritten)


def _differs(path: str, file: ChangedFile, old: bytes | None, new: bytes | None) -> bool:
    """Whether the change can matter to a run. Equal contents mean that the file's mode changed."""
    if not file.is_read or file.before is None or file.after is None or file.before == file.after:
        return True
    return not is_same_code(path, old or b"", new or b"")
