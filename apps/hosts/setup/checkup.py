"""Where a host's hooks are installed, and what is wrong with them there, for `doctor`."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress

from upheld.domain.errors import InputError
from upheld.engine.doctor import Diagnosis
from upheld.hosts.host import Host
from upheld.hosts.registry import CLAUDE_CODE
from upheld.hosts.setup.launch import LAUNCH, Handler, is_portable, words
from upheld.hosts.setup.obstacles import Situation, obstacles
from upheld.hosts.setup.plugin_file import PluginFile
from upheld.hosts.setup.settings_file import SettingsFile

HooksFile = SettingsFile | PluginFile

_PLUGIN = "the Upheld plugin"


def read_hooks_file(host: Host, path: str) -> HooksFile:
    if not host.subscriptions:
        return PluginFile.read(path)
    return SettingsFile.read(path, is_flat=host.is_flat, is_loose=host.is_loose)


def places_with_hooks(host: Host, root: str | None) -> list[str]:
    return _places(host, _read_all(host, root)[0])


def installed(host: Host, root: str | None) -> list[Diagnosis]:
    """Where the hooks are, and what keeps them from working. Empty if they are surely nowhere."""
    name = _name_in_doctor(host)
    files, complaints = _read_all(host, root)
    unreadable = [Diagnosis(name, False, complaint) for complaint in complaints]
    if not (places := _places(host, files)):
        return unreadable
    faults = [*_faults(host, files, places)]
    if host is CLAUDE_CODE:
        faults += _faults_in_claude_code(_settings_among(files), places)
    return [
        Diagnosis(name, True, f"Installed in {' and '.join(places)}."),
        *unreadable,
        *(Diagnosis(name, False, fault) for fault in faults),
    ]


def examined(host: Host, root: str | None, folder: str) -> list[Diagnosis]:
    """As `installed`, and then why the client would not run the hooks, if started in `folder`."""
    findings, files = installed(host, root), _read_all(host, root)[0]
    if _places(host, files):
        situation = Situation(host, root, folder, _settings_among(files))
        findings += obstacles(_name_in_doctor(host), situation)
    return findings


def _name_in_doctor(host: Host) -> str:
    return "hooks" if host is CLAUDE_CODE else f"{host.name} hooks"


def _places(host: Host, files: Sequence[HooksFile]) -> list[str]:
    has_plugin = host is CLAUDE_CODE and _is_plugin_enabled(_settings_among(files))
    return [*(file.path for file in files if file.ours), *([_PLUGIN] if has_plugin else [])]


def _faults(host: Host, files: Sequence[HooksFile], places: Sequence[str]) -> Iterator[str]:
    again = f"Run `{_install_command(host, places[0])}` again"
    events = {route[1] for file in files for route in file.ours if route}
    if _PLUGIN not in places and (missing := [e for e in host.subscriptions if e not in events]):
        yield f"No hook is set for {', '.join(missing)}. {again}."
    programs = {_program(handler) for file in files for handler in file.ours.values()}
    for program in sorted(programs | ({"upheld"} if _PLUGIN in places else set())):
        if not shutil.which(program):
            cure = again if os.sep in program else "Put it on the PATH"
            yield f"The hooks start `{program}`, which is not found. {cure}."


def _faults_in_claude_code(files: Sequence[SettingsFile], places: Sequence[str]) -> Iterator[str]:
    # The client runs identical commands once.
    lines = {words(each) for file in files for each in file.ours.values()}
    if len(lines) + (_PLUGIN in places) > 1:
        yield f"The hooks fire twice, from {' and '.join(places)}. Keep them in one place."
    deciding = next((file for file in files if "disableAllHooks" in file.data), None)
    if deciding and deciding.data["disableAllHooks"]:
        yield f"`disableAllHooks` in {deciding.path} turns the hooks off. Remove it."


def _program(handler: Handler) -> str:
    if is_portable(handler):
        return "upheld"
    program, *arguments = words(handler)
    is_literal = arguments == [*LAUNCH, "hook"]
    return program if is_literal else os.path.expanduser(os.path.expandvars(program))


def _install_command(host: Host, path: str) -> str:
    is_local = path.endswith(host.places.local)
    flag = " --user" if path == host.places.user else "" if is_local else " --shared"
    return f"upheld hooks install{'' if host is CLAUDE_CODE else f' --host {host.name}'}{flag}"


def _is_plugin_enabled(files: Sequence[SettingsFile]) -> bool:
    switches: dict[str, object] = {}
    for file in reversed(files):
        if isinstance(plugins := file.data.get("enabledPlugins"), dict):
            switches |= plugins
    return any(on for name, on in switches.items() if name.startswith("upheld@"))


def _settings_among(files: Sequence[HooksFile]) -> list[SettingsFile]:
    return [file for file in files if isinstance(file, SettingsFile)]


def _read_all(host: Host, root: str | None) -> tuple[list[HooksFile], list[str]]:
    """The settings that apply, and a complaint about each file that cannot be read.

    Another host's file is complained of only if it speaks of Upheld.
    """
    files, complaints = [], []
    for path in host.places.files(root):
        try:
            files.append(read_hooks_file(host, path))
        except InputError as error:
            if host is CLAUDE_CODE or _mentions_upheld(path):
                complaints.append(str(error))
    return files, complaints


def _mentions_upheld(path: str) -> bool:
    with suppress(InputError):
        return "upheld" in PluginFile.read(path).text
    return False
