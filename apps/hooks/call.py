"""One hook call: who it is about, and the work trees that it may concern."""

import os
from collections.abc import Mapping
from typing import Any

from upheld.adapters.git.workspace import GitWorkspace
from upheld.engine.context import Context
from upheld.engine.contracts import accepted_contract
from upheld.engine.gate.session import Place, Speaker
from upheld.hooks.roots import watched_root
from upheld.wiring import real_ports

AGENT = "claude-code"


class Call:
    def __init__(self, event: Mapping[str, Any], root: str, workspace: GitWorkspace) -> None:
        self.event = event
        self.root = root
        self.workspace = workspace
        self.context = Context(**real_ports(root, workspace=workspace))
        self._places: dict[str, Place | None] = {}
        kind = self.text("agent_type")
        self.speaker = Speaker(
            session=self.text("session_id"),
            agent=f"{AGENT}/{kind}" if kind else AGENT,
            subagent=self.text("agent_id"),
            model=self.text("model"),
        )

    def text(self, field: str) -> str:
        """A field's text, with any half of a surrogate pair replaced. Empty if it has none."""
        value = self.event.get(field)
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""

    def table(self, field: str) -> Mapping[str, Any]:
        value = self.event.get(field)
        return value if isinstance(value, dict) else {}

    @property
    def here(self) -> Place | None:
        """None until a person has accepted a contract."""
        return self.place(self.root)

    def place(self, root: str) -> Place | None:
        if root not in self._places:
            self._places[root] = self._open(root)
        return self._places[root]

    def place_around(self, path: str) -> Place | None:
        root = watched_root(path)
        return self.place(root) if root else None

    def _open(self, root: str) -> Place | None:
        if root != self.root and watched_root(root) != root:  # a worktree that has been removed
            return None
        context = self.context if root == self.root else Context(**real_ports(root))
        contract = accepted_contract(context)
        return Place(root, context, contract) if contract else None


def inside(place: Place, path: str) -> str | None:
    """An absolute path as the work tree names it, if it lies there."""
    relative = os.path.relpath(os.path.realpath(path), place.root)
    return None if relative.split(os.sep)[0] == os.pardir else relative
