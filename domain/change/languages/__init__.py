"""Parsing a source file, whatever its language, into all that any rule asks of its syntax.

Python is read with its own `ast`. Every other language is a `TestReader` over tree-sitter. A syntax
tree cannot leave the process that has a deadline for it, so only a `Parsed` value comes out.
"""

from collections.abc import Iterable
from posixpath import splitext

from attrs import evolve

from upheld.domain.change.languages import code, pytest_hooks, python
from upheld.domain.change.languages.annotated import CSharpReader, JavaReader, KotlinReader
from upheld.domain.change.languages.go import GoReader
from upheld.domain.change.languages.javascript import JavaScriptReader, TsxReader, TypeScriptReader
from upheld.domain.change.languages.model import Parsed, TestFile
from upheld.domain.change.languages.reader import TestReader
from upheld.domain.change.languages.ruby import RubyReader
from upheld.domain.change.languages.rust import RustReader
from upheld.domain.change.languages.syntax import SyntaxTree, TooDeepError
from upheld.domain.files import is_conftest, language_of, may_hold_helpers, text_of

MAX_PARSED_BYTES = 1 << 20  # comparing so much takes up to 20 s and 300 MB

READERS: dict[str, type[TestReader]] = {
    ".cjs": JavaScriptReader,
    ".cs": CSharpReader,
    ".cts": TypeScriptReader,
    ".go": GoReader,
    ".java": JavaReader,
    ".js": JavaScriptReader,
    ".jsx": JavaScriptReader,
    ".kt": KotlinReader,
    ".mjs": JavaScriptReader,
    ".mts": TypeScriptReader,
    ".rb": RubyReader,
    ".rs": RustReader,
    ".ts": TypeScriptReader,
    ".tsx": TsxReader,
}


def has_parser(path: str) -> bool:
    return splitext(path)[1] in (".py", *READERS)


def holds_test_code(path: str) -> bool:
    """Whether it may hold tests or their helpers that can be read. Rust mixes them with source."""
    return has_parser(path) and (may_hold_helpers(path) or language_of(path) == "rs")


def parse_versions(path: str, contents: Iterable[bytes]) -> dict[bytes, Parsed]:
    """Of a version over `MAX_PARSED_BYTES`, only the comments and strings are found."""
    if language_of(path) != "py":
        return {content: _with_grammar(path, content) for content in set(contents)}
    bodies = python.Bodies()
    return {content: _as_python(path, content, bodies) for content in set(contents)}


def syntax_tree(path: str, text: str) -> SyntaxTree | None:
    """None for Python, for a language with no grammar, and for a file that nests too deeply."""
    reader = READERS.get(splitext(path)[1])
    try:
        return SyntaxTree(reader.grammar, text) if reader else None
    except TooDeepError:
        return None


def _as_python(path: str, content: bytes, bodies: python.Bodies) -> Parsed:
    text = text_of(content)
    parsed = Parsed(prose=code.python_prose(text))
    if len(content) > MAX_PARSED_BYTES:
        return parsed
    module = python.parse(text)
    if module is None:
        return evolve(parsed, tests=TestFile(is_parsed=False))
    if holds_test_code(path):
        parsed = evolve(parsed, tests=python.read_tests(path, module, bodies.reader(text)))
    if is_conftest(path):
        parsed = evolve(parsed, exclusions=frozenset(pytest_hooks.exclusions(module)))
    return evolve(parsed, code=code.python_code(module))


def _with_grammar(path: str, content: bytes) -> Parsed:
    if (tree := syntax_tree(path, text_of(content))) is None:
        return Parsed(prose=None, tests=TestFile(is_parsed=False))
    parsed = Parsed(prose=tree.prose())
    if len(content) > MAX_PARSED_BYTES:
        return parsed
    if holds_test_code(path):
        parsed = evolve(parsed, tests=READERS[splitext(path)[1]].read(path, tree))
    return evolve(parsed, code=code.code_in(path, tree))
