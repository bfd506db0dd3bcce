"""Changed files that no check reads, of which a pass says nothing."""

from collections.abc import Iterable, Sequence

from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Check
from upheld.domain.files import is_only_prose


def uncovered(checks: Sequence[Check], paths: Iterable[str]) -> list[str]:
    """Prose is never among them, but a program in the manual's folder is."""
    return [
        path
        for path in sorted(paths)
        if not any(depends_on_any(check, [path]) for check in checks) and not is_only_prose(path)
    ]
