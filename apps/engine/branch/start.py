"""Where a branch began, for a person who does not name it."""

from upheld.domain.errors import InputError
from upheld.ports.workspace import Workspace

BRANCH_START = "..."  # no ref can have this name

_TRUNKS = [
    f"{remote}{name}"
    for remote in ("upstream/", "origin/", "")
    for name in ("main", "master", "trunk", "develop", "HEAD")
    if remote or name != "HEAD"
]


def base_named(workspace: Workspace, base: str | None) -> str | None:
    """BRANCH_START is the trunk that this branch left last. Any other `base` is itself."""
    if base != BRANCH_START:
        return base
    own = workspace.names()[1]
    trunks = [ref for ref in _TRUNKS if workspace.commit_of(ref)]
    if others := [ref for ref in trunks if ref != own]:
        return min(others, key=lambda ref: len(workspace.commits_since(ref)))
    if trunks:
        return own
    raise InputError(
        "There is no main, master, trunk or develop to tell where this branch began. "
        "Name its base, as in `--base origin/release`."
    )
