"""What Upheld must know of a program that agents run in. Each such module has one `HOST`."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from upheld.domain.confinement import Confinement
from upheld.domain.journal.events import Answer, Event
from upheld.hosts.memory import SessionMemory
from upheld.hosts.payloads import Payload, Reply, table


class Places(NamedTuple):
    """Where its settings are. Paths in a project are from its root, and may be one and the same."""

    local: str  # for this clone alone
    shared: str  # to be committed
    user_folder: str  # from the home folder
    user_name: str  # within that
    moved_by: str = ""  # the variable that names another user folder
    home_moved_by: str = ""  # the variable that names another home for it
    trust: str = ""  # the file in the user folder that says which hooks may run
    trust_moved_by: str = ""  # the variable that names another such file
    managed: tuple[str, ...] = ()  # an administrator's settings

    @property
    def user(self) -> str:
        return self.in_user_folder(self.user_name)

    @property
    def trust_file(self) -> str:
        moved = os.environ.get(self.trust_moved_by)
        return os.path.abspath(moved) if moved else self.in_user_folder(self.trust)

    def in_user_folder(self, name: str) -> str:
        home = os.environ.get(self.home_moved_by) or os.path.expanduser("~")
        folder = os.environ.get(self.moved_by) or os.path.join(home, self.user_folder)
        return os.path.abspath(os.path.join(folder, name))

    def files(self, root: str | None) -> list[str]:
        """The local, shared and user settings of a work tree, each once."""
        own = (os.path.join(root, name) for name in (self.local, self.shared) if root)
        return list(dict.fromkeys([*map(os.path.abspath, own), self.user]))

    def turn_on(self, root: str, *keys: str) -> bool:
        """Whether any of these settings makes this true, even one that another overrides."""
        from upheld.domain.documents import without_comments  # only a stop asks

        user = map(self.in_user_folder, ("settings.json", "config.json"))
        for path in filter(os.path.isfile, (*self.files(root), *user, *self.managed)):
            with (
                suppress(OSError, ValueError, RecursionError),
                open(path, encoding="utf-8-sig") as file,
            ):
                settings: Payload = {"all": json.loads(without_comments(file.read()))}
                if reduce(table, ("all", *keys[:-1]), settings).get(keys[-1]) is True:
                    return True
        return False


class Subscription(NamedTuple):
    seconds: int = 60
    tools: str | None = None  # a pattern; tools that only read start no process


TO_A_PROMPT = Subscription(seconds=30)
TO_A_STOP = Subscription(seconds=600)


class Host(NamedTuple):
    name: str
    title: str
    program: str
    places: Places

    # Its translator. `events_of` is also given the project's folder, and `sandbox_of` its root.
    session_of: Callable[[Payload], str]
    events_of: Callable[[Payload, str, SessionMemory], list[Event]]
    reply_to: Callable[[Payload, Answer], Reply]
    sandbox_of: Callable[[Payload, str], Confinement | None]  # in doubt, it has one

    # How its settings start the hook.
    subscriptions: Mapping[str, Subscription] = {}  # by event; none if it takes a plugin instead
    is_flat: bool = False  # an event lists its handlers, and not groups of them
    is_loose: bool = False  # its settings may hold comments, and more than events under `hooks`
    ticks_per_second: int = 1  # the unit of its `timeout`
    names_events: bool = True  # its payloads say which event they are
    must_start_in_root: bool = False  # or it does not find the project's shared settings

    least_version: str = ""  # the slow tests run this one, and no older one has been tried
    caveat: str = ""  # what the person must know, once the hooks are installed
