from collections.abc import Sequence
from typing import Protocol


class Signer(Protocol):
    """Holds the private keys of named identities.

    Each method raises IdentityError for a name that is malformed, or a key that is missing or
    unreadable.
    """

    def names(self) -> Sequence[str]:
        """The identities that have a key here, sorted."""

    def create(self, name: str, passphrase: str | None = None) -> str:
        """Make the identity unless it exists, and return its public key. Never replaces a key.

        With a passphrase, a new key is protected by it.
        """

    def is_protected(self, name: str) -> bool:
        """Whether the key signs only with its passphrase."""

    def public_key(self, name: str) -> str:
        """The 32 bytes of the Ed25519 public key, in hex. It needs no passphrase."""

    def sign(self, name: str, message: bytes, passphrase: str | None = None) -> str:
        """The Ed25519 signature, in hex. A protected key refuses without its passphrase."""
