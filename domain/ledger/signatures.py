"""Ed25519 public keys and signatures, both written in lower-case hex."""

from hashlib import sha256

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey


def signature_holds(key: str, message: bytes, signature: str) -> bool:
    """Whether `key` signed `message`. A malformed key or signature signed nothing."""
    try:
        public_key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))
        public_key.verify(bytes.fromhex(signature), message)
    except (InvalidSignature, ValueError, TypeError):
        return False
    return True


def creator_of(key: str) -> str:
    """The identity that a key stands for: `idq1` and 40 hex digits of the raw key's SHA-256."""
    return "idq1" + sha256(bytes.fromhex(key)).hexdigest()[:40]
