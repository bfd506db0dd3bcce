"""What a report is about, for a reader who has not seen the project."""

from contextlib import suppress
from typing import TYPE_CHECKING, cast

from attrs import frozen

from upheld.domain.canonical import escaped
from upheld.domain.errors import UpheldError
from upheld.engine.contents import changes_since
from upheld.engine.context import Context

if TYPE_CHECKING:
    from upheld.ports.workspace import NamedCheckout


@frozen(kw_only=True)
class Subject:
    """What is not known is empty."""

    project: str = ""
    branch: str = ""
    commit: str = ""
    has_uncommitted_edits: bool = False
    changed: tuple[str, ...] = ()  # since the base, or else since the commit


def subject_of(context: Context, base: str | None, tree: str) -> Subject:
    workspace = context.workspace
    with suppress(UpheldError):
        names = (
            cast("NamedCheckout", workspace).names() if hasattr(workspace, "names") else ("", "")
        )
        uncommitted = changes_since(workspace, "HEAD", tree)
        changed = uncommitted if base is None else changes_since(workspace, base, tree)
        return Subject(
            project=escaped(names[0]),
            branch=escaped(names[1]),
            commit=workspace.commit_of("HEAD") or "",
            has_uncommitted_edits=bool(uncommitted),
            changed=tuple(map(escaped, changed)),
        )
    return Subject()
