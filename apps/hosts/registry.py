"""Every host, and what holds for all of them at once."""

import os

from upheld.domain.confinement import Confinement
from upheld.hosts import claude_code, codex, copilot, cursor, gemini, opencode

HOSTS = {
    each.HOST.name: each.HOST for each in (claude_code, codex, gemini, copilot, opencode, cursor)
}
CLAUDE_CODE = claude_code.HOST

# What is written here would later run outside the sandbox, or steer the gate.
_STEERS_A_HOST = (".mcp.json", ".vscode", ".idea", ".husky", "upheld.toml")


def guarded_files(root: str) -> list[str]:
    """The settings that start any host's hooks, which may be those of another worktree."""
    roots = dict.fromkeys([root, os.environ.get("CLAUDE_PROJECT_DIR") or root])
    everywhere = [host.places for host in HOSTS.values()]
    return [
        *(file for places in everywhere for each in roots for file in places.files(each)),
        *(places.trust_file for places in everywhere if places.trust),
    ]


def with_settings_read_only(sandbox: Confinement) -> Confinement:
    """No agent's code may write the settings of any host, whatever its own sandbox allows."""
    hooks = (os.path.dirname(host.places.shared) for host in HOSTS.values())
    return sandbox._replace(read_only=(*sandbox.read_only, *hooks, *_STEERS_A_HOST))
