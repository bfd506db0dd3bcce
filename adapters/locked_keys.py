"""Keys under a passphrase, as encrypted PKCS#8. Hooks never import this module."""

import os
from base64 import b64encode
from textwrap import wrap

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, padding, serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.kdf.pbkdf2 import PBKDF2HMAC

# cryptography's own writer stretches a passphrase 2,048 times, and has no setting for it. An agent
# can read the file and guess at leisure, so the envelope is written here with OWASP's count.
_ITERATIONS = 600_000
_BLOCK_BYTES, _AES_KEY_BYTES = 16, 32
_PEM_COLUMNS = 64
# RFC 8018's PBES2 in DER, with PBKDF2-HMAC-SHA256 and AES-256-CBC. Every length is fixed.
_ENVELOPE = """
    3081a4 3060 06092a864886f70d01050d 3053
        3032 06092a864886f70d01050c 3025
            0410 {salt} 0203 {iterations:06x} 300c 06082a864886f70d0209 0500
        301d 060960864801650304012a 0410 {iv}
    0440 {encrypted}
"""


def locked(der: bytes, passphrase: str) -> bytes:
    """The PEM that holds a plain PKCS#8 Ed25519 key under `passphrase`."""
    salt, iv = os.urandom(_BLOCK_BYTES), os.urandom(_BLOCK_BYTES)
    secret = PBKDF2HMAC(hashes.SHA256(), _AES_KEY_BYTES, salt, _ITERATIONS).derive(
        _encoded(passphrase)
    )
    padder = padding.PKCS7(algorithms.AES.block_size).padder()
    cipher = Cipher(algorithms.AES(secret), modes.CBC(iv)).encryptor()
    encrypted = cipher.update(padder.update(der) + padder.finalize()) + cipher.finalize()
    envelope = _ENVELOPE.format(
        salt=salt.hex(), iterations=_ITERATIONS, iv=iv.hex(), encrypted=encrypted.hex()
    )
    body = b64encode(bytes.fromhex(envelope)).decode()
    label = "ENCRYPTED PRIVATE KEY-----"
    lines = [f"-----BEGIN {label}", *wrap(body, _PEM_COLUMNS), f"-----END {label}", ""]
    return "\n".join(lines).encode()


def unlocked(pem: bytes, passphrase: str) -> Ed25519PrivateKey | None:
    """None for a wrong passphrase, which nothing can tell from a damaged file."""
    try:
        key = serialization.load_pem_private_key(pem, _encoded(passphrase))
    except (TypeError, ValueError, UnsupportedAlgorithm):
        return None
    return key if isinstance(key, Ed25519PrivateKey) else None


def _encoded(passphrase: str) -> bytes:
    return passphrase.encode(errors="surrogateescape")
