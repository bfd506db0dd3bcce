"""Rewriting the tests of JavaScript and TypeScript. The file's other tests are skipped."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from upheld.domain.change.languages import syntax_tree
from upheld.domain.change.proof.rewriting.values import WRONG_TEXT, alias_of, wrong_number

_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "method_definition")
# Their last argument is the expected value. Of an `assert`, the second is.
_MATCHER = r"(?s)expect\(.*\)\s*\.(?:to(?:Be|Equal|StrictEqual)|to\.(?:deep\.|be\.)?(?:equal|eql))"
_ASSERT = r"(?i)(?:(?:\w+\.)?assert(?:\.strict)?\.|t\.)?(?:deep)?(?:strict)?equal"
_KNOWS_ITSELF = r"(?i)snapshot|currentTestName|\.(?:title|name)\b.*\btest|\b(?:t|task|test)\.name"


class _Test(NamedTuple):
    callee: Node
    title: Node
    body: Node

    @property
    def name(self) -> str:
        return _text(self.title)[1:-1]


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def expecting_wrongly(path: str, text: str, names: set[str]) -> str | None:
    tests, edits = _singled_out(path, text, names)
    for body in (test.body for test in tests):
        own = [*_nodes_of(body, skipping=_FUNCTIONS)]
        if any(node.type == "return_statement" for node in own):
            return None
        ending = '; throw new Error("No wrong value was accepted.") }'
        if body.type == "statement_block":
            statements = [node for node in own if node.type == "expression_statement"]
            wrong = ((each, _made_wrong(each.named_children[0])) for each in statements)
            edits += (_replacing(each, code) for each, code in wrong if code)
            edits.append(_Edit(body.end_byte - 1, body.end_byte, ending))
        elif code := _made_wrong(body):
            edits.append(_replacing(body, f"{{ {code}{ending}"))
        else:
            return None
    return _edited(text, edits) if tests else None


def renamed(path: str, text: str, names: set[str]) -> str | None:
    tests, edits = _singled_out(path, text, names)
    if not tests or any(re.search(_KNOWS_ITSELF, _text(test.body)) for test in tests):
        return None
    return _edited(text, [*edits, *(_replacing(t.title, f'"{alias_of(t.name)}"') for t in tests)])


def _singled_out(path: str, text: str, names: set[str]) -> tuple[list[_Test], list[_Edit]]:
    """The tests of these names, and the edits that skip the others."""
    tree = syntax_tree(path, text)
    tests = [*_tests_in(tree.root)] if tree and not tree.root.has_error else []
    wanted = [test for test in tests if test.name in names]

    def touches_wanted(test: _Test) -> bool:
        return any(
            test.callee.start_byte < each.body.end_byte
            and each.callee.start_byte < test.body.end_byte
            for each in wanted
        )

    ends = (test.callee.end_byte for test in tests if not touches_wanted(test))
    return wanted, [_Edit(end, end, ".skip") for end in ends]


def _tests_in(root: Node) -> Iterator[_Test]:
    for node in _nodes_of(root):
        callee, arguments = _call(node)
        is_test = callee and _text(callee) in ("it", "test") and len(arguments) > 1
        functions = [each for each in arguments if each.type in _FUNCTIONS] if is_test else []
        if callee and functions and (body := functions[0].child_by_field_name("body")):
            yield _Test(callee, arguments[0], body)


def _made_wrong(expression: Node) -> str | None:
    """The statement that ends the test if this assertion accepts a wrong value."""
    callee, arguments = _call(expression)
    called = _text(callee) if callee else ""
    if re.fullmatch(_MATCHER, called) and len(arguments) == 1:
        expected = arguments[0]
    elif re.fullmatch(_ASSERT, called) and len(arguments) > 1:
        expected = arguments[0 if arguments[0].type in ("number", "string") else 1]
    else:
        return None
    start, end = (at - expression.start_byte for at in expected.byte_range)
    assertion = _edited(_text(expression), [_Edit(start, end, _wrong(_text(expected)))])
    return f"try {{ {assertion}; return }} catch {{}}"


def _wrong(value: str) -> str:
    if re.fullmatch(r"-?\d+(?:\.\d+)?", value):
        return str(wrong_number(float(value)))
    return {"true": "false", "false": "true"}.get(value, f'"{WRONG_TEXT}"')


def _call(node: Node) -> tuple[Node | None, list[Node]]:
    arguments = node.child_by_field_name("arguments") if node.type == "call_expression" else None
    if arguments is None:
        return None, []
    given = [each for each in arguments.named_children if each.type != "comment"]
    return node.child_by_field_name("function"), given


def _nodes_of(root: Node, skipping: tuple[str, ...] = ()) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += (each for each in node.named_children if each.type not in skipping)


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _replacing(node: Node, text: str) -> _Edit:
    return _Edit(node.start_byte, node.end_byte, text)


def _edited(text: str, edits: Iterable[_Edit]) -> str:
    content = text.encode()
    for start, end, new in sorted(edits, reverse=True):
        content = content[:start] + new.encode() + content[end:]
    return content.decode(errors="replace")
