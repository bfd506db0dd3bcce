"""One of a host's settings files in JSON, and Upheld's hooks in it."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from attrs import evolve, frozen

from upheld.adapters.files import DiskFiles
from upheld.domain.documents import without_comments
from upheld.domain.errors import InputError
from upheld.hosts.setup.launch import Entries, Handler, is_ours
from upheld.hosts.setup.splicing import Route, appended, removed

MAX_BYTES = 1 << 20
MAX_OWN_HOOKS = 100  # taking out each one reads the text again
_VERSION = {"version": 1}
_BOM = "\ufeff"
_DISK = DiskFiles(os.getcwd)


@frozen
class SettingsFile:
    path: str
    text: str
    bom: str = ""
    is_flat: bool = False  # an event lists its handlers, and the file states its version
    is_loose: bool = False  # it may hold comments, and settings of other kinds under `hooks`

    @classmethod
    def read(cls, path: str, *, is_flat: bool = False, is_loose: bool = False) -> "SettingsFile":
        """A missing or blank file has no settings. A malformed one raises InputError."""
        try:
            saved = (_DISK.read(path, MAX_BYTES) or b"").decode()
            text = saved.removeprefix(_BOM)
            bom = saved.removesuffix(text)
            file = cls(path, text if text.strip() else "{}\n", bom, is_flat, is_loose)
            own_hooks = len(file.ours)
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8. Save it again in that encoding.") from None
        except json.JSONDecodeError as error:
            banned = "trailing commas" if is_loose else "comments and trailing commas"
            raise InputError(
                f"{path} is not JSON at line {error.lineno}, column {error.colno}: {error.msg}. "
                f"Correct it; {banned} are not allowed."
            ) from None
        except (RecursionError, ValueError):
            raise InputError(f"{path} nests too deeply or has too long a number.") from None
        if own_hooks > MAX_OWN_HOOKS:
            raise InputError(f"{path} is over the limit of {MAX_OWN_HOOKS} hooks that run Upheld.")
        return file

    def save(self) -> None:
        """A file with nothing left in it is removed, and so is its folder if that is empty."""
        content = (self.bom + self.text).encode()
        if len(content) > MAX_BYTES:
            raise InputError(f"{self.path} would be over the limit of {MAX_BYTES:,} bytes.")
        is_empty = self.data == (_VERSION if self.is_flat else {})
        has_comments = without_comments(self.text) != self.text
        if is_empty and not has_comments and not os.path.islink(self.path):
            remove_with_empty_folders(self.path)
        else:
            _DISK.write(self.path, content)

    @property
    def data(self) -> Any:
        return json.loads(without_comments(self.text) if self.is_loose else self.text)

    @property
    def ours(self) -> dict[Route, Handler]:
        """Upheld's handlers. A route reads "hooks", event, position, and then "hooks", position
        again unless the file is flat.
        """
        return {route: handler for route, handler in self._handlers() if is_ours(handler)}

    def with_hooks(self, wanted: Entries) -> "SettingsFile":
        """With these entries, in place of any other way of starting Upheld."""
        if len(self.ours) == len(wanted) and all(
            group in self.data.get("hooks", {}).get(event, ()) for event, group in wanted.items()
        ):
            return self
        file = self.without_hooks()
        text = file.text
        for key, value in {**(_VERSION if self.is_flat else {}), "hooks": {}}.items():
            text = text if key in file.data else appended(text, (), value, key)
        for event, group in wanted.items():
            if event not in file.data.get("hooks", ()):
                text = appended(text, ("hooks",), [], event)
            text = appended(text, ("hooks", event), group)
        return evolve(self, text=text)

    def without_hooks(self) -> "SettingsFile":
        file = self
        while route := next(iter(file.ours), None):
            file = evolve(file, text=removed(file.text, file._only_there_for(route)))
        return file

    def _only_there_for(self, handler: Route) -> Route:
        """The outermost value that holds this handler and no other."""
        events = self.data["hooks"]
        event_groups = events[handler[1]]
        if not self.is_flat and len(event_groups[handler[2]]["hooks"]) > 1:
            return handler
        if len(event_groups) > 1:
            return handler[:3]
        return handler[:2] if len(events) > 1 else handler[:1]

    def _handlers(self) -> Iterator[tuple[Route, Handler]]:
        events = self._shaped(self.data, dict, ()).get("hooks", {})
        for event, event_groups in self._shaped(events, dict, ("hooks",)).items():
            if self.is_loose and not event[:1].isupper():  # such as `enabled` and `disabled`
                continue
            for number, group in enumerate(self._shaped(event_groups, list, ("hooks", event))):
                route = ("hooks", event, number, "hooks")
                if self.is_flat:
                    yield route[:-1], self._shaped(group, dict, route[:-1])
                    continue
                handlers = self._shaped(group, dict, route[:-1]).get("hooks", [])
                for place, handler in enumerate(self._shaped(handlers, list, route)):
                    yield (*route, place), self._shaped(handler, dict, (*route, place))

    def _shaped(self, value: Any, shape: type, route: Route) -> Any:
        if not isinstance(value, shape):
            where = f"`{'.'.join(map(str, route))}`" if route else "the top level"
            wanted = "an object" if shape is dict else "a list"
            raise InputError(f"In {self.path}, {where} must be {wanted}. Correct it.")
        return value


def remove_with_empty_folders(path: str) -> None:
    """Up to the host's own folder, such as `.claude`."""
    os.unlink(path)
    with suppress(OSError):
        os.rmdir(folder := os.path.dirname(path))
        if not os.path.basename(folder).startswith("."):
            os.rmdir(os.path.dirname(folder))
