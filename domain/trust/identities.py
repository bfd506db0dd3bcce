"""Names for keys, and the one line in which a public identity travels."""

import re
from base64 import b64decode, b64encode

from attrs import frozen

from upheld.domain.errors import IdentityError, InputError
from upheld.domain.ledger.signatures import creator_of

DEFAULT_IDENTITY = "default"

# Chinese characters have one spelling on every file system, and none passes for a Latin letter.
_LETTERS = r"A-Za-z0-9\u3400-\u4dbf\u4e00-\u9fff"
_NAME = rf"[{_LETTERS}][{_LETTERS}._@+-]{{0,63}}"
# RFC 8410: an Ed25519 SubjectPublicKeyInfo is these twelve bytes, then the key.
_SPKI_PREFIX = bytes.fromhex("302a300506032b6570032100")


@frozen
class Identity:
    """A public key and what it is called here. Only the key proves anything."""

    name: str
    key: str

    @property
    def id(self) -> str:
        return creator_of(self.key)

    @property
    def line(self) -> str:
        return f"ed25519:{self.key} {self.name}"

    @property
    def pem(self) -> str:
        body = b64encode(_SPKI_PREFIX + bytes.fromhex(self.key)).decode()
        return f"-----BEGIN PUBLIC KEY-----\n{body}\n-----END PUBLIC KEY-----\n"


def checked_name(name: str) -> str:
    """The name, if it is safe as a file name and in any output."""
    if not re.fullmatch(_NAME, name):
        raise IdentityError(
            f"{name!r} cannot name an identity. Use up to 64 letters, digits and `._@+-`, "
            "starting with a letter or a digit."
        )
    return name


def read_identity(text: str) -> Identity:
    """The one public identity in `text`: an exported line or an SPKI PEM. Its name may be empty."""
    lines = re.findall(rf"(?i)ed25519:([0-9a-f]{{64}})\b(?:[ \t]+({_NAME}))?", text)
    names = {key.lower(): name for key, name in lines}
    for body in re.findall(r"-----BEGIN PUBLIC KEY-----\s+([A-Za-z0-9+/]{59}=)\s", text):
        if (der := b64decode(body)).startswith(_SPKI_PREFIX):
            names.setdefault(der.removeprefix(_SPKI_PREFIX).hex(), "")
    if len(names) != 1:
        raise InputError(
            f"Expected one Ed25519 public key and found {len(names)}. "
            "Give the line that `upheld trust export` prints for its owner, or an SPKI PEM."
        )
    [(key, name)] = names.items()
    return Identity(name, key)
