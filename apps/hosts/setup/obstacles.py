"""Why a client would not run hooks that are rightly installed, for `doctor`."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from upheld.domain.errors import InputError
from upheld.engine.doctor import Diagnosis
from upheld.hosts.host import Host
from upheld.hosts.registry import CLAUDE_CODE
from upheld.hosts.setup import client_trust
from upheld.hosts.setup.client_trust import setting
from upheld.hosts.setup.settings_file import SettingsFile

_SECONDS_FOR_VERSION = 20


class Situation(NamedTuple):
    host: Host
    root: str | None
    folder: str  # where the client would be started
    files: Sequence[SettingsFile]  # the host's settings, the project's first

    @property
    def with_hooks(self) -> list[SettingsFile]:
        return [file for file in self.files if file.ours]

    @property
    def rests_on_project(self) -> bool:
        """Whether the hooks are in the project's settings, and not in the user's."""
        paths = [file.path for file in self.with_hooks]
        return bool(paths) and self.host.places.user not in paths

    def setting(self, *keys: str) -> object:
        values = (setting(file.data, *keys) for file in self.files)
        return next((value for value in values if value is not None), None)


def obstacles(name: str, situation: Situation) -> Iterator[Diagnosis]:
    try:
        yield from (Diagnosis(name, False, reason) for reason in _refusals(situation))
    except InputError as error:
        yield Diagnosis(name, False, str(error))
    if too_old := _too_old(situation.host):
        # Claude Code had hooks long before the tried version. The others' are new, and changing.
        is_likely_fine = situation.host is CLAUDE_CODE
        yield Diagnosis.note(name, too_old) if is_likely_fine else Diagnosis(name, False, too_old)
    yield from (
        Diagnosis.note(name, note) for note in (_subfolder(situation), _sandbox(situation)) if note
    )


def _refusals(situation: Situation) -> Iterator[str]:
    host, root = situation.host, situation.root
    if root and situation.rests_on_project and not _trusts_folder(situation, root):
        yield (
            f"{host.title} does not trust {root}, so it skips the project's hooks. "
            f"Start `{host.program}` there, and trust the folder."
        )
    if host.name == "codex" and (events := client_trust.skipped_by_codex(situation.with_hooks)):
        yield (
            f"Codex skips the hooks for {', '.join(events)}, which are not approved as they "
            "stand, or are turned off. Start `codex` here, and approve them."
        )
    if host.name == "gemini" and situation.setting("hooksConfig", "enabled") is False:
        yield "`hooksConfig.enabled` is false in Gemini CLI's settings. Remove it."


def _trusts_folder(situation: Situation, root: str) -> bool:
    match situation.host.name:
        case "codex":
            return client_trust.codex_trusts(root)
        case "copilot":
            return client_trust.copilot_trusts(root)
        case "gemini":
            never_asks = situation.setting("security", "folderTrust", "enabled") is False
            return never_asks or client_trust.gemini_trusts(root)
    return True


def _too_old(host: Host) -> str:
    least = host.least_version
    if least and (version := version_of(host.program)) and _numbers(version) < _numbers(least):
        return (
            f"{host.title} {version} is older than {least}, the oldest that the hooks were tried "
            "with, so they may not fire. Upgrade it."
        )
    return ""


def version_of(program: str) -> str | None:
    if path := shutil.which(program):
        with suppress(OSError, subprocess.TimeoutExpired):
            done = subprocess.run(
                [path, "--version"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS_FOR_VERSION,
            )
            if done.returncode == 0 and (
                found := re.search(rb"\d{1,9}(\.\d{1,9}){2}", done.stdout)
            ):
                return found[0].decode()
    return None


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def _subfolder(situation: Situation) -> str:
    host, root = situation.host, situation.root
    if not (root and host.must_start_in_root) or os.path.samefile(root, situation.folder):
        return ""
    if [file.path for file in situation.with_hooks] != [os.path.join(root, host.places.shared)]:
        return ""
    return (
        f"Started in this subfolder, {host.title} would not run the hooks. Start it in {root}, "
        "or install them with `--user`."
    )


def _sandbox(situation: Situation) -> str:
    name = situation.host.name
    if name == "codex" or (name == "gemini" and situation.setting("security", "toolSandboxing")):
        return (
            f"{situation.host.title}'s sandbox keeps `.git` read-only, so `upheld run` fails "
            "there. A check's own command works, and the hooks record it."
        )
    return ""
