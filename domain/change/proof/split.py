"""A change, divided into tests and source, and the variants that have only one of the two."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from upheld.domain.change.model import Change, FileChange
from upheld.domain.change.proof.canary import can_hold_canary
from upheld.domain.change.proof.changed_tests import ChangedTests
from upheld.domain.files import (
    FileRole,
    declares_dependencies,
    is_golden,
    is_snapshot,
    role_of,
    steers_checks,
    text_of,
)
from upheld.domain.trees import Variant

_DATA = (".csv", ".tsv", ".json", ".jsonl", ".yaml", ".yml", ".xml")
_RUST_TEST = r"#\[(?:\w+::)*test\b"
_WELL_KNOWN_MODULES = """pytest unittest doctest mock base64 calendar csv datetime decimal difflib
    fractions hashlib json math pathlib random secrets statistics string textwrap time uuid"""
_STARTS_OR_FEEDS_TESTS = (
    r"(?i)(?:^|/)(?:(?:site|user)customize\.py|[^/]*\.pth"
    r"|(?:(?:jest|vitest|mocha|tests?)[._-]?(?:setup|hooks)|setup[._-]?(?:tests?|jest|vitest))"
    r"\.[cm]?[jt]sx?|(?:samples?|(?:sample|test)[_-]?data)/.*\.(?:csv|json|txt|ya?ml|xml))$"
)


class SplitChange:
    """Rust keeps tests inside source files, so such a file may belong to both parts."""

    def __init__(self, tree: str, change: Change, submodules: Sequence[str] = ()) -> None:
        self.submodules = submodules  # changed ones, which every variant has as they are now
        self.tree = tree
        self.files = change.files
        self._change = change
        files = change.files.values()
        altered = [file for file in files if file.role is FileRole.SOURCE and file.alters_code]
        self._aids = [file.path for file in altered if _only_serves_tests(file)]
        self.source = [file.path for file in altered if file.path not in self._aids]
        self.tests = [file.path for file in files if _alters_tests(file)]
        self._mixed = {path: _halves(self.files[path]) for path in {*self.source} & {*self.tests}}

    def within(self, is_input: Callable[[str], bool]) -> "SplitChange":
        """The part of it that one check depends on."""
        part = self._change.within(is_input)
        is_whole = len(part.files) == len(self.files)
        return self if is_whole else SplitChange(self.tree, part, self.submodules)

    @cached_property
    def inert(self) -> set[str]:
        """The source files of which no test could tell that they are loaded."""
        return {p for p in filter(can_hold_canary, self.source) if _does_nothing(self.files[p])}

    @cached_property
    def changed_tests(self) -> ChangedTests:
        return ChangedTests(self._change.within({*self.tests}.__contains__))

    @cached_property
    def inseparable(self) -> list[str]:
        """Files whose changed tests would be undone together with their source."""
        return [path for path in self.source if self._tests_go_with_source(self.files[path])]

    @property
    def settings(self) -> list[str]:
        return [*filter(steers_checks, self.files)]

    @cached_property
    def harness(self) -> list[str]:
        """What bears on tests, and is neither a test, its expected output, nor code under test."""
        helpers = (p for p in self.changed_tests.helpers if role_of(p) is FileRole.TESTS)
        aids = [path for path in helpers if not (is_golden(path) or is_snapshot(path))]
        return sorted({*aids, *self._aids, *self.settings})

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
    def source_alone(self) -> Variant:
        """Tests are put back with the harness, since new ones may not load without it."""
        return self._undoing([*self.tests, *self.harness], self.without_tests.rewritten)

    @property
    def data(self) -> list[str]:
        return [path for path in self.source if path.endswith(_DATA)]

    @property
    def without_code(self) -> Variant:
        """The data of the source is left as it is now."""
        return self._undoing({*self.source} - {*self.data}, self.without_source.rewritten)

    @property
    def without_settings(self) -> Variant:
        return self._undoing(self.settings, {})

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

    def _tests_go_with_source(self, file: FileChange) -> bool:
        if file.path in self._mixed and file.before is None:  # the old source has no such module
            return True
        old, new = (len(re.findall(_RUST_TEST, source)) for source, _ in _parted(file))
        return new > old

    def _undoing(self, paths: Iterable[str], rewritten: Mapping[str, bytes]) -> Variant:
        undone = {path: self.files[path].origin for path in paths if path not in rewritten}
        return Variant(self.tree, undone, rewritten)


def _alters_tests(file: FileChange) -> bool:
    if file.role is FileRole.TESTS:
        return file.alters_code or file.alters_test_modules
    return file.role is FileRole.SOURCE and file.alters_test_modules and file.after is not None


def _only_serves_tests(file: FileChange) -> bool:
    """A new module with the name of a standard one, or the runner's, is loaded in its place."""
    module = file.path.removesuffix("/__init__.py").removesuffix(".py")
    is_shadow = module != file.path and module in _WELL_KNOWN_MODULES.split()
    return (is_shadow and file.before is None) or bool(re.search(_STARTS_OR_FEEDS_TESTS, file.path))


def _does_nothing(file: FileChange) -> bool:
    code = file.code[1]
    return not file.after or file.path.endswith(".d.ts") or bool(code and code.does_nothing)


def _halves(file: FileChange) -> tuple[bytes, bytes]:
    """The file without the edits to its source, and without those to its tests."""
    (old_source, old_tests), (new_source, new_tests) = _parted(file)
    return (old_source + new_tests).encode(), (new_source + old_tests).encode()


def _parted(file: FileChange) -> Iterator[tuple[str, str]]:
    """Each version without its test modules, and those modules."""
    for text, code in zip(file.texts, file.code, strict=True):
        source, tests, taken = "", "", 0
        for start, end in code.test_modules if code else ():
            source, tests, taken = source + text[taken:start], f"{tests}{text[start:end]}\n", end
        yield source + text[taken:], tests
