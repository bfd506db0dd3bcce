"""What a report is about, for a reader who has not seen the project."""

from contextlib import suppress

from attrs import frozen

from upheld.domain.canonical import escaped
from upheld.domain.errors import UpheldError
from upheld.engine.contents import changes_since
from upheld.engine.context import Context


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
        project, branch = workspace.names()
        uncommitted = changes_since(workspace, "HEAD", tree)
        changed = uncommitted if base is None else changes_since(workspace, base, tree)
        return Subject(
            project=escaped(project),
            branch=escaped(branch),
            commit=workspace.commit_of("HEAD") or "",
            has_uncommitted_edits=bool(uncommitted),
            changed=tuple(map(escaped, changed)),
        )
    return Subject()
