"""Upheld checks an agent's word against signed evidence of what ran on which work tree.

    engine = upheld.open(".")
    engine.verify().verdict

The manual's page on Python says what is offered. All else is internal.
"""

# Every hook call runs this file, so it imports nothing until a name is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import PathLike

    from upheld.domain.errors import UpheldError
    from upheld.domain.verdicts import Verdict
    from upheld.engine.facade import Engine
    from upheld.engine.verify import Report
    from upheld.engine.watcher import Watcher

__all__ = ["Engine", "Report", "UpheldError", "Verdict", "Watcher", "open"]

_HOMES = {
    "Engine": "engine.facade",
    "Report": "engine.verify",
    "UpheldError": "domain.errors",
    "Verdict": "domain.verdicts",
    "Watcher": "engine.watcher",
}


def open(
    path: "str | PathLike[str]" = ".",
    *,
    ledger: "str | PathLike[str] | None" = None,
    identity: str = "default",
) -> "Engine":
    """An engine on real adapters, for the work tree around `path`."""
    from os import fspath

    from upheld.domain.canonical import can_be_os_name
    from upheld.domain.errors import InputError
    from upheld.engine.facade import Engine
    from upheld.wiring import real_ports

    for name in (fspath(path), fspath(ledger or "")):
        if not can_be_os_name(name):
            raise InputError(f"{name!a} cannot be a path: it holds a NUL or half of a character.")
    return Engine(**real_ports(fspath(path), fspath(ledger) if ledger else None), identity=identity)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'upheld' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"upheld.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
