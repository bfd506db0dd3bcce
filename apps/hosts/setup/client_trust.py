"""Which folders and hooks the person has told each client to trust. Upheld only reads this."""

import json
import os
import re
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from upheld.adapters.files import DiskFiles
from upheld.adapters.work_trees import store_of
from upheld.domain.documents import parse_toml, without_comments
from upheld.domain.errors import InputError
from upheld.hosts.registry import HOSTS
from upheld.hosts.setup.settings_file import MAX_BYTES, SettingsFile


def setting(data: Any, *keys: str) -> Any:
    """The value under these keys, or None."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def codex_trusts(root: str) -> bool:
    """A linked worktree shares the trust of the main one."""
    config, main = _trust_file("codex"), os.path.dirname(os.path.dirname(store_of(root)))
    levels = (setting(config, "projects", folder, "trust_level") for folder in (root, main))
    return next(filter(None, levels), None) == "trusted"


def gemini_trusts(root: str) -> bool:
    """The longest rule that covers the folder decides."""
    if (forced := os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
        return forced == "true"
    rules = _trust_file("gemini")
    covering = [
        path
        for path, level in rules.items()
        if _is_within(root, os.path.dirname(path) if level == "TRUST_PARENT" else path)
    ]
    return bool(covering) and rules[max(covering, key=len)] in ("TRUST_FOLDER", "TRUST_PARENT")


def copilot_trusts(root: str) -> bool:
    folders = _trust_file("copilot").get("trustedFolders")
    return isinstance(folders, list) and any(_is_within(root, str(each)) for each in folders)


def skipped_by_codex(files: Sequence[SettingsFile]) -> list[str]:
    """The events for which Codex would run none of Upheld's hooks."""
    states = setting(_trust_file("codex"), "hooks", "state")
    runs: dict[str, bool] = {}
    for file in files:
        for event, key, digest in codex_approvals(file):
            is_on = setting(states, key, "enabled") is not False
            is_approved = setting(states, key, "trusted_hash") == digest
            runs[event] = runs.get(event, False) or (is_on and is_approved)
    return [event for event, does_run in runs.items() if not does_run]


def codex_approvals(file: SettingsFile) -> list[tuple[str, str, str]]:
    """For each of Upheld's hooks: its event, and the key and hash by which Codex approves it."""
    approvals = []
    for (_, event, group, _, place), handler in file.ours.items():
        name = re.sub(r"(?<=.)(?=[A-Z])", "_", str(event)).lower()
        definition = {"event_name": name, "hooks": [{"timeout": 600, "async": False} | handler]}
        if matcher := file.data["hooks"][event][group].get("matcher"):
            definition["matcher"] = matcher
        text = json.dumps(definition, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        digest = sha256(text.encode(errors="replace")).hexdigest()
        approvals.append((str(event), f"{file.path}:{name}:{group}:{place}", f"sha256:{digest}"))
    return approvals


def _is_within(folder: str, outer: str) -> bool:
    return "\0" not in outer and Path(os.path.realpath(folder)).is_relative_to(
        os.path.realpath(outer)
    )


def _trust_file(host: str) -> dict[str, Any]:
    path = HOSTS[host].places.trust_file
    text = (DiskFiles(os.getcwd).read(path, MAX_BYTES) or b"").decode("utf-8-sig", "replace")
    try:
        is_toml = path.endswith(".toml")
        data = parse_toml(text) if is_toml else json.loads(without_comments(text).strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} cannot be read, so the hooks may not be trusted: {error}. Correct it."
        ) from None
    return data if isinstance(data, dict) else {}
