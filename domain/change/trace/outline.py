"""Which files can be traced, and how."""

from upheld.domain.change.trace.python import python_statements
from upheld.domain.change.trace.statements import Statement
from upheld.domain.files import is_program, language_of, text_of


def has_statements(path: str) -> bool:
    return language_of(path) == "py"


def can_be_watched(path: str) -> bool:
    """Of a file that is no program, the trace tells whether it is opened."""
    return has_statements(path) or not is_program(path)


def needs_a_copy(path: str) -> bool:
    """Whether its probes take an edit, or a run that differs from the person's own."""
    return has_statements(path) and language_of(path) != "py"


def statements_of(path: str, content: bytes) -> list[Statement] | None:
    """In the order of the text. None if the file cannot be parsed."""
    return python_statements(text_of(content))


def with_probes(path: str, content: bytes) -> bytes | None:
    """What a copy must hold in its place, or None if it is traced as it is."""
    return None
