"""A command line's structure, read with tree-sitter-bash.

The grammar hangs a redirect on all that precedes it, and so nests `a && b 2>&1 | c` wrongly. The
tree is therefore flattened to commands and operators, then grouped again by the shell's own rules.

Loading the grammar costs about as much as starting Python, so a line of literal words does without.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from upheld.domain.shell.words import MARK, is_pattern, source_of, word_of

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MAX_LINE_CHARS = 200_000
MAX_OPERATORS = 2000  # the grammar's time grows faster than the number of stages
MAX_WORDS = 1000
MAX_DEPTH = 40
# On some broken lines the parser takes quadratic time, so its work is bounded too.
_MOST_STEPS = 1000  # each is a hundred of its operations
_MOST_CHUNKS = 20_000
_CHUNK_BYTES = 256

_OPERATORS = frozenset({"&&", "||", "|", "|&", ";", "&"})
_SEQUENCES = frozenset({"program", "list", "pipeline", "redirected_statement"})
_REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "herestring_redirect"})
_SIMPLE = frozenset({"command", "declaration_command", "unset_command", "variable_assignments"})
_GROUPS = frozenset({"subshell", "compound_statement"})
_SUBSTITUTIONS = frozenset({"command_substitution", "process_substitution"})
_STATEMENTS = _SEQUENCES | _SIMPLE | _GROUPS | {"variable_assignment"}
_NEW_LINE = rb"(?<!\\)\n"
_LITERAL_WORD = r"""[\w./@:,=+-]++|'[ -&(-~]++'|"[ #%-\[\]-_a-~]++\""""  # nothing to expand
_LITERAL_COMMAND = rf"(?a)[\w./][\w./:+-]*+(?: (?:{_LITERAL_WORD}))*+"
_KEYWORDS = frozenset({"case", "for", "function", "if", "select", "until", "while"})


class TooComplexError(Exception):
    """The line is past a limit of size, nesting or work."""


class Redirect(NamedTuple):
    stream: str  # the descriptor written before the operator, if any
    operator: str
    target: str

    @property
    def writes_file(self) -> bool:
        if ">" not in self.operator or self.operator.endswith("-"):
            return False
        duplicates = self.operator == ">&" and self.target.isdigit()
        return not duplicates and self.target not in ("/dev/null", "/dev/stdout", "/dev/stderr")


