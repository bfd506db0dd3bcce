"""Uncommitted files that travel in a bundle or by sync, beside the pins that name their content."""

import unicodedata
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

from upheld.domain.canonical import canonical_json, escaped, unescaped
from upheld.domain.errors import InputError
from upheld.domain.handoff.items import is_in_tree
from upheld.domain.ledger.signatures import signature_holds
from upheld.domain.masking.masker import Masker
from upheld.domain.masking.shapes import is_secret_file

MAX_CARRIED_BYTES = 32 << 20
MAX_SYNCED_BYTES = 8 << 20  # these stay in every clone's ledger
_VERSION = 1


class CarriedFile(NamedTuple):
    path: str
    content: bytes | None  # None if it was deleted
    committed: str | None  # git's id of the committed file that it replaces; None if it is new
    is_executable: bool = False


def sha256_of(content: bytes | None) -> str | None:
    return None if content is None else sha256(content).hexdigest()


def apparent_secret(
    path: str, committed: bytes | None, content: bytes | None, masker: Masker
) -> str | None:
    """Where the edit seems to add one. What is committed has travelled already."""
    if content is None:
        return None
    if is_secret_file(path):
        return escaped(path)
    old = set((committed or b"").splitlines())
    lines = enumerate(content.splitlines(), start=1)
    added = {number: line.decode(errors="replace") for number, line in lines if line not in old}
    for number, line in added.items():
        if masker.finds_secret(line):
            return f"{escaped(path)}:{number}"
    # A secret's label may be on an earlier line.
    return escaped(path) if masker.finds_secret("\n".join(added.values())) else None


def may_be_written(path: str) -> bool:
    """Some file systems take `.GIT`, or that name with an invisible character in it, for `.git`."""
    visible = "".join(each for each in path if unicodedata.category(each) != "Cf")
    return is_in_tree(path) and is_in_tree(visible.lower())


def section_of(offer: str, files: Sequence[CarriedFile], sign: Callable[[bytes], str]) -> Any:
    """The part of a bundle that holds them. A release that does not know it reads the rest."""
    listed = _listed(files)
    return {"v": _VERSION, "files": listed, "sig": sign(_signed_bytes(offer, listed))}


def cover_payload(offer: str, sender: str, files: Sequence[CarriedFile]) -> dict[str, Any]:
    return {"v": _VERSION, "offer": offer, "sender": sender, "files": _listed(files)}


def carried_under(cover: Any) -> list[CarriedFile]:
    with suppress(KeyError, TypeError, ValueError, AttributeError):
        if cover["v"] == _VERSION:
            return [_file(each) for each in cover["files"]]
    raise InputError("The offer's files cannot be read. Upgrade Upheld, or ask for a new offer.")


def _listed(files: Sequence[CarriedFile]) -> list[dict[str, Any]]:
    return [
        {
            "file": escaped(each.path),
            "base64": None if each.content is None else b64encode(each.content).decode(),
            "committed": each.committed,
            "executable": each.is_executable,
        }
        for each in files
    ]


def carried_in(bundle: Any) -> list[CarriedFile]:
    """The files of a bundle whose own signature holds."""
    if (section := bundle.get("contents")) is None:
        return []
    try:
        if section["v"] != _VERSION:
            raise InputError(f"The bundle's files are not of version {_VERSION}. Upgrade Upheld.")
        message = _signed_bytes(bundle["offer"], section["files"])
        if signature_holds(bundle["key"], message, section["sig"]):
            return [_file(each) for each in section["files"]]
    except (KeyError, TypeError, ValueError, AttributeError):
        pass
    raise InputError("The bundle's files were changed after it was signed. Ask for it again.")


def _file(listed: Any) -> CarriedFile:
    content = None if listed["base64"] is None else b64decode(listed["base64"], validate=True)
    return CarriedFile(
        unescaped(listed["file"]), content, listed["committed"], listed["executable"] is True
    )


def _signed_bytes(offer: str, listed: Any) -> bytes:
    return canonical_json(["upheld-handoff-contents", _VERSION, offer, listed])
