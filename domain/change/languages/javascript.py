"""Tests as Jest, Vitest, Mocha and node:test declare them, in JavaScript or TypeScript."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from attrs import evolve
from tree_sitter import Node

from upheld.domain.change.languages.model import COMPUTED, TestMark, Words
from upheld.domain.change.languages.reader import (
    Declaration,
    Declares,
    TestReader,
    is_idle,
)
from upheld.domain.change.languages.syntax import ChainLink, Grammar, SyntaxTree, text_in

_DECLARER = r"(?P<prefix>[xf]?)(?:it|test|specify|(?P<suite>describe|context|suite))"
_MARKS = {
    "x": TestMark.SKIPPED,
    "skip": TestMark.SKIPPED,
    "todo": TestMark.SKIPPED,
    "fixme": TestMark.SKIPPED,
    "skipIf": TestMark.SKIPPED_SOMETIMES,
    "runIf": TestMark.SKIPPED_SOMETIMES,
    "fails": TestMark.EXPECTED_TO_FAIL,
    "failing": TestMark.EXPECTED_TO_FAIL,
    "expectFailure": TestMark.EXPECTED_TO_FAIL,
    "f": TestMark.FOCUSED,
    "only": TestMark.FOCUSED,
}
_TAKE_A_TABLE = {"each", "for"}
_TAKE_ARGUMENTS = {*_TAKE_A_TABLE, "skipIf", "runIf"}
_MODIFIERS = {*_MARKS, *_TAKE_A_TABLE, "concurrent", "sequential", "serial", "describe"}
_CONTEXTS = {"this", "t", "ctx", "context"}  # what a running test calls itself

_ASSERTS = re.compile(r"(expect|assert|should)(?![a-z])")
_ASSERTS_ON_T = re.compile(r"ok|is$|not|true|false|equal|same|deep|strict|match|throws|rejects")
_REPORTS_FAILURE = ("throw", "expect", "assert", "done", "fail", "reject")
_CONSTANTS = {("true",), ("false",), ("null",), ("undefined",)}
_STRINGS = {"string", "template_string", "regex"}
_FUNCTIONS = {"arrow_function", "function_expression", "generator_function"}
_TYPE_CASTS = {"as_expression", "satisfies_expression", "parenthesized_expression"}
_LONGEST_NAME = 20  # words, of a name that is computed


class JavaScriptReader(TestReader):
    grammar = Grammar(
        # Flow's annotations are no JavaScript, and most of them pass for TypeScript.
        loaders=["tree_sitter_javascript.language", "tree_sitter_typescript.language_tsx"],
        strings=_STRINGS,
        chains={"call_expression", "member_expression", "non_null_expression"},
        argument_lists={"arguments", "template_string"},
        landmarks={"function_declaration", "variable_declarator", "if_statement", "try_statement"},
    )
    test_line = rf"(?<![\w.$])(t\.)?{_DECLARER}(\.({'|'.join(sorted(_MODIFIERS))}))*[(`]"

    def declarations(self, node: Node, *, in_test: bool) -> Iterator[Declaration]:
        if links := self.tree.links(node):
            yield from self._test_or_suite(node, links, in_test=in_test)
        elif node.type in ("function_declaration", "variable_declarator"):
            function = node.child_by_field_name("value") or node
            if function.type in ("function_declaration", *_FUNCTIONS):
                name = text_in(node.child_by_field_name("name"))
                body = function.child_by_field_name("body")
                yield Declaration(what=Declares.HELPER, name=name, start=node, body=body)

    def assertions(self, node: Node) -> Iterator[Words]:
        """A chain may make several, as `get("/").expect(200).expect("ok")` does."""
        links = self.tree.links(node)
        if links and links[-1].name == "ifError":
            return  # it only passes on a callback's error, and goes when `await` comes
        starts = [index for index in range(len(links)) if _starts_assertion(links, index)]
        for start, stop in pairwise([*starts, len(links)]):
            if self._can_fail(links[start:stop], is_method=start > 0):
                yield self.tree.words(links[start], links[stop - 1])

    def skips(self, node: Node) -> bool:
        match self.tree.links(node):
            case [owner, method]:
                return owner.name in _CONTEXTS and method.name in ("skip", "todo")
        return False

    def inline_snapshots(self, body: Words) -> Iterator[str]:
        for matcher, word in pairwise(body):
            if matcher.endswith("InlineSnapshot") and word[0] == '"':
                yield word

    def cannot_fail(self, node: Node) -> Node | None:
        catch = node.child_by_field_name("handler")
        if catch and not any(word.startswith(_REPORTS_FAILURE) for word in self.tree.words(catch)):
            return node.child_by_field_name("body")  # of a `try` that swallows what is thrown
        return super().cannot_fail(node)

    def _test_or_suite(
        self, node: Node, links: Sequence[ChainLink], *, in_test: bool
    ) -> Iterator[Declaration]:
        """Reads `it.skip.each(table)(name, options, function)`, or any shorter form of it."""
        if links[0].name == "t" and links[1:]:  # node:test and tap begin a subtest with `t.test`
            links = links[1:]
        declarer = re.fullmatch(_DECLARER, links[0].name)
        calls = (each for each in links if each.arguments and each.name not in _TAKE_ARGUMENTS)
        if not declarer or not (call := next(calls, None)):
            return
        modifiers = {link.name: link.arguments for link in links[1 : links.index(call) + 1]}
        arguments = self.tree.members(call.arguments)
        if not arguments or not modifiers.keys() <= {*_MODIFIERS, ""}:
            return
        functions = [each for each in arguments if each.type in _FUNCTIONS]
        if in_test and not functions:
            return  # some other `test`, or Playwright's `test.skip(condition)`

        flags = {declarer["prefix"], *modifiers, *self._flags_in_options(arguments[1:])}
        if functions:
            body = functions[-1].child_by_field_name("body")
        elif len(arguments) > 1:  # a function that is named or built elsewhere
            body = arguments[-1]
        else:
            body, flags = None, {*flags, "todo"}
        is_suite = declarer["suite"] or "describe" in modifiers
        title = self.tree.words(arguments[0])[:_LONGEST_NAME]
        yield Declaration(
            what=Declares.GROUP if is_suite else Declares.TEST,
            name=" ".join(word.removeprefix('"') for word in title),
            start=node,
            body=body,
            marks={_MARKS[flag] for flag in flags if flag in _MARKS},
            cases=self._rows(modifiers.get("each") or modifiers.get("for")),
        )

    def _flags_in_options(self, arguments: Sequence[Node]) -> Iterator[str]:
        """The modifiers that mean the same: `{ skip: true }` is `skip`."""
        for argument in arguments:
            for option in self.tree.items(argument) if argument.type == "object" else ():
                name, value = option[0].removeprefix('"'), option[2:]
                is_certain = value == ("true",) or (len(value) == 1 and value[0][0] == '"')
                if value != ("false",):
                    yield "skipIf" if name in ("skip", "todo") and not is_certain else name

    def _rows(self, table: Node | None) -> list[Words]:
        if table is None:
            return []
        if table.type == "template_string":  # its first line is the heading
            lines = text_in(table).strip("`").strip().splitlines()[1:]
            return [_cells(line) for line in lines if line.strip()]
        for argument in self.tree.members(table)[:1]:
            array = _without_casts(self._arrays.get(text_in(argument), argument))
            if array.type == "array":
                return self.tree.items(array)
        return [(COMPUTED, *self.tree.words(table))]

    @cached_property
    def _arrays(self) -> dict[str, Node]:
        """The array that each variable is declared with."""
        arrays = {}
        for node in self.tree.walk(self.tree.root):
            value = (
                node.child_by_field_name("value") if node.type == "variable_declarator" else None
            )
            if value and _without_casts(value).type == "array":
                arrays[text_in(node.child_by_field_name("name"))] = value
        return arrays

    def _can_fail(self, links: Sequence[ChainLink], *, is_method: bool) -> bool:
        if len(links) == 1 and links[0].name == "expect":
            return is_method  # a request's `.expect(200)` is whole, but `expect(a)` needs a matcher
        arguments = [item for link in links for item in self.tree.items(link.arguments)]
        is_constant = len(arguments) == 1 and arguments[0] in _CONSTANTS
        return not (is_constant or is_idle(arguments))


class TsxReader(JavaScriptReader):
    grammar = evolve(JavaScriptReader.grammar, loaders=["tree_sitter_typescript.language_tsx"])


class TypeScriptReader(JavaScriptReader):
    grammar = evolve(
        JavaScriptReader.grammar, loaders=["tree_sitter_typescript.language_typescript"]
    )


def _starts_assertion(links: Sequence[ChainLink], index: int) -> bool:
    link, is_last = links[index], index == len(links) - 1
    if link.name == "t" and not is_last:
        return bool(_ASSERTS_ON_T.match(links[index + 1].name))
    return bool(_ASSERTS.match(link.name)) and (link.arguments is not None or not is_last)


def _without_casts(node: Node) -> Node:
    while node.type in _TYPE_CASTS and node.named_children:
        node = node.named_children[0]
    return node


def _cells(row: str) -> Words:
    """The values in a row such as `${1} | ${"a"}`, spelt as they would be in an array."""
    cells = (cell.strip().removeprefix("${").removesuffix("}").strip() for cell in row.split("|"))
    return tuple('"' + cell[1:-1] if cell[0] in "'\"" else cell for cell in cells if cell)


def object_properties(text: str) -> Iterator[tuple[Words, list[str]]]:
    """The plain values in a script's object literals, each with the keys that lead to it."""
    tree = SyntaxTree(JavaScriptReader.grammar, text)
    pending: list[tuple[Words, Node]] = [((), tree.root)]
    while pending:
        keys, node = pending.pop()
        if node.type == "pair" and (value := node.child_by_field_name("value")):
            keys = (*keys, _value_of(tree, node.children[0]))
            node = _without_casts(value)
            if node.type == "array":
                strings = [each for each in tree.members(node) if each.type in _STRINGS]
                yield keys, [_value_of(tree, each) for each in strings]
            elif node.type in (*_STRINGS, "number", "true", "false"):
                yield keys, [_value_of(tree, node)]
        pending += [(keys, child) for child in reversed(node.named_children)]


def _value_of(tree: SyntaxTree, node: Node) -> str:
    return "".join(tree.words(node)).removeprefix('"')