class Stage:
    """One command of a pipeline. It starts empty, and is filled in as the tree is read."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.assignments: list[str] = []
        self.patterns: list[str] = []  # those of the words that are unquoted globs
        self.unquoted: set[str] = set()  # those that are one bare variable, whose value is split
        self.redirects: list[Redirect] = []
        self.source = ""
        self.fed = ""  # a here-document or here-string
        self.body: Script | None = None  # of `( )` or `{ }`
        self.subshell = False
        self.hidden: list[Script] = []  # may run, at some time: in loops, `$( )` ...
        self.plain = True  # false where its meaning is not followed


class Pipeline:
    def __init__(self, joint: str, first: Stage) -> None:
        self.joint = joint  # what joins it to the one before: ";", "&&" or "||"
        self.stages = [first]
        self.background = False


Script = list[Pipeline]


def parse(line: str, depth: int = 0) -> Script:
    if len(line) > MAX_LINE_CHARS or line.count("|") > MAX_OPERATORS:
        raise TooComplexError
    return _literal_script(line) or _parsed_script(line, depth)


def _literal_script(line: str) -> Script:
    """Commands of literal words, joined by `&&`. Empty for any other line."""
    script: Script = []
    for text in line.split(" && "):
        if not re.fullmatch(_LITERAL_COMMAND, text):
            return []
        words = re.findall(_LITERAL_WORD, text)
        if words[0] in _KEYWORDS or len(words) > MAX_WORDS:
            return []
        command = Stage()
        command.source = text
        command.words = [word[1:-1] if word[0] in "'\"" else word for word in words]
        script.append(Pipeline("&&" if script else ";", command))
    return script


def _parsed_script(line: str, depth: int) -> Script:
    root = _root(line.replace(MARK, "").encode(errors="replace"))
    script = _script([root], depth)
    # The shell takes a carriage return for part of a word, and the grammar for a space.
    if root.has_error or MARK in line or "\r" in line or re.search(r"\S\\\n\S", line):
        return [Pipeline(";", _unfollowed(script))]
    return script


def _root(source: bytes) -> Node:
    from tree_sitter import Parser

    steps = chunks = 0

    def read(offset: int, _point: object) -> bytes:
        nonlocal chunks
        chunks += 1
        return source[offset : offset + _CHUNK_BYTES]

    def gives_up(_offset: int, _has_error: bool) -> bool:
        nonlocal steps
        steps += 1
        return steps > _MOST_STEPS or chunks > _MOST_CHUNKS

    try:
        return Parser(_language()).parse(read, progress_callback=gives_up).root_node
    except ValueError as halted:
        raise TooComplexError from halted


@cache
def _language() -> Language:
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _script(nodes: list[Node], depth: int) -> Script:
    if depth > MAX_DEPTH:
        raise TooComplexError
    script: Script = []
    joint = ";"
    for node in _flattened(nodes):
        if node.type in _OPERATORS:
            joint = ";" if node.type == "&" else node.type
            if script:
                _close(script, node.type)
        elif node.type in _REDIRECTS and script:
            _redirect(script[-1].stages[-1], node, depth)
        else:
            for command in _commands(node, depth):
                command.source = source_of(node)
                if joint in ("|", "|&") and script:
                    script[-1].stages.append(command)
                else:
                    script.append(Pipeline(joint, command))
                joint = ";"
    return script


def _close(script: Script, operator: str) -> None:
    if operator == "|&":
        script[-1].stages[-1].redirects.append(Redirect("2", ">&", "1"))
    if operator == "&":
        for pipeline in reversed(script):
            pipeline.background = True
            if pipeline.joint == ";":
                break


def _flattened(nodes: list[Node]) -> Iterator[Node]:
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        if node.type in _SEQUENCES:
            if node.type == "redirected_statement" and node.children[0].type in _REDIRECTS:
                yield node  # a redirect with no command
            else:
                pending += reversed(node.children)
        elif node.type in _OPERATORS or (node.is_named and node.type != "comment"):
            yield node
            if node.type == "heredoc_redirect":  # it holds the rest of its line
                inside = _OPERATORS | _STATEMENTS | _REDIRECTS
                pending += [child for child in reversed(node.children) if child.type in inside]


def _commands(node: Node, depth: int) -> list[Stage]:
    if node.type in _GROUPS:
        group = Stage()
        group.body = _script(node.children, depth + 1)
        group.subshell = node.type == "subshell"
        return [group]
    if node.type == "variable_assignment":
        assignment = Stage()
        _add(assignment, node, depth)
        return [assignment]
    if node.type not in _SIMPLE and node.type != "redirected_statement":
        return [_unfollowed(_script(node.children, depth + 1))]
    if node.child_count > MAX_WORDS:
        raise TooComplexError
    commands, raw, end = [Stage()], node.text or b"", 0
    for child in node.children:
        # After some pipelines the grammar runs on into the next line.
        if re.search(_NEW_LINE, raw[end : child.start_byte - node.start_byte]):
            commands.append(Stage())
        end = child.end_byte - node.start_byte
        _add(commands[-1], child, depth)
    return commands


def _unfollowed(script: Script) -> Stage:
    """A loop, a condition or a line with an error: its commands may run, in any order."""
    command = Stage()
    command.hidden.append(script)
    command.plain = False
    return command


def _add(command: Stage, node: Node, depth: int) -> None:
    if node.type in _REDIRECTS:
        _redirect(command, node, depth)
    elif node.type == "subshell":  # `time (...)`
        command.hidden.append(_script(node.children, depth + 1))
    elif node.type != "comment":
        assigns = node.type == "variable_assignment" and not command.words
        (command.assignments if assigns else command.words).append(word_of(node))
        command.hidden += _substitutions(node, depth)
        command.plain &= "\n" not in source_of(node) or node.type != "word"
        if is_pattern(node):
            command.patterns.append(word_of(node))
        if re.fullmatch(r"\$\w+|\$\{\w+\}", source_of(node)):
            command.unquoted.add(word_of(node))


def _redirect(command: Stage, node: Node, depth: int) -> None:
    if node.type != "file_redirect":
        is_here_string = node.type == "herestring_redirect"
        for part in node.named_children:
            if is_here_string or part.type == "heredoc_body":
                command.fed += word_of(part) if is_here_string else source_of(part)
                command.hidden += _substitutions(part, depth)
        command.redirects.append(Redirect("", "<<", ""))
        return
    stream = "".join(map(source_of, node.children_by_field_name("descriptor")))
    operator = next((child.type for child in node.children if not child.is_named), "")
    targets = node.children_by_field_name("destination")
    target = targets.pop(0) if targets and not operator.endswith("-") else None
    command.redirects.append(Redirect(stream, operator, word_of(target) if target else ""))
    if target:
        command.hidden += _substitutions(target, depth)
    for argument in targets:  # `pytest 2>&1 -k cart`
        _add(command, argument, depth)


def _substitutions(node: Node, depth: int) -> list[Script]:
    scripts, pending = [], [node]
    while pending:
        inner = pending.pop()
        if inner.type in _SUBSTITUTIONS:
            scripts.append(_script(inner.children, depth + 1))
        else:
            pending += inner.children
    return scripts
