"""Changing the work tree's path to the copy's, and back."""

import os
import re
from collections.abc import Callable

# The files of an environment in which installers write the project's path.
_HOLDS_PATHS = re.compile(
    r"(?:^|/)(?:\.?bin/[^/]+|[^/]+\.(?:pth|egg-link)|_+editable_[^/]*\.py|direct_url\.json"
    r"|pyvenv\.cfg|\.pdm-python)$"
)
_LONGEST_SCRIPT = 1 << 20


class Relocation:
    def __init__(self, old: str, new: str) -> None:
        self.old = old
        self.new = new
        # `/work/shop` is no part of `/work/shop-2`, or of `/home/work/shop`.
        self._pattern = re.compile(rb"(?<![\w.-])%b(?![\w.-])" % re.escape(os.fsencode(old)))

    def of_bytes(self, content: bytes) -> bytes:
        return self._pattern.sub(lambda _: os.fsencode(self.new), content)

    def of_text(self, text: str) -> str:
        return os.fsdecode(self.of_bytes(os.fsencode(text)))

    def of_link(self, path: str, target: str) -> str:
        """A link to something in the project leads to the copy's, however it spells the way."""
        from_root = os.path.normpath(os.path.join(os.path.dirname(path), target))
        if not os.path.isabs(target) and from_root.split("/")[0] != "..":
            return target
        leads_to = os.path.normpath(os.path.join(self.old, from_root))
        for spelling in (leads_to, os.path.realpath(leads_to)):
            if f"{spelling}/".startswith(f"{self.old}/"):
                return self.new + spelling.removeprefix(self.old)
        return leads_to

    def of_file(self, path: str, size: int) -> bytes | None:
        """The new content of a work tree's ignored file, if it needs any."""
        if size > _LONGEST_SCRIPT or not _HOLDS_PATHS.search(path):
            return None
        with open(f"{self.old}/{path}", "rb") as file:
            content = file.read()
        moved = content if b"\0" in content else self.of_bytes(content)
        return None if moved == content else moved


class OutputAsAtHome:
    """Passes output on with the copy's path changed back, so that test ids can be compared."""

    def __init__(self, relocation: Relocation, sink: Callable[[bytes], None]) -> None:
        self._copy, self._home = os.fsencode(relocation.new), os.fsencode(relocation.old)
        self._sink = sink
        self._held = b""  # it may be the start of a path that the next chunk ends

    def feed(self, chunk: bytes) -> None:
        text = (self._held + chunk).replace(self._copy, self._home)
        cut = max(text.rfind(b"\n") + 1, len(text) - len(self._copy))
        self._held = text[cut:]
        self._sink(text[:cut])

    def finish(self) -> None:
        self._sink(self._held)
