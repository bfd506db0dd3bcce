"""Tests as `cargo test` finds them.

The grammar leaves what is inside a macro as loose tokens. Tests and assertions are often there,
as in `proptest!` or `select!`, so both are recognised by the order of a node's children.
"""

from collections.abc import Iterator, Sequence, Set
from itertools import pairwise

from tree_sitter import Node

from upheld.domain.change.languages.model import TestMark, Words
from upheld.domain.change.languages.reader import (
    Declaration,
    Declares,
    TestReader,
    is_idle,
)
from upheld.domain.change.languages.syntax import Grammar, text_in

_TEST_ATTRIBUTES = {"test", "rstest", "test_case", "quickcheck", "wasm_bindgen_test"}
_CASE_ATTRIBUTES = {"case", "test_case"}
_ITEM_LISTS = {"source_file", "declaration_list"}
_LOOSE_TOKENS = {"token_tree", "token_repetition"}


class RustReader(TestReader):
    grammar = Grammar(
        loaders=["tree_sitter_rust.language"],
        strings={"string_literal", "raw_string_literal", "char_literal"},
        chains=frozenset(),  # assertions are macros, so calls are of no interest
        argument_lists=frozenset(),
        landmarks={*_ITEM_LISTS, *_LOOSE_TOKENS, "macro_invocation", "if_expression"},
    )
    test_line = rf"#\[(\w+::)*({'|'.join(sorted(_TEST_ATTRIBUTES))})\b"
    bare_returns = frozenset({("return",), ("return", "Ok")})

    def declarations(self, node: Node, *, in_test: bool) -> Iterator[Declaration]:
        if in_test:
            return
        if node.type in _ITEM_LISTS:
            yield from self._items(node)
        elif node.type in _LOOSE_TOKENS:
            yield from self._items_in_macro(node)

    def assertions(self, node: Node) -> Iterator[Words]:
        if node.type != "macro_invocation" and node.type not in _LOOSE_TOKENS:
            return
        children = node.children
        for macro, bang, bracket in zip(children, children[1:], children[2:], strict=False):
            if bang.type == "!" and bracket.type == "token_tree":
                name = text_in(macro).rpartition("::")[2]
                # A message may follow what is asserted.
                operands = self.tree.items(bracket)[: 1 if name.endswith("assert") else 2]
                if ("assert" in name or name == "panic") and not is_idle(operands):
                    yield (name, *self.tree.words(bang, bracket))

    def file_marks(self) -> Set[TestMark]:
        return _marks(self._inner_attributes(self.tree.root))

    def inline_snapshots(self, body: Words) -> Iterator[str]:
        return (word for before, word in pairwise(body) if before == "@" and word[0] == '"')

    def _items(self, block: Node) -> Iterator[Declaration]:
        """An item's attributes are not inside it: they are the nodes before it."""
        attributes: list[Node] = []
        for item in self.tree.members(block):
            if item.type == "attribute_item":
                attributes.append(item)
                continue
            body = item.child_by_field_name("body")
            if body and item.type in ("function_item", "mod_item"):
                name = text_in(item.child_by_field_name("name"))
                yield self._declaration(item.children, name, attributes, body)
            attributes = []

    def _items_in_macro(self, bracket: Node) -> Iterator[Declaration]:
        attributes: list[Node] = []
        heading: list[Node] = []  # such as `async fn name(...)`
        for before, token in pairwise(bracket.children):
            opener = token.children[0].type if token.type == "token_tree" else ""
            if opener == "[" and text_in(before) == "#":
                attributes.append(token)
            elif opener == "{" or token.type == ";":
                for keyword, name in pairwise(heading if opener else ()):
                    if keyword.type in ("fn", "mod"):
                        yield self._declaration(heading, text_in(name), attributes, token)
                        break
                attributes, heading = [], []
            else:
                heading.append(token)

    def _declaration(
        self, heading: Sequence[Node], name: str, attribute_nodes: Sequence[Node], body: Node
    ) -> Declaration:
        attributes = [*map(self._attribute, attribute_nodes), *self._inner_attributes(body)]
        if any(token.type == "mod" for token in heading):
            what = Declares.GROUP
        elif any(_name_of(attribute) in _TEST_ATTRIBUTES for attribute in attributes):
            what = Declares.TEST
        else:
            what = Declares.HELPER
        return Declaration(
            what=what,
            name=name,
            start=(attribute_nodes or heading)[0],
            body=body,
            marks=_marks(attributes),
            cases=[each for each in attributes if _CASE_ATTRIBUTES.intersection(each[:1])],
        )

    def _inner_attributes(self, block: Node) -> list[Words]:
        inner = [each for each in block.named_children if each.type == "inner_attribute_item"]
        return [self._attribute(each) for each in inner]

    def _attribute(self, node: Node) -> Words:
        return tuple(word for word in self.tree.words(node) if word not in ("#", "!", "[", "]"))


def _name_of(attribute: Words) -> str:
    """The `test` of `tokio::test(...)`."""
    position = 0
    while attribute[position + 1 : position + 2] == ("::",):
        position += 2
    return "".join(attribute[position : position + 1])


def _marks(attributes: Sequence[Words]) -> set[TestMark]:
    marks = set()
    for attribute in attributes:
        match attribute:
            case ("ignore", *_) | ("cfg", "any" | "false" | "FALSE"):
                marks.add(TestMark.SKIPPED)
            case ("should_panic", *_):
                marks.add(TestMark.EXPECTED_TO_FAIL)
            case ("cfg", *condition) if condition != ["test"]:
                marks.add(TestMark.SKIPPED_SOMETIMES)
            case ("cfg_attr", *rest) if "ignore" in rest:
                marks.add(TestMark.SKIPPED_SOMETIMES)
    return marks
