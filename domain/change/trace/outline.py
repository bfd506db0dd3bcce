"""Which files can be traced, and how. A grammar is loaded only for a file that needs it."""

from upheld.domain.change.trace.python import python_statements
from upheld.domain.change.trace.statements import Statement
from upheld.domain.files import is_program, language_of, text_of


def has_statements(path: str) -> bool:
    is_declarations = path.endswith((".d.ts", ".d.mts", ".d.cts"))
    return language_of(path) in ("py", "js", "go") and not is_declarations


def can_be_watched(path: str) -> bool:
    """Of a file that is no program, the trace tells whether it is opened."""
    return has_statements(path) or not is_program(path)


def needs_a_copy(path: str) -> bool:
    """Whether its probes take an edit, or a run that differs from the person's own."""
    return has_statements(path) and language_of(path) != "py"


def statements_of(path: str, content: bytes) -> list[Statement] | None:
    """In the order of the text. None if the file cannot be parsed."""
    if language_of(path) == "py":
        return python_statements(text_of(content))
    from upheld.domain.change.trace.go import go_statements
    from upheld.domain.change.trace.javascript import javascript_statements
    from upheld.domain.change.trace.trees import clean_tree

    read = go_statements if language_of(path) == "go" else javascript_statements
    tree = clean_tree(path, text_of(content))
    return [*read(tree).values()] if tree else None


def is_only_types(path: str, content: bytes) -> bool:
    """Whether the compiler leaves nothing of it for a test to load."""
    if not path.endswith((".ts", ".tsx", ".mts", ".cts")):
        return False
    from upheld.domain.change.trace.javascript import has_only_types
    from upheld.domain.change.trace.trees import clean_tree

    tree = clean_tree(path, text_of(content))
    return tree is not None and has_only_types(tree)


def with_probes(path: str, content: bytes) -> bytes | None:
    """What a copy must hold in its place, or None if it is traced as it is."""
    if language_of(path) != "js" or not has_statements(path):
        return None
    from upheld.domain.change.trace.javascript_probes import probed

    return probed(path, content)
