"""Tests as RSpec, Minitest and Rails declare them."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from upheld.domain.change.languages.model import TestMark, Words
from upheld.domain.change.languages.reader import (
    Declaration,
    Declares,
    TestReader,
    is_idle,
)
from upheld.domain.change.languages.syntax import Grammar, text_in

_DECLARER = (
    r"(?P<prefix>[xf]?)(?:it|test|specify|example|scenario|skip|pending"
    r"|(?P<suite>describe|context|feature|shared_examples(?:_for)?))"
)
_ASSERTS = r"(?:assert|refute|must|wont)(?:_\w+)?|flunk|should(?:_not)?|to|not_to|to_not"
_SKIPS = {"skip", "pending", "omit"}
_MARKS = {
    "x": TestMark.SKIPPED,
    "skip": TestMark.SKIPPED,
    "pending": TestMark.EXPECTED_TO_FAIL,
    "f": TestMark.FOCUSED,
    "focus": TestMark.FOCUSED,
}
_LONGEST_NAME = 20  # words, of a name that is computed


class RubyReader(TestReader):
    grammar = Grammar(
        loaders=["tree_sitter_ruby.language"],
        strings={"string", "regex", "heredoc_body"},
        chains=frozenset(),  # a call needs no brackets, so each is a landmark by itself
        argument_lists=frozenset(),
        landmarks={"call", "identifier", "method", "class", "if"},
        wrappers={"body_statement", "block_body"},
    )
    test_line = r"^\s*(?:def test_|x?(?:it|test|specify)[ (]+['\"])"

    def declarations(self, node: Node, *, in_test: bool) -> Iterator[Declaration]:
        if in_test:
            return
        if node.type == "call":
            yield from self._example_or_group(node)
        elif node.type in ("method", "class"):
            name = text_in(node.child_by_field_name("name"))
            what = Declares.TEST if name.startswith("test_") else Declares.HELPER
            yield Declaration(
                what=Declares.GROUP if node.type == "class" else what,
                name=name,
                start=node,
                body=node.child_by_field_name("body"),
            )

    def assertions(self, node: Node) -> Iterator[Words]:
        method = node.child_by_field_name("method") if node.type == "call" else None
        if method and re.fullmatch(_ASSERTS, text_in(method)):
            arguments = self.tree.members(node.child_by_field_name("arguments"))
            operands = [self.tree.words(each) for each in arguments]
            if node.child_by_field_name("receiver") or not is_idle(operands):
                yield self.tree.words(node)

    def skips(self, node: Node) -> bool:
        if node.type != "identifier" or text_in(node) not in _SKIPS or not (parent := node.parent):
            return False
        if parent.type == "call":
            return parent.children[0] == node and not any(c.type == "." for c in parent.children)
        return parent.type in (*self.grammar.wrappers, "then", "if_modifier", "unless_modifier")

    def _example_or_group(self, call: Node) -> Iterator[Declaration]:
        method = text_in(call.child_by_field_name("method"))
        declarer = re.fullmatch(_DECLARER, method)
        if not declarer or text_in(call.child_by_field_name("receiver")) not in ("", "RSpec"):
            return
        block = call.child_by_field_name("block")
        arguments = self.tree.members(call.child_by_field_name("arguments"))
        if block is None:
            return
        options = map(self.tree.words, arguments[1:])
        flags = {declarer["prefix"], method}
        flags |= {words[0].lstrip(":") for words in options if words and words[-1] != "false"}
        title = self.tree.words(arguments[0] if arguments else block)[:_LONGEST_NAME]
        yield Declaration(
            what=Declares.GROUP if declarer["suite"] else Declares.TEST,
            name=" ".join(word.removeprefix('"') for word in title),
            start=call,
            body=block,
            marks={_MARKS[flag] for flag in flags if flag in _MARKS},
        )
