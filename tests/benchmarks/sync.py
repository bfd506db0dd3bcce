"""A sync must cost what is new, whatever the ledger already holds."""

import os
import sys
import tempfile
from itertools import islice
from pathlib import Path

from fingerprint import git
from ledgers import pins
from measure import compare

import upheld
from upheld.wiring import real_ports

NEW = 100
RUNS = 9


class Pair:
    """Two clones that share `count` pins of one writer, in their ledgers and on their remote."""

    def __init__(self, folder, count):
        folder.mkdir()
        git(folder, "init", "--bare", "hub")
        for name in ("giver", "taker"):
            git(folder, "init", name)
            git(folder / name, "remote", "add", "origin", "../hub")
        self._giver, self._taker = upheld.open(folder / "giver"), upheld.open(folder / "taker")
        self._ledger = real_ports(str(folder / "giver"))["ledger"]
        self._pins = pins(count + 2 * RUNS * NEW)
        self._ledger.merge(islice(self._pins, count - 1))
        self.write(1)
        assert len(self._giver.sync().sent) == self._taker.sync().received == count

    def write(self, count=NEW):
        for pin in islice(self._pins, count):
            self._ledger.append(pin.key, (), lambda _, pin=pin: pin)

    def send(self):
        assert len(self._giver.sync().sent) == NEW

    def receive(self):
        assert self._taker.sync().received == NEW


def main(scratch):
    os.environ["UPHELD_HOME"] = os.path.join(scratch, "home")
    large, small = (Pair(Path(scratch, str(count)), count) for count in (100_000, 1_000))

    def write():
        large.write(), small.write()

    def publish():
        write(), large.send(), small.send()

    options = {"target": 2, "runs": RUNS}
    received = compare(
        "Receive 100, 100,000 pins / 1,000",
        large.receive,
        small.receive,
        prepare=publish,
        **options,
    )
    sent = compare(
        "Send 100, 100,000 pins / 1,000", large.send, small.send, prepare=write, **options
    )
    return received and sent


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(scratch))
