"""The one place where real adapters are chosen. Nothing is touched until a use case asks."""

import os
from typing import Any

from upheld.adapters.clock import SystemClock
from upheld.adapters.commands import ShellCommands
from upheld.adapters.entropy import SystemEntropy
from upheld.adapters.files import DiskFiles
from upheld.adapters.git.workspace import GitWorkspace
from upheld.adapters.signer import KeyFolder
from upheld.adapters.sqlite.ledger import SqliteLedger


def home() -> str:
    """The folder of what belongs to the user and to no repository."""
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.abspath(os.environ.get("UPHELD_HOME") or os.path.join(config, "upheld"))


def real_ports(start: str, ledger: str | None = None) -> dict[str, Any]:
    """The ports for the work tree around `start`, as keyword arguments for an engine."""
    named = ledger or os.environ.get("UPHELD_LEDGER")
    named = named and os.path.abspath(named)
    own_files = [home() + os.sep, named] if named else [home() + os.sep]
    workspace = GitWorkspace(os.path.abspath(start), own_files=own_files)

    def root() -> str:
        return workspace.root

    def ledger_path() -> str:
        return named or os.path.join(workspace.common_dir, "upheld", "ledger.sqlite")

    return {
        "commands": ShellCommands(root),
        "files": DiskFiles(root),
        "workspace": workspace,
        "signer": KeyFolder(os.path.join(home(), "keys")),
        "clock": SystemClock(),
        "entropy": SystemEntropy(),
        "ledger": SqliteLedger(ledger_path),
    }
