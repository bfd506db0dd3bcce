"""Reading the tests in a source file, whatever its language.

Python is read with its own `ast`. Every other language is a `TestReader` over tree-sitter.
"""

from upheld.domain.change.weakening.languages import python
from upheld.domain.change.weakening.languages.annotated import (
    CSharpReader,
    JavaReader,
    KotlinReader,
)
from upheld.domain.change.weakening.languages.go import GoReader
from upheld.domain.change.weakening.languages.javascript import (
    JavaScriptReader,
    TsxReader,
    TypeScriptReader,
)
from upheld.domain.change.weakening.languages.reader import TestReader
from upheld.domain.change.weakening.languages.ruby import RubyReader
from upheld.domain.change.weakening.languages.rust import RustReader
from upheld.domain.change.weakening.model import TestFile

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


def read_versions(path: str, old: str, new: str) -> tuple[TestFile, TestFile]:
    """A file as it was and as it is."""
    if path.endswith(".py"):
        return python.read_versions(path, old, new)
    reader = READERS[path[path.rindex(".") :]]
    return reader.read(path, old), reader.read(path, new)
