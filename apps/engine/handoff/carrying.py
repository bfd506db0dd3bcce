"""Packing an offer's uncommitted files, and putting them in place in the successor's work tree."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from upheld.domain.canonical import escaped, unescaped
from upheld.domain.errors import InputError
from upheld.domain.handoff.carried import (
    MAX_CARRIED_BYTES,
    CarriedFile,
    apparent_secret,
    may_be_written,
    sha256_of,
)
from upheld.domain.handoff.items import FILE
from upheld.domain.handoff.manifest import Offer
from upheld.domain.ledger.pins import text_in
from upheld.domain.wording import listed, size_in_words
from upheld.engine.contents import changes_since, contents_of
from upheld.engine.context import Context
from upheld.engine.handoff.offer import MAX_FILE_BYTES, LocalFiles
from upheld.engine.handoff.sources import PinSource, payload_of
from upheld.engine.masking import masker_of
from upheld.ports.files import Files

_EXECUTABLE = "100755"

Offered = Mapping[str, str | None]  # by path, the SHA-256 that its pin gives; None if it is absent


def files_in(source: PinSource, offers: Sequence[Offer]) -> Offered:
    pins = (payload_of(source, item.pin_id) for offer in offers for item in offer.items)
    return offered_by(payload for kind, payload in pins if kind == FILE)


def offered_by(payloads: Iterable[Any]) -> Offered:
    return {unescaped(text_in(each, "file")): text_in(each, "sha256") or None for each in payloads}


def uncommitted_among(context: Context, offered: Offered) -> list[str]:
    """Those that a clone of HEAD would not have as they are here. An ignored file is one."""
    if not offered:
        return []
    workspace = context.workspace
    changed = set(changes_since(workspace, "HEAD", LocalFiles(context).tree))
    committed = {entry.path for entry in workspace.entries(workspace.tree_of("HEAD"))}
    return sorted(
        path
        for path, digest in offered.items()
        if path in changed or (digest and path not in committed)
    )


def pack(
    context: Context, offered: Offered, allowed: Collection[str], limit: int = MAX_CARRIED_BYTES
) -> list[CarriedFile]:
    """`allowed` are paths that may travel though they seem to hold a secret."""
    workspace, paths = context.workspace, uncommitted_among(context, offered)
    committed = contents_of(workspace, workspace.tree_of("HEAD"), paths)
    entries = {entry.path: entry for entry in workspace.entries(LocalFiles(context).tree)}
    in_head = _ids_in_head(context)
    masker = masker_of(context)
    files, secrets, size = [], [], 0
    _require_as_offered(context, offered)
    for path in paths:
        if not context.files.is_plain_place(path):
            raise InputError(f"{escaped(path)} is no plain file, and cannot travel. Commit it.")
        content = context.files.read(path, MAX_CARRIED_BYTES)
        if (size := size + len(content or b"")) > limit:
            raise InputError(
                f"The uncommitted files are over the limit of {size_in_words(limit)}. "
                "Commit and push the large ones."
            )
        if path not in allowed and (
            place := apparent_secret(path, committed.get(path), content, masker)
        ):
            secrets.append(place)
        is_executable = path in entries and entries[path].mode == _EXECUTABLE
        files.append(CarriedFile(path, content, in_head.get(path), is_executable))
    if secrets:
        raise InputError(
            f"There seems to be a secret in {listed(secrets)}, so nothing was sent. Take it "
            "out and offer again. If it is none, name that file with --allow."
        )
    return files


def _require_as_offered(context: Context, offered: Offered) -> None:
    """An edit that was since stashed or undone would be left behind without a word."""
    files = context.files
    for path in filter(files.is_plain_place, offered):
        if sha256_of(files.read(path, MAX_FILE_BYTES)) != offered[path]:
            raise InputError(f"{escaped(path)} has changed since it was offered. Make a new offer.")


def unpack(context: Context, carried: Sequence[CarriedFile], offered: Offered) -> list[str]:
    """Write them all, or none if any is refused. Returns the paths that changed."""
    files = context.files
    for each in carried:
        if not (may_be_written(each.path) and files.is_plain_place(each.path)):
            raise InputError(
                f"{each.path!a} is no plain file inside this work tree, so nothing was applied."
            )
        if each.path not in offered or sha256_of(each.content) != offered[each.path]:
            raise InputError(f"{each.path!a} is not what was offered, so nothing was applied.")
    present = {each.path: files.read(each.path, MAX_FILE_BYTES) for each in carried}
    due = [each for each in carried if present[each.path] != each.content]
    # Only what git can give back may be replaced, whatever the bundle says.
    in_head = _ids_in_head(context)
    own = uncommitted_among(context, {each.path: sha256_of(present[each.path]) for each in due})
    if own or (own := [each.path for each in due if in_head.get(each.path) != each.committed]):
        raise InputError(
            f"Nothing was applied, since your {listed(own)} would be overwritten. Put your own "
            "changes aside, check out the commit that the offer was made on, and try again."
        )
    _write_all(files, due, present)
    for each in carried:
        if each.content is not None:
            files.set_executable(each.path, each.is_executable)
    return [escaped(each.path) for each in due]


def _write_all(
    files: Files, due: Sequence[CarriedFile], before: Mapping[str, bytes | None]
) -> None:
    def put(path: str, content: bytes | None) -> None:
        if content is not None:
            files.write(path, content)
        elif files.stamp(path):
            files.remove(path)

    with ExitStack() as undo:
        for each in due:
            put(each.path, each.content)
            undo.callback(put, each.path, before[each.path])
        undo.pop_all()


def _ids_in_head(context: Context) -> dict[str, str]:
    workspace = context.workspace
    return {entry.path: entry.id for entry in workspace.entries(workspace.tree_of("HEAD"))}
