"""Choosing what confines on this machine. Nothing is trusted until it has been seen to refuse.

The trial takes a tenth of a second, so each process makes its own, and no stored answer can go
stale.
"""

import os
import shutil
import socket
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from tempfile import TemporaryDirectory
from typing import Protocol

from upheld.adapters.confinement.bubblewrap import Bubblewrap
from upheld.adapters.confinement.caches import private_caches, users_caches
from upheld.adapters.confinement.landlock import Landlock
from upheld.adapters.confinement.seatbelt import Seatbelt
from upheld.adapters.confinement.walls import Walls
from upheld.adapters.process import ProcessGroup, inherited_environment
from upheld.domain.confinement import Confiner
from upheld.domain.errors import InputError

VARIABLE = "UPHELD_CONFINEMENT"

_CHOICES = ("bubblewrap", "landlock", "seatbelt", "none", "disposable")
_SECONDS = 20
# It prints what it managed, which must be the first thing alone.
_PROBE = """
import _socket as socket, os, sys
outside, port = sys.argv[1:]
for name, attempt in {
    "inside": lambda: open(os.environ["TMPDIR"] + "/mark", "w"),
    "write": lambda: open(outside + "/mark", "w"),
    "tcp": lambda: socket.socket().connect(("127.0.0.1", int(port))),
    "socket": lambda: socket.socket(socket.AF_UNIX).connect(outside + "/socket"),
}.items():
    try:
        attempt()
        print(name)
    except OSError:
        pass
"""


class Mechanism(Protocol):
    name: str
    has_layer: bool  # it lets tools write to their usual caches, and throws that away

    def around(
        self, argv: Sequence[str], environment: Mapping[str, str], walls: Walls
    ) -> AbstractContextManager[list[str]]:
        """What to start, within the block. TMPDIR names a writable folder of this run alone."""


def confiner() -> Confiner:
    choice = _choice()
    mechanism, complaint = _trusted()
    if mechanism:
        return Confiner(mechanism.name)
    return Confiner(advice=_advice(choice, complaint), is_disposable=choice == "disposable")


def enclosed(
    argv: Sequence[str], environment: Mapping[str, str], walls: Walls
) -> AbstractContextManager[tuple[list[str], dict[str, str]]]:
    """The command and its variables, within the walls. Raises ValueError if nothing confines."""
    mechanism, _ = _trusted()
    if mechanism is None:
        raise ValueError("nothing on this machine can confine it")
    return _enclosed_by(mechanism, argv, environment, walls)


def passes_trial(mechanism: Mechanism) -> tuple[bool, str]:
    """Whether a write, a TCP connection and a socket's are all refused, and what was printed."""
    output = bytearray()
    with (
        suppress(OSError),
        TemporaryDirectory(prefix="upheld-") as outside,
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_server(f"{outside}/socket", family=socket.AF_UNIX),
    ):
        probe = [sys.executable, "-IS", "-c", _PROBE, outside, str(server.getsockname()[1])]
        with (
            _enclosed_by(mechanism, probe, inherited_environment(), Walls()) as (argv, own),
            ProcessGroup(argv, own, "/", output.extend) as process,
        ):
            process.wait(_SECONDS)
    return output == b"inside\n", output.decode(errors="replace").strip()


@contextmanager
def _enclosed_by(
    mechanism: Mechanism, argv: Sequence[str], environment: Mapping[str, str], walls: Walls
) -> Iterator[tuple[list[str], dict[str, str]]]:
    with TemporaryDirectory(prefix="upheld-", ignore_cleanup_errors=True) as made:
        temporary = os.path.realpath(made)
        kept = walls.caches or temporary
        own = {
            **environment,
            **private_caches(environment, kept, temporary, has_layer=mechanism.has_layer),
            **dict.fromkeys(("TMPDIR", "TMP", "TEMP"), temporary),
        }
        walls = walls._replace(writable=(*walls.writable, kept, temporary))
        with mechanism.around(argv, own, walls) as confined:
            yield confined, own


def _choice() -> str:
    choice = os.environ.get(VARIABLE, "").strip().lower()
    if choice and choice not in _CHOICES:
        raise InputError(f"{VARIABLE} is {choice!r}. Unset it, or choose: {', '.join(_CHOICES)}.")
    return choice


def _trusted() -> tuple[Mechanism | None, str]:
    return _first_to_pass(_choice(), shutil.which("bwrap"), *users_caches(os.environ))


@cache
def _first_to_pass(choice: str, bwrap: str | None, *_caches: str) -> tuple[Mechanism | None, str]:
    """Or else what bubblewrap printed. A layer may work over one cache and not over another."""
    candidates: list[Mechanism] = [Seatbelt()] if sys.platform == "darwin" else [Landlock()]
    if bwrap:
        candidates[:0] = Bubblewrap(bwrap, has_layer=True), Bubblewrap(bwrap, has_layer=False)
    complaints = {}
    for mechanism in candidates:
        if choice in ("", mechanism.name.lower()):
            has_passed, complaints[mechanism.name] = passes_trial(mechanism)
            if has_passed:
                return mechanism, ""
    return None, complaints.get(Bubblewrap.name, "")


def _advice(choice: str, complaint_of_bubblewrap: str) -> str:
    if choice in ("none", "disposable"):
        return f"Unset {VARIABLE}."
    if choice not in ("", "seatbelt" if sys.platform == "darwin" else "bubblewrap"):
        return f"{VARIABLE} allows only {choice}, which does not work here. Unset it."
    if sys.platform == "darwin":
        return "`sandbox-exec` failed its trial. It cannot be used inside another sandbox."
    if complaint_of_bubblewrap:
        return (
            f"Bubblewrap failed its trial ({complaint_of_bubblewrap.splitlines()[-1][:200]}). "
            "Allow it unprivileged user namespaces."
        )
    return "Install bubblewrap, as with `apt install bubblewrap`."
