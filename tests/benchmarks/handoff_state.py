"""Deriving one state must not slow down as the ledger grows."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from fingerprint import git
from ledgers import fill
from measure import compare

import upheld


def settled_among(root, count):
    root.mkdir()
    git(root, "init")
    engine = upheld.open(root)
    engine.init()
    offer = engine.handoff.offer("default", notes=["one", "two", "three"]).offer
    fill(root, count)
    assert engine.handoff.ack(offer).handoff.state == "SETTLED"
    return partial(engine.handoff.state, offer)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["UPHELD_HOME"] = os.path.join(scratch, "home")
        large, small = (settled_among(Path(scratch, str(n)), n) for n in (100_000, 1_000))
        sys.exit(not compare("One state, 100,000 pins / 1,000", large, small, target=2, runs=51))
