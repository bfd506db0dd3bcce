"""Real Ed25519 signatures from keys that anyone can derive. For tests only."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import sha256

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from upheld.domain.errors import IdentityError
from upheld.domain.trust.identities import DEFAULT_IDENTITY, checked_name
from upheld.domain.trust.keys import locked_out


class FakeSigner:
    """A key follows from the seed and the name, so another seed stands for another person."""

    def __init__(self, names: Iterable[str] = (DEFAULT_IDENTITY,), seed: str = "") -> None:
        self._seed = seed
        self._names = {checked_name(name) for name in names}
        self._passphrases: dict[str, str] = {}

    def names(self) -> Sequence[str]:
        return sorted(self._names)

    def create(self, name: str, passphrase: str | None = None) -> str:
        if checked_name(name) not in self._names and passphrase is not None:
            self._passphrases[name] = passphrase
        self._names.add(name)
        return self.public_key(name)

    def is_protected(self, name: str) -> bool:
        self._key(name)
        return name in self._passphrases

    def public_key(self, name: str) -> str:
        return self._key(name).public_key().public_bytes_raw().hex()

    def sign(self, name: str, message: bytes, passphrase: str | None = None) -> str:
        if self.is_protected(name) and passphrase != self._passphrases[name]:
            raise locked_out(name, passphrase)
        return self._key(name).sign(message).hex()

    def _key(self, name: str) -> Ed25519PrivateKey:
        if checked_name(name) not in self._names:
            remedy = "init" if name == DEFAULT_IDENTITY else f"trust new {name}"
            raise IdentityError(f"The identity {name!r} has no key. Run `upheld {remedy}`.")
        return _derived(f"{self._seed}/{name}")


@lru_cache(maxsize=64)
def _derived(label: str) -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(sha256(label.encode()).digest())
