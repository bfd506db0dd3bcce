"""Where Claude Code reads hooks from."""

import os

LOCAL_FILE = ".claude/settings.local.json"
SHARED_FILE = ".claude/settings.json"


def user_file() -> str:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    return os.path.abspath(os.path.join(folder, "settings.json"))


def settings_files(root: str) -> list[str]:
    """The local, shared and user settings of a work tree. An earlier one overrides a later."""
    in_project = (os.path.abspath(os.path.join(root, name)) for name in (LOCAL_FILE, SHARED_FILE))
    return [*in_project, user_file()]
