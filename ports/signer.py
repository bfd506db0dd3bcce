from collections.abc import Sequence
from typing import Protocol


class Signer(Protocol):
    """Holds the private keys of named identities.

    Each method raises IdentityError for a name that is malformed, or a key that is missing or
    unreadable.
    """

    def names(self) -> Sequence[str]:
        """The identities that have a key here, sorted."""

    def create(self, name: str) -> str:
        """Make the identity unless it exists, and return its public key. Never replaces a key."""

    def public_key(self, name: str) -> str:
        """The 32 bytes of the Ed25519 public key, in hex."""

    def sign(self, name: str, message: bytes) -> str:
        """The Ed25519 signature, in hex."""
