"""`handoff offer`, `note` and `expect`: from what a person names to the pins that are offered.

A stop imports this module, so it keeps clear of the rules that derive a handoff's state.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from posixpath import normpath
from typing import Any

from upheld.domain.canonical import escaped, unescaped
from upheld.domain.errors import InputError
from upheld.domain.handoff.digests import Item, content_hash
from upheld.domain.handoff.items import (
    EXPECTATION,
    FILE,
    NOTE,
    entry_payload,
    file_payload,
    is_in_tree,
    note_text,
)
from upheld.domain.handoff.manifest import HANDOFF, offer_payload, parts_of
from upheld.domain.ledger.pins import Pin, text_in
from upheld.domain.trees import Entry
from upheld.engine.check_status import CheckStatus
from upheld.engine.contents import changes_since
from upheld.engine.context import Context
from upheld.engine.contracts import contract_if_any
from upheld.engine.masking import masker_of

MAX_FILE_BYTES = 512 << 20


def item_of(pin: Pin) -> Item:
    return Item(pin.id, content_hash(pin.payload))


def file_as_it_is(context: Context, path: str) -> dict[str, Any]:
    return file_payload(path, context.files.read(path, MAX_FILE_BYTES))


def pin_files(context: Context, payloads: Iterable[dict[str, Any]]) -> list[Pin]:
    """A pin for each file. One that is as it was last pinned keeps that pin."""
    key, record = context.user().key, context.recorder()
    pins = []
    for payload in payloads:
        last = next(context.ledger.find(FILE, ("file", payload["file"])), None)
        is_current = last and (last.key, last.payload) == (key, payload) and last.is_intact()
        pins.append(last if last and is_current else record(FILE, payload))
    return pins


def record_offer(
    context: Context,
    successor: str,
    items: Sequence[Item],
    task: str | None = None,
    note: str | None = None,
) -> Pin:
    """Record an offer in as many parts as it needs. The last is returned, and names the whole."""
    if not items:
        raise InputError("There is nothing to hand over. Name a file or a note, or run a check.")
    predecessor, record = context.user().id, context.recorder()
    parts: list[Pin] = []
    for nonce, part in parts_of(items, context.entropy.token(16)):
        prev = parts[-1].id if parts else None
        payload = offer_payload(
            predecessor, successor, part, nonce, task=task, prev=prev, note=note
        )
        parts.append(record(HANDOFF, payload))
    return parts[-1]


def worktree_key(context: Context) -> str:
    checkout = context.workspace.checkout()
    return f"{checkout.repository}/{escaped(checkout.worktree)}"


def gather(
    context: Context,
    local: "LocalFiles",
    payloads: Sequence[dict[str, Any]],
    *,
    named: Sequence[Pin],
    notes: Sequence[str],
    evidence: bool,
) -> list[Pin]:
    """The pins to offer. Whatever can be refused is refused before anything is recorded.

    The `notes` are masked already.
    """
    if altered := [pin.id for pin in named if not pin.is_intact()]:
        raise InputError(f"Record {altered[0][:12]} was altered. See `upheld audit`.")
    runs = _current_evidence(context, local.tree) if evidence else []
    noted = [context.record(NOTE, {"text": text}) for text in notes]
    return [*named, *runs, *pin_files(context, payloads), *noted]


def leave_note(context: Context, text: str) -> Pin:
    checkout = worktree_key(context)
    digest = context.keep_private({"text": note_text(text, masker_of(context))})
    return context.record(NOTE, {"text_digest": digest, "checkout": checkout})


def expect(
    context: Context, files: Sequence[str], checks: Sequence[str], pins: Sequence[Pin]
) -> Pin:
    payload = {
        "files": sorted(set(map(escaped, LocalFiles(context).expected(files)))),
        "checks": sorted(set(map(escaped, checks))),
        "pins": sorted({pin.id for pin in pins}),
    }
    if not any(payload.values()):
        raise InputError("Name the files, checks or records that the handoff should deliver.")
    return context.record(EXPECTATION, payload)


def _current_evidence(context: Context, tree: str) -> list[Pin]:
    status = CheckStatus(context)
    deciding = (status.judge(check, tree).pin for check in contract_if_any(context).checks)
    return [pin for pin_id in deciding if pin_id for pin in context.ledger.starting_with(pin_id)]


class LocalFiles:
    """The work tree as a handoff sees it. The tree is read once, and only if it is needed."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._files = context.files

    @cached_property
    def tree(self) -> str:
        return self._context.workspace.fingerprint(contract_if_any(self._context).reports)

    @property
    def changes(self) -> list[str]:
        return changes_since(self._context.workspace, "HEAD", self.tree)

    def payloads(self, names: Sequence[str]) -> list[dict[str, Any]]:
        """The files to offer. A folder stands for all in it, and for what was deleted from it."""
        found = {}
        for name in map(_checked, names):
            if name not in self._entries and self._files.stamp(name):  # such as an ignored file
                found[name] = file_as_it_is(self._context, name)
            else:
                found |= {path: self._payload(path) for path in self._within(name)}
        return list(found.values())

    def expected(self, names: Sequence[str]) -> Iterator[str]:
        """The paths to expect. A folder stands for what it holds; a file need not exist yet."""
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
