"""One round of a review, as a ratio to the sum of each phase's slowest reviewer.

Run it as `python tests/benchmarks/review.py`. It exits with 1 if a target is missed.
Reviewers are real processes that think for two seconds, and time themselves, so starting them
counts against the engine. The round is timed from the first call to the result, with the ledger on
disk. The second row adds what comes before: the check, the packet, the opening and the call.
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import report

from upheld.engine.watcher import Watcher

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.engine.review.panel import QUESTION, Panel

TARGET = 1.2
THINKING_SECONDS = 2
PHASES = ("position", "challenge", "rebuttal")
PANELS = {
    "4, one challenges": ("abcd", {}),
    "8, all challenge": ("abcdefgh", {"* challenge *": "challenge"}),
}


class Stopwatch(Watcher):
    first_call = None

    def asked(self, agent, phase, round):
        self.first_call = self.first_call or time.perf_counter()


def measure(title, folder, names, script):
    panel, watch = Panel(folder, script | {"seconds": THINKING_SECONDS}, names), Stopwatch()
    began = time.perf_counter()
    result = panel.engine.review(QUESTION, watcher=watch)
    ended = time.perf_counter()
    assert (result.holds, result.rounds) == (True, 1), result
    assert len(result.challenges) == (len(names) if script else 1)
    slowest = sum(max(call["seconds"] for call in panel.calls(phase=phase)) for phase in PHASES)
    met = report(f"{title}: the round", ended - watch.first_call, slowest, TARGET)
    report(f"{title}: the whole review", ended - began, slowest)
    return met


def main():
    met = True
    for title, (names, script) in PANELS.items():
        with TemporaryDirectory() as folder:
            os.environ["UPHELD_HOME"] = f"{folder}/home"
            for role in ("AUTHOR", "COMMITTER"):
                os.environ[f"GIT_{role}_NAME"] = "benchmark"
                os.environ[f"GIT_{role}_EMAIL"] = "benchmark@example.invalid"
            met &= measure(title, Path(folder), names, script)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
