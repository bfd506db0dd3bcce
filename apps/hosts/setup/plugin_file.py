"""OpenCode's plugin: a file that is all Upheld's, with the line that starts the hook in it."""

import json
import os
import re
from contextlib import suppress
from importlib.resources import files

from attrs import evolve, frozen

from upheld.adapters.files import DiskFiles
from upheld.domain.errors import InputError
from upheld.hosts.setup.launch import Handler
from upheld.hosts.setup.settings_file import MAX_BYTES, remove_with_empty_folders
from upheld.hosts.setup.splicing import Route

_LINE = r'(?m)^const HOOK = (".*")\r?$'
_DISK = DiskFiles(os.getcwd)


@frozen
class PluginFile:
    path: str
    text: str

    @classmethod
    def read(cls, path: str) -> "PluginFile":
        return cls(path, (_DISK.read(path, MAX_BYTES) or b"").decode(errors="replace"))

    def save(self) -> None:
        if self.text:
            _DISK.write(self.path, self.text.encode())
        else:
            remove_with_empty_folders(self.path)

    @property
    def ours(self) -> dict[Route, Handler]:
        if line := re.search(_LINE, self.text):
            with suppress(ValueError):
                return {(): {"command": json.loads(line[1])}}
        return {}

    def with_line(self, line: str) -> "PluginFile":
        if self.text.strip() and not self.ours:
            raise InputError(f"{self.path} is not Upheld's plugin. Rename it, and try again.")
        template = (files(__package__) / "opencode_plugin.js").read_text("utf-8")
        return evolve(
            self, text=re.sub(_LINE, lambda _: f"const HOOK = {json.dumps(line)}", template)
        )

    def without_hooks(self) -> "PluginFile":
        return evolve(self, text="") if self.ours else self
