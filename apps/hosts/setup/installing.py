"""Putting the hooks into a host's settings, and taking them out. All else there is kept."""

import os
import shutil
import subprocess
import sys
from enum import Enum, auto

from attrs import frozen

from upheld.adapters.files import DiskFiles
from upheld.adapters.git.process import Git
from upheld.domain.errors import InputError
from upheld.hosts.host import Host
from upheld.hosts.registry import HOSTS
from upheld.hosts.setup.checkup import installed, places_with_hooks, read_hooks_file
from upheld.hosts.setup.launch import LAUNCH, entries_for, launch_line, options_for
from upheld.hosts.setup.plugin_file import PluginFile
from upheld.hosts.setup.settings_file import MAX_BYTES, SettingsFile


class Audience(Enum):
    """Whom the hooks are for."""

    LOCAL = auto()  # this clone
    SHARED = auto()  # everyone who clones the project
    USER = auto()  # this user, in every project


@frozen
class SettingsEdit:
    file: str
    changed: bool
    warnings: list[str]


def install(host: Host, audience: Audience, root: str | None) -> SettingsEdit:
    """`root` is the work tree, which only the user's own settings can do without."""
    path, warnings = _file_for(host, audience, root), []
    portable = audience is Audience.SHARED
    if root and audience is Audience.LOCAL and _is_also_shared(host) and _is_tracked(root, path):
        portable = True
        warnings.append(f"{path} is in git, so its hooks find `upheld` on the PATH.")
    before = read_hooks_file(host, path)
    if not portable:
        _require_launch()
    after = _with_hooks(before, host, portable=portable, for_user=audience is Audience.USER)
    if after != before:
        after.save()
    if root and audience is not Audience.USER:
        _set_excluded(root, path, not portable)
    warnings += (finding.message for finding in installed(host, root) if not finding.ok)
    return SettingsEdit(path, after != before, warnings)


def uninstall(host: Host, audience: Audience, root: str | None) -> SettingsEdit:
    before = read_hooks_file(host, path := _file_for(host, audience, root))
    after = before.without_hooks()
    if after != before:
        after.save()
    if root and audience is not Audience.USER and _is_also_shared(host):
        _set_excluded(root, path, False)
    left = [f"The hooks are still in {place}." for place in places_with_hooks(host, root)]
    return SettingsEdit(path, after != before, left)


def hosts_without_hooks(root: str | None) -> list[Host]:
    """Those that are on this machine."""
    return [
        host
        for host in HOSTS.values()
        if shutil.which(host.program) and not places_with_hooks(host, root)
    ]


def _file_for(host: Host, audience: Audience, root: str | None) -> str:
    if root is None or audience is Audience.USER:
        return host.places.user
    return os.path.join(
        root, host.places.shared if audience is Audience.SHARED else host.places.local
    )


def _with_hooks(
    file: SettingsFile | PluginFile, host: Host, *, portable: bool, for_user: bool
) -> SettingsFile | PluginFile:
    if isinstance(file, PluginFile):
        return file.with_line(launch_line(options_for(host, "", for_user), portable=portable))
    return file.with_hooks(entries_for(host, portable=portable, for_user=for_user))


def _is_also_shared(host: Host) -> bool:
    """Whether it has only one file in a project."""
    return host.places.local == host.places.shared


def _is_tracked(root: str, path: str) -> bool:
    return bool(Git(root).run("ls-files", "--", os.path.relpath(path, root)))


def _set_excluded(root: str, path: str, excluded: bool) -> None:
    """A file that names paths of this machine must not be committed."""
    git, disk, name = Git(root), DiskFiles(lambda: root), os.path.relpath(path, root)
    exclude = os.fsdecode(git.run("rev-parse", "--git-path", "info/exclude")).removesuffix("\n")
    rules, rule = disk.read(exclude, MAX_BYTES) or b"", f"/{name}".encode()
    lines = rules.splitlines(keepends=True)
    others = [line for line in lines if line.rstrip() != rule]
    if not excluded and others != lines:
        disk.write(exclude, b"".join(others))
    elif (
        excluded and others == lines and git.run("ls-files", "-o", "--exclude-standard", "--", name)
    ):
        separator = b"\n" if rules and not rules.endswith(b"\n") else b""
        disk.write(exclude, rules + separator + rule + b"\n")


def _require_launch() -> None:
    """A hook that cannot start would fail on every event, and verify nothing."""
    probe = [sys.executable, *LAUNCH[:-1], "import upheld.__main__"]
    if subprocess.run(probe, capture_output=True).returncode != 0:
        raise InputError(
            f"{sys.executable} finds Upheld only through PYTHONPATH or the current folder, "
            "which hooks ignore. Install Upheld with pip or pipx."
        )
