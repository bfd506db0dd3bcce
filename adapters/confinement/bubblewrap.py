"""Bubblewrap: the command sees the machine read-only, with a network and processes of its own."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from upheld.adapters.confinement.caches import users_caches
from upheld.adapters.confinement.forwarding import forwarded
from upheld.adapters.confinement.walls import Walls, is_within

# Tests write in these by name, and servers keep their sockets there. Each is replaced by an empty
# one, apart from what the command is seen to need.
_SCRATCH = ("/tmp", "/var/tmp", "/run")


class Bubblewrap:
    name = "bubblewrap"

    def __init__(self, program: str, *, has_layer: bool) -> None:
        self._program = program
        self.has_layer = has_layer  # it takes version 0.10, and a kernel that allows overlays

    @contextmanager
    def around(
        self, argv: Sequence[str], environment: Mapping[str, str], walls: Walls
    ) -> Iterator[list[str]]:
        with ExitStack() as stack:
            for folder in walls.reserved:
                stack.enter_context(_mount_point(folder))
            if walls.ports and not walls.network:
                argv = stack.enter_context(forwarded(walls.ports, argv, environment["TMPDIR"]))
            mounts = self._mounts(walls, environment, [*argv, *environment.values()])
            isolation = ["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL"]
            isolation += [] if walls.network else ["--unshare-net"]
            if os.getuid() == 0:  # as in a container, where root reads files that others own
                isolation += ["--cap-add", "CAP_DAC_OVERRIDE"]
            yield [self._program, *isolation, *(w for each in mounts for w in each), "--", *argv]

    def _mounts(
        self, walls: Walls, environment: Mapping[str, str], texts: Sequence[str]
    ) -> Iterator[Sequence[str]]:
        """A later mount lies over an earlier one."""
        yield "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"
        scratch = [each for each in _SCRATCH if os.path.isdir(each) and not os.path.islink(each)]
        own = [*walls.writable, *walls.read_only, *(place for _, place in walls.shown_at)]
        resolver = [os.path.realpath("/etc/resolv.conf")] if walls.network else []
        needed = _entries_named(scratch, [*texts, *own, *walls.needed, *resolver, sys.prefix])
        yield from (("--tmpfs", folder) for folder in scratch)
        yield from (("--ro-bind", path, path) for path in needed)
        for folder in users_caches(environment) if self.has_layer else ():
            yield "--overlay-src", folder, "--tmp-overlay", folder
        # Outer folders go first, so that `reach = [".."]` does not open the work tree.
        around = [path for path in walls.reached if any(is_within(p, [path]) for p in own)]
        yield from (("--dev-bind", path, path) for path in around)
        yield from (("--bind", path, path) for path in walls.writable)
        for source, place in walls.shown_at:
            yield "--bind" if is_within(source, walls.writable) else "--ro-bind", source, place
        yield from (("--dev-bind", path, path) for path in walls.reached if path not in around)
        yield from (("--ro-bind-try", path, path) for path in walls.read_only)

        def is_seen(path: str) -> bool:
            is_replaced = any(
                is_within(path, [place]) and not os.path.exists(source + path.removeprefix(place))
                for source, place in walls.shown_at
            )
            is_emptied = is_within(path, scratch) and not is_within(path, needed)
            return not (is_replaced or is_emptied or is_within(path, ["/dev"]))

        folders = [path for path in walls.hidden if os.path.isdir(path)]
        files = [path for path in walls.hidden if path not in folders]
        allowed = [*walls.reached, environment["TMPDIR"]]
        files += (path for path in _sockets() if not is_within(path, allowed))
        yield from (("--ro-bind", os.devnull, path) for path in files if is_seen(path))
        for folder in sorted(filter(is_seen, folders), reverse=True):
            yield "--tmpfs", folder


def _entries_named(folders: Sequence[str], texts: Sequence[str]) -> list[str]:
    """What lies directly in these folders and is named in a text, as a project in /tmp is."""
    inside = f"(?:{'|'.join(folders)})/"
    as_a_word, as_a_whole = rf"""(?<![\w.-]){inside}[^/:;,\s'"]+""", rf"^{inside}[^/]+"
    named = {
        entry
        for text in texts
        for entry in (*re.findall(as_a_word, text), *re.findall(as_a_whole, text))
    }
    return sorted(path for path in named if os.path.exists(path) and not path.endswith("."))


def _sockets() -> set[str]:
    """A read-only mount does not keep anyone from connecting, so each must be covered."""
    table = os.fsdecode(Path("/proc/net/unix").read_bytes())
    paths = set(re.findall(r"(?m)^(?:\S+ +){7}(/.*)$", table))
    return {real for real in map(os.path.realpath, paths) if _is_socket(real)}


def _is_socket(path: str) -> bool:
    with suppress(OSError):
        return Path(path).is_socket()
    return False


@contextmanager
def _mount_point(folder: str) -> Iterator[None]:
    """Only what exists can be made read-only. Git does not notice an empty folder."""
    if os.path.lexists(folder):
        yield
        return
    os.makedirs(folder, exist_ok=True)
    try:
        yield
    finally:
        with suppress(OSError):
            os.rmdir(folder)
