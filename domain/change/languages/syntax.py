"""A source file's syntax tree, from tree-sitter, seen in the same way in every language.

Grammars name their nodes differently, and a `Grammar` lists the few that matter here. With that,
any file can be asked for three things:

- the *words* of a node: its code without layout or comments, so that a formatter changes nothing;
- the *links* of a chain: `expect(a).not.toBe(b)` nests four deep in the tree, and is read as the
  flat row `expect(a)`, `not`, `toBe(b)`;
- a *walk* over its chains and other landmarks. To visit a node from Python is slow, so the tree is
  gone through once, and a walk passes over all the nodes that no reader asks about.

Nothing here knows about tests. Each grammar is loaded on first use. On some
broken code a parse takes far more than linear time, so the engine calls all this under a deadline.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence, Set
from functools import cache, cached_property
from importlib import import_module
from itertools import chain
from operator import attrgetter

from attrs import frozen
from tree_sitter import Language, Node, Parser

from upheld.domain.change.languages.model import Prose, Span, Words

MAX_DEPTH = 1000

_LAYOUT = {",", ";", "(", ")"}  # formatters add and remove these
_COMMENT = "comment"  # how the name of every type of comment ends
_QUOTED = re.compile(r"(?s)\w*(?P<fence>#*)(?P<quote>.)(?P<content>.*)(?P=quote)(?P=fence)\w*")


class TooDeepError(ValueError):
    """The file nests beyond a limit."""


@frozen(kw_only=True)
class Grammar:
    """Each set holds types of node."""

    loaders: Sequence[str]  # as "package.function"; the first that parses a file cleanly is used
    strings: Set[str]
    chains: Set[str]  # calls and accesses to members
    argument_lists: Set[str]
    landmarks: Set[str]  # what a walk stops at, besides chains
    wrappers: Set[str] = frozenset()  # those that only stand between a block and its statements
    unknown: str = "(?!)"  # a pattern for syntax that it does not know, and can do without


@frozen
class ChainLink:
    """One step of a chain. In `f(a)(b)` the second has no name."""

    name: str
    arguments: Node | None
    start_byte: int
    end_byte: int


class SyntaxTree:
    def __init__(self, grammar: Grammar, text: str) -> None:
        self._grammar = grammar
        self.text = text
        self._source = re.sub(grammar.unknown, lambda each: " " * len(each[0]), text).encode()
        self.root = _parse(grammar.loaders, self._source)
        self._comments: list[Node] = []
        self._strings: list[Node] = []
        self._words: list[str] = []
        self._word_offsets: list[int] = []  # where each word's node starts
        self._landmarks: list[Node] = []
        self._links: dict[Node, list[ChainLink]] = {}
        self._survey()

    def words(self, first: Node | ChainLink, last: Node | ChainLink | None = None) -> Words:
        """Those of one node, or from the start of `first` to the end of `last`."""
        start = bisect_left(self._word_offsets, first.start_byte)
        stop = bisect_left(self._word_offsets, (last or first).end_byte)
        return tuple(self._words[start:stop])

    def links(self, node: Node) -> Sequence[ChainLink]:
        """Empty unless the node is a whole chain."""
        return self._links.get(node, ())

    def walk(self, scope: Node) -> "Walk":
        return Walk(self._landmarks, scope)

    def items(self, bracket: Node | None) -> list[Words]:
        """What commas separate inside a bracket, such as the arguments of a call."""
        items: list[list[str]] = [[]]
        for child in bracket.children[1:-1] if bracket else ():
            if child.type == ",":
                items.append([])
            else:
                items[-1] += self.words(child)
        return [tuple(item) for item in items if item]

    def members(self, node: Node | None) -> list[Node]:
        """The statements of a block or the elements of a list, without comments."""
        members = []
        for child in node.named_children if node else ():
            if child.type in self._grammar.wrappers:
                members += self.members(child)
            elif not child.type.endswith(_COMMENT):
                members.append(child)
        return members

    def prose(self) -> Prose:
        return Prose([*map(self.span, self._comments)], [*map(self.span, self._strings)])

    def span(self, first: Node, last: Node | None = None) -> Span:
        """In characters of the text, where the parser counts bytes."""
        start, end = first.start_byte, min((last or first).end_byte, len(self._source))
        extra = self._continuation_bytes
        return start - bisect_left(extra, start), end - bisect_left(extra, end)

    @cached_property
    def _continuation_bytes(self) -> list[int]:
        return [each.start() for each in re.finditer(rb"[\x80-\xbf]", self._source)]

    def _survey(self) -> None:
        """Note each word, landmark, comment and string, in reading order."""
        grammar = self._grammar
        pending = [(self.root, "", 0)]
        while pending:
            node, parent_kind, depth = pending.pop()
            kind = node.type
            if depth > MAX_DEPTH:
                raise TooDeepError
            if kind in grammar.chains and parent_kind not in grammar.chains:
                self._landmarks.append(node)
                self._links[node] = self._links_of(node)
            elif kind in grammar.landmarks:
                self._landmarks.append(node)

            if kind in _LAYOUT:
                continue
            if kind.endswith(_COMMENT):
                self._comments.append(node)
            elif kind in grammar.strings and node.is_named:
                self._strings.append(node)
                self._add_word('"' + _unquoted(text_in(node)), node)
            elif node.child_count:
                pending += [(child, kind, depth + 1) for child in reversed(node.children)]
            else:
                for word in text_in(node).split():  # prose, as in JSX, has several
                    self._add_word(word, node)

    def _add_word(self, word: str, node: Node) -> None:
        self._words.append(word)
        self._word_offsets.append(node.start_byte)

    def _links_of(self, whole: Node) -> list[ChainLink]:
        links: list[ChainLink] = []
        pending = [whole]
        while pending:
            part = pending.pop()
            if part.type in self._grammar.chains:
                pending += reversed(part.named_children)
            elif part.type in self._grammar.argument_lists:
                follows_a_name = links and links[-1].arguments is None
                callee = links.pop() if follows_a_name else ChainLink("", None, part.start_byte, 0)
                links.append(ChainLink(callee.name, part, callee.start_byte, part.end_byte))
            elif not part.child_count and not part.type.endswith(_COMMENT):
                links.append(ChainLink(text_in(part), None, part.start_byte, part.end_byte))
            elif not links:  # it starts with a value, such as `[1, 2]` or `(await a)`
                links.append(ChainLink("", None, part.start_byte, part.end_byte))
        return links


class Walk:
    """The landmarks in a node, itself included, in reading order."""

    def __init__(self, landmarks: Sequence[Node], scope: Node) -> None:
        self._landmarks = landmarks
        self._scope = scope
        self._jumps: dict[int, int] = {}

    def __iter__(self) -> Iterator[Node]:
        position, stop = self._span_of(self._scope)
        while position < stop:
            if position in self._jumps:
                position = self._jumps[position]
            else:
                yield self._landmarks[position]
                position += 1

    def leave_out(self, node: Node | None) -> None:
        """Pass over a node that is still to come, and all that it holds."""
        start, stop = self._span_of(node) if node else (0, 0)
        if stop > self._jumps.get(start, start):
            self._jumps[start] = stop

    def _span_of(self, node: Node) -> tuple[int, int]:
        start = bisect_left(self._landmarks, node.start_byte, key=attrgetter("start_byte"))
        stop = bisect_left(self._landmarks, node.end_byte, key=attrgetter("start_byte"))
        while start < stop and self._landmarks[start].end_byte > node.end_byte:
            start += 1  # it begins where the node does, but holds it
        return start, stop


def text_in(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def _unquoted(literal: str) -> str:
    quoted = _QUOTED.fullmatch(literal)
    return quoted["content"] if quoted else literal


def _parse(loaders: Sequence[str], source: bytes) -> Node:
    source += b"\n"  # without it, Kotlin's scanner never leaves an annotation that ends the file
    roots = (Parser(_language(loader)).parse(source).root_node for loader in loaders)
    first = next(roots)
    return next((root for root in chain([first], roots) if not root.has_error), first)


@cache
def _language(loader: str) -> Language:
    package, function = loader.split(".")
    return Language(getattr(import_module(package), function)())
