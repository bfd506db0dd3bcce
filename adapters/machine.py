"""Asking this machine for its versions, and for the room that Upheld's stores take."""

import os
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress

from upheld.adapters.process import inherited_environment, launch
from upheld.domain.machine import Machine, file_system_of, version_in


def examine(ledger: str, stores: Mapping[str, Sequence[str]]) -> Machine:
    """`stores` gives the files and folders of each store."""
    sizes = {name: _size_of(paths) for name, paths in stores.items()}
    return Machine(
        git=version_in(_output_of("git", "version")),
        sqlite=sqlite3.sqlite_version_info,
        file_system=file_system_of(os.path.realpath(ledger), _output_of("mount")),
        stores={name: size for name, size in sizes.items() if size},
    )


def _size_of(paths: Sequence[str]) -> int:
    present = [path for path in paths if os.path.exists(path)]
    total = _output_of("du", "-skc", *present).split()[-2:] if present else []  # "12 total"
    return int(total[0]) * 1024 if total else 0


def _output_of(*command: str) -> str:
    with suppress(OSError), launch(command, inherited_environment() | {"LC_ALL": "C"}) as process:
        return os.fsdecode(process.communicate()[0])
    return ""
