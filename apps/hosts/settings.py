"""Putting the hooks into Claude Code's settings, taking them out, and checking on them."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator

from attrs import frozen

from upheld.adapters.files import DiskFiles
from upheld.adapters.git.process import Git
from upheld.domain.errors import InputError
from upheld.engine.doctor import Finding
from upheld.hosts.claude_code import LOCAL_FILE, settings_files, user_file
from upheld.hosts.settings_file import MAX_BYTES, SettingsFile
from upheld.hosts.subscriptions import EVENTS, LAUNCH, PORTABLE, Handler, this_installation, words


@frozen
class SettingsEdit:
    file: str
    changed: bool
    warnings: list[str]


def install(path: str, root: str | None, *, portable: bool) -> SettingsEdit:
    """`root` is the work tree whose other settings are looked at, if there is one."""
    before = SettingsFile.read(path)
    if not portable:
        _require_launch()
    after = before.with_hooks(PORTABLE if portable else this_installation())
    if after != before:
        after.save()
    faults = [finding.message for finding in installed(root) if not finding.ok]
    return SettingsEdit(path, after != before, faults)


def uninstall(path: str, root: str | None) -> SettingsEdit:
    before = SettingsFile.read(path)
    after = before.without_hooks()
    if after != before:
        after.save()
    files, _ = _read_all(root)
    left = [f"The hooks are still in {file.path}." for file in files if file.ours]
    if _plugin_enabled(files):
        left.append("The Upheld plugin is still enabled.")
    return SettingsEdit(path, after != before, left)


def keep_out_of_git(root: str) -> None:
    """The local settings name paths of this machine, so they must not be committed."""
    git = Git(root)
    listed = git.run("ls-files", "--others", "--exclude-standard", "--", LOCAL_FILE)
    if listed:
        disk = DiskFiles(lambda: root)
        exclude = os.fsdecode(git.run("rev-parse", "--git-path", "info/exclude")).removesuffix("\n")
        rules = disk.read(exclude, MAX_BYTES) or b""
        if rules and not rules.endswith(b"\n"):
            rules += b"\n"
        if (rule := f"/{LOCAL_FILE}".encode()) not in rules.splitlines():
            disk.write(exclude, rules + rule + b"\n")


def installed(root: str | None) -> list[Finding]:
    """Where the hooks are, and what keeps them from working. Empty if they are surely nowhere."""
    files, complaints = _read_all(root)
    unreadable = [Finding("hooks", False, complaint) for complaint in complaints]
    places = [file.path for file in files if file.ours]
    if _plugin_enabled(files):
        places.append("the Upheld plugin")
    if not places:
        return unreadable
    return [
        Finding("hooks", True, f"Installed in {' and '.join(places)}."),
        *unreadable,
        *(Finding("hooks", False, fault) for fault in _faults(files, places)),
    ]


def _faults(files: list[SettingsFile], places: list[str]) -> Iterator[str]:
    handlers = {
        (words(handler), "args" in handler): handler
        for file in files
        for handler in file.ours.values()
    }
    events = {route[1] for file in files for route in file.ours}
    plugin = _plugin_enabled(files)
    if not plugin and (missing := [event for event in EVENTS if event not in events]):
        yield f"No hook is set for {', '.join(missing)}. Run `upheld hooks install` again."
    for file in files:
        if any("args" in handler for handler in file.ours.values()):
            yield (
                f"The hooks in {file.path} use `args`, which Copilot, Codex and Claude Code before "
                f"2.1.139 drop. Run `{_install_command(file.path)}` to replace them."
            )
    # The client runs identical commands once.
    if len(handlers) + plugin > 1:
        yield f"The hooks fire twice, from {' and '.join(places)}. Keep them in one place."
    for program in sorted({*map(_program, handlers.values()), *(["upheld"] if plugin else [])}):
        if not shutil.which(program):
            cure = "Run `upheld hooks install` again" if os.sep in program else "Put it on the PATH"
            yield f"The hooks start `{program}`, which is not found. {cure}."
    deciding = next((file for file in files if "disableAllHooks" in file.data), None)
    if deciding and deciding.data["disableAllHooks"]:
        yield f"`disableAllHooks` in {deciding.path} turns the hooks off. Remove it."


def _program(handler: Handler) -> str:
    if words(handler) == words(PORTABLE):
        return "upheld"
    program, *arguments = words(handler)
    is_literal = "args" in handler or arguments == [*LAUNCH, "hook"]
    return program if is_literal else os.path.expanduser(os.path.expandvars(program))


def _install_command(path: str) -> str:
    flag = " --user" if path == user_file() else "" if path.endswith(LOCAL_FILE) else " --shared"
    return f"upheld hooks install{flag}"


def _plugin_enabled(files: list[SettingsFile]) -> bool:
    switches: dict[str, object] = {}
    for file in reversed(files):
        if isinstance(plugins := file.data.get("enabledPlugins"), dict):
            switches |= plugins
    return any(on for name, on in switches.items() if name.startswith("upheld@"))


def _read_all(root: str | None) -> tuple[list[SettingsFile], list[str]]:
    """The settings that apply, and a complaint about each file that cannot be read."""
    files, complaints = [], []
    for path in dict.fromkeys(settings_files(root) if root else [user_file()]):
        try:
            files.append(SettingsFile.read(path))
        except InputError as error:
            complaints.append(str(error))
    return files, complaints


def _require_launch() -> None:
    """A hook that cannot start would fail on every event, and verify nothing."""
    probe = [sys.executable, *LAUNCH[:-1], "import upheld.__main__"]
    if subprocess.run(probe, capture_output=True).returncode != 0:
        raise InputError(
            f"{sys.executable} finds Upheld only through PYTHONPATH or the current folder, "
            "which hooks ignore. Install Upheld with pip or pipx."
        )
