"""Finding the tests in a syntax tree. A language fills in what is particular to it.

A file is a nest of declarations: groups, tests and helper functions. A test inherits the marks and
the cases of all that is around it, and owns the code in its body that is not in a subtest.

No grammar knows every dialect, and where one meets what it does not know it skips ahead, perhaps
over a test. So in a file with a syntax error, each line that looks like the start of a test must
be found in a declaration. If one is not, the file is said to be unparsed, and is not compared.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence, Set
from enum import Enum, auto
from typing import ClassVar

from attrs import frozen
from tree_sitter import Node

from upheld.domain.change.languages.model import Test, TestFile, TestMark, Words
from upheld.domain.change.languages.syntax import (
    Grammar,
    SyntaxTree,
    TooDeepError,
    line_of,
)

MAX_NESTED_DECLARATIONS = 40
_COMMENT_STARTS = ("//", "/*", "* ", "# ")
_LONGEST_ASSERTION = 1000  # words; assertions may nest, and each would hold all those inside it


class Declares(Enum):
    GROUP = auto()
    TEST = auto()
    HELPER = auto()


@frozen(kw_only=True)
class Declaration:
    what: Declares
    name: str
    start: Node  # where it begins, with any attributes
    body: Node | None
    marks: Set[TestMark] = frozenset()
    cases: Sequence[Words] = ()


class TestReader(ABC):
    """The reading of one file."""

    grammar: ClassVar[Grammar]
    test_line: ClassVar[str]  # a pattern found in each line that declares a test or a group
    bare_returns: ClassVar[Set[Words]] = {("return",)}

    @classmethod
    def read(cls, path: str, tree: SyntaxTree) -> TestFile:
        try:
            return cls(path, tree)._file()
        except TooDeepError:
            return TestFile(is_parsed=False)

    def __init__(self, path: str, tree: SyntaxTree) -> None:
        self.tree = tree
        self._path = path
        self._tests: list[Test] = []
        self._helpers: dict[str, tuple[Words, ...]] = {}
        self._helper_lines: dict[int, str] = {}
        self._declared_lines: set[int] = set()
        self._file_marks = self.file_marks()

    # What a language provides. Each chain and landmark of its grammar is offered in turn.

    @abstractmethod
    def declarations(self, node: Node, *, in_test: bool) -> Iterable[Declaration]:
        """Those that this very node makes."""

    @abstractmethod
    def assertions(self, node: Node) -> Iterable[Words]:
        """Those that this very node makes, and that can fail."""

    def skips(self, node: Node) -> bool:
        """Whether this node skips the test that runs it."""
        return False

    def file_marks(self) -> Set[TestMark]:
        """What the file as a whole does to its tests."""
        return frozenset()

    def shared_tables(self) -> dict[str, list[Words]]:
        """The rows that each helper or variable of the file holds for its tests."""
        return {}

    def inline_snapshots(self, body: Words) -> Iterable[str]:
        return ()

    def cannot_fail(self, node: Node) -> Node | None:
        """The child of this node that never runs, or whose failure nobody would see."""
        condition = node.child_by_field_name("condition")
        if condition and self.tree.words(condition) == ("false",):
            return node.child_by_field_name("consequence")
        return None

    # What all languages share.

    def _file(self) -> TestFile:
        self._read_scope(self.tree.root, (), depth=0)
        is_parsed = self._has_found_every_test()
        return TestFile(
            tuple(self._tests), self._helpers, is_parsed, self.shared_tables(), self._helper_lines
        )

    def _read_scope(self, scope: Node, around: Sequence[Declaration], depth: int) -> list[Node]:
        """Record all that is declared in `scope`. Returns the bodies of the tests among it."""
        if depth > MAX_NESTED_DECLARATIONS:
            raise TooDeepError
        in_test = any(outer.what is Declares.TEST for outer in around)
        test_bodies = []
        for found in self._outermost_declarations(scope, in_test=in_test):
            inside = around if found.what is Declares.HELPER else (*around, found)
            position = len(self._tests)  # a test comes before its subtests
            subtests = self._read_scope(found.body, inside, depth + 1) if found.body else []
            test_bodies += subtests
            if found.what is Declares.HELPER:
                self._helpers[found.name] = self._assertions_in(self._own_code(found, subtests))
                self._helper_lines[line_of(found.start)] = found.name
                continue
            last_line = line_of(found.body or found.start)
            self._declared_lines.update(range(line_of(found.start), last_line + 1))
            if found.what is Declares.TEST:
                self._tests.insert(position, self._test(found, around, subtests))
                test_bodies += [found.body] if found.body else []
        return test_bodies

    def _outermost_declarations(self, scope: Node, *, in_test: bool) -> Iterator[Declaration]:
        walk = self.tree.walk(scope)
        for node in walk:
            for found in self.declarations(node, in_test=in_test):
                walk.leave_out(found.body)
                yield found

    def _test(self, test: Declaration, around: Sequence[Declaration], subtests: list[Node]) -> Test:
        code = self._own_code(test, subtests)
        statements = self.tree.members(test.body)
        marks = {*self._file_marks, *(mark for each in (*around, test) for mark in each.marks)}
        for skip in filter(self.skips, code):
            is_certain = any(skip in (each, *each.named_children) for each in statements)
            marks.add(TestMark.SKIPPED if is_certain else TestMark.SKIPPED_SOMETIMES)
        if self._returns_early(statements):
            marks.add(TestMark.RETURNS_EARLY)
        body = self.tree.words(test.body) if test.body else ()
        return Test(
            path=self._path,
            line=line_of(test.start),
            name=test.name,
            groups=tuple(outer.name for outer in around),
            body=body,
            assertions=self._assertions_in(code),
            marks=frozenset(marks),
            cases=tuple(row for each in (test, *around) for row in each.cases),
            snapshots=tuple(tuple(text.split()) for text in self.inline_snapshots(body)),
        )

    def _own_code(self, declaration: Declaration, subtests: list[Node]) -> list[Node]:
        """The landmarks of its body whose failure would fail it, and not a subtest."""
        if declaration.body is None:
            return []
        walk = self.tree.walk(declaration.body)
        for subtest in subtests:
            walk.leave_out(subtest)
        code = []
        for node in walk:
            code.append(node)
            walk.leave_out(self.cannot_fail(node))
        return code

    def _assertions_in(self, code: Iterable[Node]) -> tuple[Words, ...]:
        return tuple(words[:_LONGEST_ASSERTION] for node in code for words in self.assertions(node))

    def _returns_early(self, statements: Sequence[Node]) -> bool:
        """Whether a `return`, or a guard that holds nothing else, has statements after it."""
        # JavaScript lets functions be declared after the `return` of the code that calls them.
        steps = [each for each in statements if each.type != "function_declaration"]
        for statement in steps[:-1]:
            if self.tree.words(statement)[:1] == ("return",):
                return True
            for node in (statement, *statement.named_children):
                if guarded := node.child_by_field_name("consequence"):
                    words = tuple(word for word in self.tree.words(guarded) if word not in "{}")
                    if words in self.bare_returns:
                        return True
        return False

    def _has_found_every_test(self) -> bool:
        if not self.tree.root.has_error:
            return True
        return all(
            number in self._declared_lines
            for number, line in enumerate(self.tree.text.split("\n"), start=1)
            if re.search(self.test_line, line) and not line.lstrip().startswith(_COMMENT_STARTS)
        )


def is_idle(arguments: Sequence[Words]) -> bool:
    """Whether an assertion of these is bound to hold: it is given `true`, or one thing twice."""
    return list(arguments) == [("true",)] or (len(arguments) == 2 and arguments[0] == arguments[1])
