"""The ports, for real: processes, files, git, keys, the clock and SQLite.

Those that are offered here stand alone. `upheld.real_ports` gives all, bound to one work tree.
"""

# Every hook call runs this file, so it imports nothing until a name is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from upheld.adapters.indexer import MetaIdIndexer
    from upheld.adapters.signer import KeyFolder
    from upheld.adapters.system import SystemClock, SystemEntropy

__all__ = ["KeyFolder", "MetaIdIndexer", "SystemClock", "SystemEntropy"]

_HOMES = {
    "KeyFolder": "signer",
    "MetaIdIndexer": "indexer",
    "SystemClock": "system",
    "SystemEntropy": "system",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
