"""Upheld checks an agent's word against signed evidence of what ran on which work tree.

    engine = upheld.open(".")
    engine.verify().verdict

The manual's page on Python says what is offered. All else is internal.
"""

# Every hook call runs this file, so it imports nothing until a name is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import PathLike
    from typing import Unpack

    from upheld.domain.errors import UpheldError
    from upheld.domain.verdicts import Verdict
    from upheld.engine.facade import Engine
    from upheld.engine.verify import Report
    from upheld.engine.watcher import Watcher
    from upheld.hosts.entry import reply_to
    from upheld.hosts.payloads import Reply
    from upheld.ports import Ledger, Overrides, Ports

__all__ = [
    "Engine",
    "Reply",
    "Report",
    "UpheldError",
    "Verdict",
    "Watcher",
    "open",
    "real_ports",
    "reply_to",
]

_HOMES = {
    "Engine": "engine.facade",
    "Reply": "hosts.payloads",
    "Report": "engine.verify",
    "UpheldError": "domain.errors",
    "Verdict": "domain.verdicts",
    "Watcher": "engine.watcher",
    "reply_to": "hosts.entry",
}


def open(
    path: "str | PathLike[str]" = ".",
    *,
    ledger: "str | PathLike[str] | Ledger | None" = None,
    identity: str = "default",
    **overrides: "Unpack[Overrides]",
) -> "Engine":
    """An engine for the work tree around `path`, with real adapters for the ports not given.

    `ledger` is a file, or an adapter.
    """
    from os import PathLike
    from typing import cast

    from upheld.engine.facade import Engine

    if ledger is None or isinstance(ledger, str | PathLike):
        ports = real_ports(path, ledger=ledger)
    else:
        ports = real_ports(path) | {"ledger": ledger}
    return Engine(**cast("Ports", {**ports, **overrides}), identity=identity)


def real_ports(
    path: "str | PathLike[str]" = ".", *, ledger: "str | PathLike[str] | None" = None
) -> "Ports":
    """The real adapters for the work tree around `path`, by the names of their ports."""
    from os import fspath

    from upheld import wiring
    from upheld.domain.canonical import can_be_os_name
    from upheld.domain.errors import InputError
    from upheld.hosts.entry import guarded_files

    for name in (fspath(path), fspath(ledger or "")):
        if not can_be_os_name(name):
            raise InputError(f"{name!a} cannot be a path: it holds a NUL or half of a character.")
    file = fspath(ledger) if ledger else None
    return wiring.real_ports(fspath(path), file, host_settings=guarded_files)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'upheld' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"upheld.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
