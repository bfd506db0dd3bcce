"""Where each host keeps the settings that start the hooks."""

import os
from typing import NamedTuple


class Places(NamedTuple):
    """Paths in a project are from its root. Some hosts have one file for both kinds."""

    local: str  # for this clone alone
    shared: str  # to be committed
    user_folder: str  # from the home folder
    user_name: str  # within that
    moved_by: str = ""  # the variable that names another user folder
    trust: str = ""  # the file in the user folder that says which hooks may run
    managed: tuple[str, ...] = ()  # an administrator's settings

    @property
    def user(self) -> str:
        return self.in_user_folder(self.user_name)

    def in_user_folder(self, name: str) -> str:
        folder = os.environ.get(self.moved_by) or os.path.expanduser(f"~/{self.user_folder}")
        return os.path.abspath(os.path.join(folder, name))

    def files(self, root: str | None) -> list[str]:
        """The local, shared and user settings of a work tree, each once."""
        own = (os.path.join(root, name) for name in (self.local, self.shared) if root)
        return list(dict.fromkeys([*map(os.path.abspath, own), self.user]))


DEFAULT_HOST = "claude-code"
PLACES = {
    DEFAULT_HOST: Places(
        ".claude/settings.local.json",
        ".claude/settings.json",
        ".claude",
        "settings.json",
        "CLAUDE_CONFIG_DIR",
        managed=(
            "/etc/claude-code/managed-settings.json",
            "/Library/Application Support/ClaudeCode/managed-settings.json",
        ),
    ),
    "codex": Places(
        ".codex/hooks.json",
        ".codex/hooks.json",
        ".codex",
        "hooks.json",
        "CODEX_HOME",
        "config.toml",
    ),
    "gemini": Places(
        ".gemini/settings.json",
        ".gemini/settings.json",
        ".gemini",
        "settings.json",
        trust="trustedFolders.json",
        managed=(
            "/etc/gemini-cli/settings.json",
            "/Library/Application Support/GeminiCli/settings.json",
        ),
    ),
    "copilot": Places(
        ".github/hooks/upheld.local.json",
        ".github/hooks/upheld.json",
        ".copilot",
        "hooks/upheld.json",
        "COPILOT_HOME",
        "config.json",
    ),
    "opencode": Places(
        ".opencode/plugins/upheld.local.js",
        ".opencode/plugins/upheld.js",
        ".config",
        "opencode/plugins/upheld.js",
        "XDG_CONFIG_HOME",
    ),
    "cursor": Places(".cursor/hooks.json", ".cursor/hooks.json", ".cursor", "hooks.json"),
}


def guarded_files(root: str) -> list[str]:
    """The settings that start any host's hooks, which may be those of another worktree."""
    roots = dict.fromkeys([root, os.environ.get("CLAUDE_PROJECT_DIR") or root])
    return [
        *(file for places in PLACES.values() for each in roots for file in places.files(each)),
        *(places.in_user_folder(places.trust) for places in PLACES.values() if places.trust),
    ]
