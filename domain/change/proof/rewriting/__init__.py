"""A test file, rewritten to try some of its tests. Each function gives None if it cannot be done.

Any fault in a rewritten test makes it fail for another reason, which is held against nobody.
"""

from upheld.domain.change.proof.rewriting import javascript, python
from upheld.domain.change.proof.rewriting.values import alias_of
from upheld.domain.files import language_of

__all__ = ["alias_of", "can_be_rewritten", "expecting_wrongly", "renamed"]


def can_be_rewritten(path: str) -> bool:
    return language_of(path) in ("py", "js")


def expecting_wrongly(path: str, text: str, names: set[str]) -> str | None:
    """Each of these tests passes as soon as it accepts a wrong value, and else fails at its end.

    So one run tries all of a test's assertions, and also whether its failure would be reported.
    """
    if language_of(path) == "py":
        return python.expecting_wrongly(text, names)
    return javascript.expecting_wrongly(path, text, names) if can_be_rewritten(path) else None


def renamed(path: str, text: str, names: set[str]) -> str | None:
    """Each of these tests has its `alias_of`, unless it may have a right to its name."""
    if language_of(path) == "py":
        return python.renamed(path, text, names)
    return javascript.renamed(path, text, names) if can_be_rewritten(path) else None
