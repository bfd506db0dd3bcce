"""A page from a large ledger against one from a small, and likewise for a large change."""

import os
import sys
import tempfile
from pathlib import Path

from fingerprint import git
from measure import compare

import upheld
from upheld.cli.report.formats import as_page
from upheld.domain.claims.verdict import CLAIM
from upheld.domain.evidence.record import EVIDENCE
from upheld.domain.ledger.pins import Head, Tip, seal
from upheld.fakes import FakeSigner
from upheld.wiring import real_ports

SMALL, LARGE = 2_000, 50_000
SIGNER = FakeSigner(seed="colleague")
KEY = SIGNER.create("colleague")


def following(pin, path, payload):
    return seal(
        path,
        payload,
        key=KEY,
        time="2026-01-01T00:00:00.000Z",
        tip=Tip(Head(pin.writer, pin.seq, pin.id, KEY), pin.order) if pin else Tip(None, 0),
        new_writer=lambda: "0" * 32,
        sign=lambda message: SIGNER.sign("colleague", message),
    )


def turns(run, count):
    """A colleague's runs on other trees, each followed by a claim that cites it."""
    claim = None
    for turn in range(count // 2):
        elsewhere = dict.fromkeys(("subject", "tree", "inputs"), f"{turn:040x}")
        evidence = following(claim, EVIDENCE, run.pin.payload | elsewhere)
        said = {"text": "Tests pass.", "verdict": "PASS", "evidence": [evidence.id]}
        by = {"agent": f"a{turn % 5}", "model": "", "session": "s", "subagent": "", "turn": turn}
        claim = following(evidence, CLAIM, said | by)
        yield from (evidence, claim)


def reporter(root, count):
    root.mkdir()
    git(root, "init")
    (root / "upheld.toml").write_text('[checks.tests]\nrun = "true"\n')
    engine = upheld.open(root)
    engine.init()
    engine.trust(f"ed25519:{KEY}", name="colleague")
    real_ports(str(root))["ledger"].merge(turns(engine.run()[0], count))
    assert engine.report().ranking.claims == SMALL // 2
    return lambda: as_page(engine.report())


def module(number, factor):
    functions = (f"def part_{n}(x):\n    return x * {factor if n < 5 else n}\n" for n in range(40))
    return f"NUMBER = {number}\n\n\n" + "\n\n".join(functions)


def reporter_of_change(root, count):
    """Each file has 40 functions, of which five change."""
    root.mkdir()
    git(root, "init")
    (root / "upheld.toml").write_text('[checks.tests]\nrun = "true"\n')
    files = [root / f"module_{number}.py" for number in range(count)]
    for number, file in enumerate(files):
        file.write_text(module(number, 1))
    git(root, "add", "-A")
    git(root, "commit", "-m", "Start")
    for number, file in enumerate(files):
        file.write_text(module(number, 2))
    engine = upheld.open(root)
    engine.init()
    engine.verify()
    assert engine.report(base="HEAD").change.size == count
    return lambda: as_page(engine.report(base="HEAD"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["UPHELD_HOME"] = f"{scratch}/home"
        large, small = (reporter(Path(scratch, str(count)), count) for count in (LARGE, SMALL))
        met = compare(f"report, {LARGE:,} pins / {SMALL:,}", large, small, target=2, runs=5)
        many, few = (reporter_of_change(Path(scratch, f"{n} files"), n) for n in (500, 50))
        met &= compare("report, 500 changed files / 50", many, few, target=10, runs=3)
    sys.exit(not met)
