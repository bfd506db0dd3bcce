"""Many processes append to one ledger while they are killed: `python -m tests.faults.storm`."""

import argparse
import json
import mmap
import os
import random
import signal
import tempfile
import time
import traceback
from pathlib import Path

from tests.support.pinning import OURS, THEIRS, audit_of
from upheld.adapters.sqlite.ledger import SqliteLedger

WRITERS = 16
WAITING, WRITING = 0, 1
LONGEST_PAUSE = 0.05  # seconds between kills
LONGEST_WRITE = 0.002  # about as long as an append goes on after it has the lock
LONGEST_PAYLOAD = 20_000  # several pages, so that a commit is several writes


class Storm:
    def __init__(self, folder, seed):
        self.ledger = SqliteLedger(lambda: str(folder / "ledger.sqlite"))
        self.journal = folder / "journal"
        self.random = random.Random(seed)
        self.stages = mmap.mmap(-1, WRITERS)  # shared, so it shows where each writer died
        self.pids = {}
        self.deaths = []
        self.crashes = 0

    def blow(self, kills):
        try:
            for slot in range(WRITERS):
                self._start(slot)
            for _ in range(kills):
                time.sleep(self.random.uniform(0, LONGEST_PAUSE))
                slot = self._victim()
                self.deaths.append(self._kill(slot))
                self._start(slot)
        finally:
            for slot in list(self.pids):
                self._kill(slot)

    def counts(self):
        lines = self.journal.read_text().splitlines()
        sealed, acknowledged = (
            {line.split()[1] for line in lines if line.startswith(event)}
            for event in ("sealed", "acknowledged")
        )
        OURS.append(self.ledger)  # no dead writer may still hold it
        stored = {pin.id for pin in self.ledger.find()}
        return {
            "kills": len(self.deaths),
            "mid_write": self.deaths.count(WRITING),
            "rolled_back": len(sealed - stored),
            "stored_unacknowledged": len(sealed & stored - acknowledged),
            "acknowledged": len(acknowledged),
            "lost": len(acknowledged - stored),
            "writer_errors": self.crashes,
            "audit_problems": len(audit_of(self.ledger).problems),
        }

    def _victim(self):
        """Fifteen of sixteen are waiting for the lock, so half the kills seek out its holder."""
        slot, delay = self.random.randrange(WRITERS), self.random.uniform(0, LONGEST_WRITE)
        if self.random.choice([True, False]):
            give_up = time.monotonic() + 1
            while time.monotonic() < give_up:
                if (holder := self.stages.find(bytes([WRITING]), 0)) >= 0:
                    time.sleep(delay)
                    return holder
                time.sleep(LONGEST_WRITE / 10)
        return slot

    def _kill(self, slot):
        pid = self.pids.pop(slot)
        os.kill(pid, signal.SIGKILL)
        self.crashes += not os.WIFSIGNALED(os.waitpid(pid, 0)[1])
        stage, self.stages[slot] = self.stages[slot], WAITING
        return stage

    def _start(self, slot):
        parent, size = os.getpid(), self.random.randrange(LONGEST_PAYLOAD)
        if pid := os.fork():
            self.pids[slot] = pid
            return
        try:
            with open(self.journal, "ab", buffering=0) as journal:
                while os.getppid() == parent:
                    self._append(slot, {"text": "x" * size}, journal)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def _append(self, slot, payload, journal):
        author = (OURS, THEIRS)[slot % 2]

        def seal(tip):  # called inside the ledger's transaction
            self.stages[slot] = WRITING
            pin = author.seal(tip, payload | {"nonce": os.urandom(8).hex()})
            note("sealed", pin)
            return pin

        def note(event, pin):
            # Lines of 128 bytes never straddle a page, where a kill could cut one short.
            journal.write(f"{event} {pin.id}".ljust(127).encode() + b"\n")

        pin = self.ledger.append(author.key, [OURS.key, THEIRS.key], seal)
        self.stages[slot] = WAITING
        note("acknowledged", pin)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        storm = Storm(Path(folder), options.seed)
        storm.blow(options.kills)
        counts = storm.counts()
    print(json.dumps(counts, indent=2))
    harmed = counts["lost"] or counts["writer_errors"] or counts["audit_problems"]
    was_tried = counts["acknowledged"] and counts["mid_write"]
    return 1 if harmed or not was_tried else 0


if __name__ == "__main__":
    raise SystemExit(main())
