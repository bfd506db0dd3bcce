"""Really signed pins, for tests of the ledger and the audit."""

from hashlib import sha256
from uuid import uuid4

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from upheld.domain.ledger.audit import audit
from upheld.domain.ledger.pins import Head, Tip, seal


class Author:
    def __init__(self, name):
        self._secret = Ed25519PrivateKey.from_private_bytes(sha256(name.encode()).digest())
        self.key = self._secret.public_key().public_bytes_raw().hex()

    def sign(self, message):
        return self._secret.sign(message).hex()

    def seal(self, tip, payload=None, path="/note", writer=None):
        return seal(
            path,
            payload or {},
            key=self.key,
            time="2026-01-01T00:00:00.000Z",
            tip=tip,
            new_writer=lambda: writer or uuid4().hex,
            sign=self.sign,
        )

    def append(self, ledger, payload=None, path="/note", trusted=()):
        return ledger.append(self.key, trusted, lambda tip: self.seal(tip, payload, path))

    def chain(self, length, writer="w", after=None, **payload):
        pins = []
        for _ in range(length):
            tip = Tip(head_of(after), after.order) if after else Tip(None, 0)
            pins.append(after := self.seal(tip, payload, writer=writer))
        return pins


OURS, THEIRS = Author("ours"), Author("theirs")


def head_of(pin):
    return Head(pin.writer, pin.seq, pin.id, pin.key)


def audit_of(ledger):
    return audit(ledger.find(), ledger.heads())
