"""Large ledgers of real, signed pins."""

from hashlib import sha256
from itertools import cycle, islice

from upheld.domain.ledger.pins import Head, Tip, seal
from upheld.fakes import FakeSigner
from upheld.wiring import real_ports


def pins(count, writer="w"):
    """One chain, of the kinds that the measured lookups have to pass over."""
    signer = FakeSigner(seed=writer)
    key, tip = signer.create("bulk"), Tip(None, 0)
    kinds = cycle(["/upheld/evidence", "/upheld/claim", "/protocols/statehandoff"])
    for number, path in enumerate(islice(kinds, count)):
        token = sha256(f"{writer}{number}".encode()).hexdigest()
        fields = ("offer", "nonce") if "handoff" in path else ("subject", "invocation", "tree")
        pin = seal(
            path,
            dict.fromkeys(fields, token),
            key=key,
            time="2026-01-01T00:00:00.000Z",
            tip=tip,
            new_writer=lambda: sha256(writer.encode()).hexdigest()[:32],
            sign=lambda message: signer.sign("bulk", message),
        )
        tip = Tip(Head(pin.writer, pin.seq, pin.id, key), pin.order)
        yield pin


def fill(root, count):
    ledger, chain = real_ports(str(root))["ledger"], pins(count)
    while ledger.merge(islice(chain, 50_000)):
        pass
