"""Tests that an annotation marks: JUnit, TestNG and kotlin.test; xUnit.net, NUnit and MSTest."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import ClassVar

from attrs import evolve
from tree_sitter import Node

from upheld.domain.change.languages.model import TestMark, Words
from upheld.domain.change.languages.reader import (
    Declaration,
    Declares,
    TestReader,
    is_idle,
)
from upheld.domain.change.languages.syntax import Grammar, text_in

_TEST = r"\w*(?:Test|Fact|Theory)|Test(?:Factory|Template|Case|CaseSource)|\w*TestMethod"
_CASES = {"InlineData", "TestCase", "DataRow"}
_CLASSES = {"class_declaration", "object_declaration"}
_FUNCTIONS = {"method_declaration", "function_declaration"}
_ANNOTATIONS = {"annotation", "marker_annotation", "attribute"}
_ANNOTATION_LISTS = {"modifiers", "attribute_list", "annotated_expression"}
_BODIES = {"class_body", "function_body"}
_ARGUMENT_LISTS = {"argument_list", "value_arguments"}
_CALLS = {
    *("method_invocation", "call_expression", "navigation_expression", "infix_expression"),
    *("invocation_expression", "member_access_expression", "generic_name", "binary_expression"),
}
_LANDMARKS = {*_CLASSES, *_FUNCTIONS, "identifier", "if_statement", "assert_statement"}


def _grammar(package: str, *strings: str) -> Grammar:
    return Grammar(
        loaders=[f"{package}.language"],
        strings={"string_literal", "character_literal", *strings},
        chains=frozenset(),  # a call is found by its name, which is a landmark
        argument_lists=frozenset(),
        landmarks=_LANDMARKS,
    )


class _AnnotatedReader(TestReader):
    asserts: ClassVar[str] = r"assert(?:[A-Z]\w*)?|verify|fail|should[A-Z]\w*"
    skipping_calls: ClassVar[str] = r"assume(?:True|False|That|NotNull)|SkipException"
    test_line = rf"^\s*[@\[](?:{_TEST})\b"

    def declarations(self, node: Node, *, in_test: bool) -> Iterator[Declaration]:
        if in_test or node.type not in _CLASSES | _FUNCTIONS:
            return
        annotations = list(self._annotations(node))
        name = text_in(node.child_by_field_name("name")).strip("`")
        if node.type in _CLASSES:
            what = Declares.GROUP
        elif any(re.fullmatch(_TEST, each[0]) for each in annotations) or _is_junit_3(node, name):
            what = Declares.TEST
        else:
            what = Declares.HELPER
        yield Declaration(
            what=what,
            name=name,
            start=node,
            body=_body_of(node),
            marks={mark for each in annotations if (mark := _mark_of(each))},
            cases=[each[1:] for each in annotations if each[0] in _CASES],
        )

    def assertions(self, node: Node) -> Iterator[Words]:
        if node.type == "assert_statement":
            yield self.tree.words(node)
        elif node.type == "identifier" and re.fullmatch(self.asserts, text_in(node)):
            call = _call_around(node)
            lists = [each for each in call.children if each.type in _ARGUMENT_LISTS]
            is_alone = not any(each.type == "method_invocation" for each in call.children)
            if call != node and not (lists and is_alone and is_idle(self.tree.items(lists[0]))):
                yield self.tree.words(node, call)

    def skips(self, node: Node) -> bool:
        if node.type != "identifier":
            return False
        return bool(re.fullmatch(self.skipping_calls, text_in(node)))

    def _annotations(self, node: Node) -> Iterator[Words]:
        """Each as its plain name, and then its arguments."""
        for child in node.named_children:
            if child.type in _ANNOTATION_LISTS:
                yield from self._annotations(child)
            elif child.type in _ANNOTATIONS:
                words = tuple(word for word in self.tree.words(child) if word != "@")
                while words[1:2] == (".",):
                    words = words[2:]
                if words:
                    yield (words[0].removesuffix("Attribute"), *words[1:])


class JavaReader(_AnnotatedReader):
    grammar = _grammar("tree_sitter_java")


class KotlinReader(_AnnotatedReader):
    grammar = evolve(
        _grammar("tree_sitter_kotlin", "multiline_string_literal"),
        unknown=r'(?<=[\s(=])\$\$+(?=")',  # the `$$` that may stand before a string
    )


class CSharpReader(_AnnotatedReader):
    grammar = _grammar("tree_sitter_c_sharp", "verbatim_string_literal", "raw_string_literal")
    asserts = r"\w*Assert|Should\w*|Verify"

    def assertions(self, node: Node) -> Iterator[Words]:
        if not self.skips(node):
            yield from super().assertions(node)

    def skips(self, node: Node) -> bool:
        name = text_in(node) if node.type == "identifier" else ""
        if name not in ("Assert", "Skip"):
            return False
        return bool(re.match(r"Assert\.(Ignore|Inconclusive|Skip)|Skip\.If", text_in(node.parent)))


def _is_junit_3(function: Node, name: str) -> bool:
    return bool(
        re.match(r"test[A-Z]", name) and re.match(r"public void \w+\(\)", text_in(function))
    )


def _body_of(node: Node) -> Node | None:
    unnamed = (each for each in node.named_children if each.type in _BODIES)
    body = node.child_by_field_name("body") or next(unnamed, None)
    if body and body.type == "function_body" and body.named_children:
        return body.named_children[-1]
    return body


def _call_around(name: Node) -> Node:
    """The whole of `assertThat(a).isEqualTo(b)`, from any name in it."""
    while (parent := name.parent) and parent.type in _CALLS:
        name = parent
    return name


def _mark_of(annotation: Sequence[str]) -> TestMark | None:
    name, *arguments = annotation
    if name in ("Disabled", "Ignore", "Explicit"):
        return TestMark.SKIPPED
    if name.startswith(("Disabled", "Enabled")):
        return TestMark.SKIPPED_SOMETIMES
    options = {word for word, sign in pairwise(arguments) if sign == "="}
    is_turned_off = "enabled" in options and "false" in arguments
    if re.fullmatch(_TEST, name) and (is_turned_off or options & {"Skip", "Ignore"}):
        return TestMark.SKIPPED
    return None
