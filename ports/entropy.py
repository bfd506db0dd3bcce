from typing import Protocol


class Entropy(Protocol):
    """The source of nonces, salts and writer ids."""

    def token(self, size: int) -> str:
        """`size` random bytes, in lower-case hex."""
