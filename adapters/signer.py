"""Ed25519 keys in a folder, one PKCS#8 PEM file for each identity."""

import os
import re
from base64 import b64decode, b64encode
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from upheld.adapters.files import draft_in
from upheld.domain.errors import IdentityError
from upheld.domain.trust.identities import DEFAULT_IDENTITY, checked_name
from upheld.domain.trust.keys import locked_out

# RFC 8410: a plain Ed25519 private key is these sixteen bytes, then the secret. Importing
# cryptography's general PEM reader would cost every hook far more than the signature does.
_PKCS8_PREFIX = bytes.fromhex("302e020100300506032b657004220420")
_BEGIN, _END = b"-----BEGIN PRIVATE KEY-----", b"-----END PRIVATE KEY-----"
_BEGIN_PROTECTED = b"-----BEGIN ENCRYPTED PRIVATE KEY-----"
_MAX_KEY_FILE_BYTES = 16_384


class KeyFolder:
    """Only its owner can read the folder that it makes, or the keys in it.

    `default_pem` stands in for the default identity's file, and is never written anywhere. It
    may be only the public half, as `upheld trust export` prints it, for what signs nothing.
    """

    def __init__(self, folder: str, default_pem: str | None = None) -> None:
        self._folder = folder
        self._given = {DEFAULT_IDENTITY: os.fsencode(default_pem)} if default_pem else {}

    def names(self) -> Sequence[str]:
        try:
            files = os.listdir(self._folder)
        except FileNotFoundError:
            files = []
        except OSError as error:
            raise _refusal(f"list the keys in {self._folder}", error) from error
        names = []
        for file in files:
            if file.endswith(".pem"):
                with suppress(IdentityError):
                    names.append(checked_name(file.removesuffix(".pem")))
        return sorted({*names, *self._given})

    def create(self, name: str, passphrase: str | None = None) -> str:
        path = self._path(name)
        if name not in self._given and not os.path.lexists(path):
            try:
                os.makedirs(self._folder, mode=0o700, exist_ok=True)
                pem = _pem_of(Ed25519PrivateKey.generate(), passphrase)
                # Unlike a rename, a link never replaces: a race's loser uses the winner's key.
                with draft_in(self._folder, pem, 0o600) as draft, suppress(FileExistsError):
                    os.link(draft, path)
            except OSError as error:
                raise _refusal(f"save a key in {self._folder}", error) from error
        return self.public_key(name)

    def is_protected(self, name: str) -> bool:
        return _protected_public_key(self._read(name)) is not None

    def public_key(self, name: str) -> str:
        pem = self._read(name)
        if name in self._given and (half := re.fullmatch(rb"ed25519:([0-9a-f]{64})( .*)?\s*", pem)):
            return half[1].decode()
        return _protected_public_key(pem) or _public_half(self._plain_key(name, pem))

    def sign(self, name: str, message: bytes, passphrase: str | None = None) -> str:
        pem = self._read(name)
        public_key = _protected_public_key(pem)
        if public_key is None:
            return self._plain_key(name, pem).sign(message).hex()
        from upheld.adapters.locked_keys import unlocked

        key = unlocked(pem, passphrase) if passphrase else None
        if key is None:
            raise locked_out(name, passphrase)
        if _public_half(key) != public_key:
            raise IdentityError(
                f"The key {self._path(name)} is not the one that its first line names. Restore it."
            )
        return key.sign(message).hex()

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, f"{checked_name(name)}.pem")

    def _read(self, name: str) -> bytes:
        if name in self._given:
            return self._given[name].replace(b"\\n", b"\n")  # as one-line secret stores have it
        path = self._path(name)
        try:
            with open(path, "rb") as file:
                return file.read(_MAX_KEY_FILE_BYTES)
        except FileNotFoundError:
            raise IdentityError(
                f"The identity {name!r} has no key at {path}. Run {_remedy(name)}."
            ) from None
        except OSError as error:
            raise _refusal(f"read the key {path}", error) from error

    def _plain_key(self, name: str, pem: bytes) -> Ed25519PrivateKey:
        key = _key_in(pem)
        if key is None and name in self._given:
            raise IdentityError(
                "UPHELD_SIGNING_KEY is no unencrypted Ed25519 key in PKCS#8 PEM. Set it to the "
                "whole content of a key file that `upheld trust new` made."
            )
        if key is None:
            raise IdentityError(
                f"The key {self._path(name)} is damaged, or is not an unencrypted Ed25519 key in "
                f"PKCS#8 PEM. Restore it, or move it away and run {_remedy(name)} for a new one."
            )
        return key


def _remedy(name: str) -> str:
    anywhere = f"`upheld trust new {name}`"
    return (
        f"`upheld init` (outside a repository, {anywhere})"
        if name == DEFAULT_IDENTITY
        else anywhere
    )


def _public_half(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def _pem_of(key: Ed25519PrivateKey, passphrase: str | None) -> bytes:
    der = _PKCS8_PREFIX + key.private_bytes_raw()
    if passphrase is None:
        return b"\n".join([_BEGIN, b64encode(der), _END, b""])
    from upheld.adapters.locked_keys import locked

    # RFC 7468 lets text precede a PEM block. There the public half can be read by anyone.
    return f"ed25519:{_public_half(key)}\n".encode() + locked(der, passphrase)


def _protected_public_key(pem: bytes) -> str | None:
    if _BEGIN_PROTECTED not in pem:
        return None
    found = re.search(rb"ed25519:([0-9a-f]{64})\s+" + _BEGIN_PROTECTED, pem)
    return found[1].decode() if found else None


@lru_cache(maxsize=16)  # to load a key costs as much as to sign with it
def _key_in(pem: bytes) -> Ed25519PrivateKey | None:
    found = re.search(_BEGIN + rb"\s+([A-Za-z0-9+/]{64})\s+" + _END, pem)
    if found and (der := b64decode(found[1])).startswith(_PKCS8_PREFIX):
        return Ed25519PrivateKey.from_private_bytes(der.removeprefix(_PKCS8_PREFIX))
    return None


def _refusal(action: str, error: OSError) -> IdentityError:
    return IdentityError(
        f"Cannot {action}: {error.strerror}. Put that right, or set UPHELD_HOME to another folder."
    )
