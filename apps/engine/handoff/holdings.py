"""The work tree as a handoff sees it, for the one who offers and the one who compares."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import normpath
from typing import Any

from upheld.domain.canonical import unescaped
from upheld.domain.errors import InputError
from upheld.domain.handoff.deliveries import entry_payload, file_payload, is_in_tree
from upheld.domain.ledger.pins import text_in
from upheld.domain.trees import Entry
from upheld.engine.context import Context
from upheld.engine.contracts import contract_if_any
from upheld.engine.handoff.offering import file_as_it_is


class Holdings:
    """The tree is read once, and only if it is needed."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._files = context.files

    @cached_property
    def tree(self) -> str:
        return self._context.workspace.fingerprint(contract_if_any(self._context).reports)

    def payloads(self, names: Sequence[str]) -> list[dict[str, Any]]:
        """A folder stands for all that is in it, and for what was committed there and is gone."""
        found = {}
        for name in map(_checked, names):
            if name not in self._entries and self._files.stamp(name):  # such as an ignored file
                found[name] = file_as_it_is(self._context, name)
            else:
                found |= {path: self._payload(path) for path in self._within(name)}
        return list(found.values())

    def expected(self, names: Sequence[str]) -> Iterator[str]:
        """A folder stands for what it holds now. Any other name may be yet to be written."""
        for name in map(_checked, names):
            if self._files.names(name):
                yield from (path for path in self._within(name) if path in self._entries)
            else:
                yield name

    def rebuilt(self, offered: Any) -> dict[str, Any]:
        """What a file's payload would be if it were offered from here."""
        name = text_in(offered, "file")
        spellings = dict.fromkeys((unescaped(name), name))  # `\xff` is a byte, or four characters
        if isinstance(offered, dict) and offered.get("entry") is True:
            return entry_payload(name, next(filter(None, map(self._entries.get, spellings)), None))
        path = next(
            (each for each in spellings if is_in_tree(each) and self._files.stamp(each)), ""
        )
        return file_as_it_is(self._context, path) if path else file_payload(name, None)

    def _payload(self, path: str) -> dict[str, Any]:
        entry = self._entries.get(path)
        if entry and entry.is_file:
            return file_as_it_is(self._context, path)
        return entry_payload(path, entry)

    def _within(self, name: str) -> list[str]:
        if name in self._entries:
            return [name]
        known = self._entries.keys() | self._committed
        within = [path for path in known if name == "." or f"{path}/".startswith(f"{name}/")]
        if not within:
            raise InputError(f"There is no file {name} in this work tree.")
        return sorted(within)

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return {entry.path: entry for entry in self._context.workspace.entries(self.tree)}

    @cached_property
    def _committed(self) -> set[str]:
        workspace = self._context.workspace
        return {entry.path for entry in workspace.entries(workspace.tree_of("HEAD"))}


def _checked(name: str) -> str:
    path = normpath(name)
    if path != "." and not is_in_tree(path):
        raise InputError(f"{name} is not in the work tree. Only its files can be handed over.")
    return path
