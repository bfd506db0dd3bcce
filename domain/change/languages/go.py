"""Tests as `go test` finds them. A subtest counts by itself if its name is written out."""

import re
from collections.abc import Iterator, Set

from tree_sitter import Node

from upheld.domain.change.languages.model import TestMark, Words
from upheld.domain.change.languages.reader import (
    Declaration,
    Declares,
    TestReader,
    is_idle,
)
from upheld.domain.change.languages.syntax import Grammar, text_in

_TEST_NAME = r"(?!TestMain\b)(Test|Fuzz|Example)(?![a-z])"
_TESTING = {"t", "tt", "tb", "f", "T"}  # what a `testing.T` is called; a suite's is `s.T()`
_FAILURES = {"Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"}
_SKIPS = {"Skip", "Skipf", "SkipNow"}
_FUNCTIONS = {"function_declaration", "method_declaration"}
_TABLE_TYPES = {"slice_type", "map_type", "array_type", "implicit_length_array_type"}


class GoReader(TestReader):
    grammar = Grammar(
        loaders=["tree_sitter_go.language"],
        strings={"interpreted_string_literal", "raw_string_literal", "rune_literal"},
        chains={"call_expression", "selector_expression"},
        argument_lists={"argument_list"},
        landmarks={*_FUNCTIONS, "if_statement"},
        wrappers={"statement_list"},
    )
    test_line = rf"^func (\([^)]*\) )?{_TEST_NAME}"

    def declarations(self, node: Node, *, in_test: bool) -> Iterator[Declaration]:
        if node.type in _FUNCTIONS:
            name = text_in(node.child_by_field_name("name"))
            what = Declares.TEST if re.match(_TEST_NAME, name) else Declares.HELPER
            yield self._declaration(what, name, node)
        elif in_test and (links := self.tree.links(node)) and links[-1].name == "Run":
            match self.tree.members(links[-1].arguments):
                case [title, function] if title.type in self.grammar.strings:
                    if function.type == "func_literal":
                        yield self._declaration(Declares.TEST, text_in(title)[1:-1], function)

    def assertions(self, node: Node) -> Iterator[Words]:
        match self.tree.links(node):
            case [*_, owner, method] if method.arguments:
                if owner.name in _TESTING and method.name in _FAILURES:
                    yield self.tree.words(node)
                elif owner.name in ("assert", "require"):
                    operands = self.tree.items(method.arguments)[1:]  # testify's first is `t`
                    if not is_idle(operands):
                        yield self.tree.words(node)

    def skips(self, node: Node) -> bool:
        links = self.tree.links(node)
        return len(links) > 1 and links[-2].name in _TESTING and links[-1].name in _SKIPS

    def file_marks(self) -> Set[TestMark]:
        constraint = re.search(r"(?m)^//(?:go:build| \+build) (.*)", self.tree.text)
        if not constraint:
            return set()
        is_never_built = constraint[1].strip() == "ignore"
        return {TestMark.SKIPPED if is_never_built else TestMark.SKIPPED_SOMETIMES}

    def shared_tables(self) -> dict[str, list[Words]]:
        tables = {}
        for node in self.tree.members(self.tree.root):
            if node.type in _FUNCTIONS:
                name = text_in(node.child_by_field_name("name"))
                if not re.match(_TEST_NAME, name):
                    tables[name] = list(self._declaration(Declares.HELPER, name, node).cases)
            elif node.type == "var_declaration":
                tables["".join(self.tree.words(node)[1:2])] = list(self._rows(node))
        return tables

    def _declaration(self, what: Declares, name: str, function: Node) -> Declaration:
        body = function.child_by_field_name("body")
        cases = [row for statement in self.tree.members(body) for row in self._rows(statement)]
        return Declaration(what=what, name=name, start=function, body=body, cases=cases)

    def _rows(self, statement: Node) -> Iterator[Words]:
        """The rows of its tables: the slices and maps of structs that are in no inner bracket."""
        pending = [statement]
        while pending:
            node = pending.pop()
            if node.type == "composite_literal" and node.children[0].type in _TABLE_TYPES:
                rows = self.tree.items(node.child_by_field_name("body"))
                if all(row[-1] == "}" for row in rows):
                    yield from rows
            elif node.type not in ("block", "argument_list", "literal_value"):
                pending += node.named_children
