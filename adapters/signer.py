"""Ed25519 keys in a folder, one PKCS#8 PEM file for each identity."""

import os
import re
from base64 import b64decode, b64encode
from collections.abc import Sequence
from contextlib import suppress

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from upheld.adapters.drafts import draft_in
from upheld.domain.errors import IdentityError
from upheld.domain.trust.identities import DEFAULT_IDENTITY, checked_name

# RFC 8410: a plain Ed25519 private key is these sixteen bytes, then the secret. Importing
# cryptography's general PEM reader would cost every hook far more than the signature does.
_PKCS8_PREFIX = bytes.fromhex("302e020100300506032b657004220420")
_BEGIN, _END = b"-----BEGIN PRIVATE KEY-----", b"-----END PRIVATE KEY-----"
_MAX_KEY_FILE_BYTES = 16_384


class KeyFolder:
    """Only its owner can read the folder that it makes, or the keys in it."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def names(self) -> Sequence[str]:
        try:
            files = os.listdir(self._folder)
        except FileNotFoundError:
            return []
        except OSError as error:
            raise _refusal(f"list the keys in {self._folder}", error) from error
        names = []
        for file in files:
            if file.endswith(".pem"):
                with suppress(IdentityError):
                    names.append(checked_name(file.removesuffix(".pem")))
        return sorted(names)

    def create(self, name: str) -> str:
        path = self._path(name)
        if not os.path.lexists(path):
            try:
                os.makedirs(self._folder, mode=0o700, exist_ok=True)
                pem = _pem_of(Ed25519PrivateKey.generate())
                # Unlike a rename, a link never replaces: a race's loser uses the winner's key.
                with draft_in(self._folder, pem, 0o600) as draft, suppress(FileExistsError):
                    os.link(draft, path)
            except OSError as error:
                raise _refusal(f"save a key in {self._folder}", error) from error
        return self.public_key(name)

    def public_key(self, name: str) -> str:
        return self._key(name).public_key().public_bytes_raw().hex()

    def sign(self, name: str, message: bytes) -> str:
        return self._key(name).sign(message).hex()

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, f"{checked_name(name)}.pem")

    def _key(self, name: str) -> Ed25519PrivateKey:
        path = self._path(name)
        remedy = "`upheld init`" if name == DEFAULT_IDENTITY else f"`upheld trust new {name}`"
        try:
            with open(path, "rb") as file:
                key = _key_in(file.read(_MAX_KEY_FILE_BYTES))
        except FileNotFoundError:
            raise IdentityError(
                f"The identity {name!r} has no key at {path}. Run {remedy}."
            ) from None
        except OSError as error:
            raise _refusal(f"read the key {path}", error) from error
        if key is None:
            raise IdentityError(
                f"The key {path} is damaged, or is not an unencrypted Ed25519 key in PKCS#8 PEM. "
                f"Restore it, or move it away and run {remedy} for a new one."
            )
        return key


def _pem_of(key: Ed25519PrivateKey) -> bytes:
    return b"\n".join([_BEGIN, b64encode(_PKCS8_PREFIX + key.private_bytes_raw()), _END, b""])


def _key_in(pem: bytes) -> Ed25519PrivateKey | None:
    found = re.search(_BEGIN + rb"\s+([A-Za-z0-9+/]{64})\s+" + _END, pem)
    if found and (der := b64decode(found[1])).startswith(_PKCS8_PREFIX):
        return Ed25519PrivateKey.from_private_bytes(der.removeprefix(_PKCS8_PREFIX))
    return None


def _refusal(action: str, error: OSError) -> IdentityError:
    return IdentityError(
        f"Cannot {action}: {error.strerror}. Put that right, or set UPHELD_HOME to another folder."
    )
