"""Try many inputs at full speed: `python -m tests.fuzz.unguided INPUTS FOLDER [TARGET...]`.

Following coverage makes a parser several times slower. So this follows none. It changes the seeds
at random, and whatever a guided run has left in the corpus. No input is tried twice.
"""

import faulthandler
import sys
import time
from pathlib import Path
from random import Random

from tests.fuzz.findings import Findings
from tests.fuzz.mutating import mutated
from tests.fuzz.targets import TARGETS

HUNG_SECONDS = 120  # a loop in compiled code heeds no signal, so the whole process is ended


def holds(name, inputs, folder):
    target, seeds = TARGETS[name]
    corpus = [*seeds(), *map(Path.read_bytes, sorted(Path(folder, name).glob("[0-9a-f]*")))]
    findings, random, tried = Findings(folder, name, target), Random(name), set()
    began = time.process_time()
    while len(tried) < inputs:
        if hash(data := mutated(corpus, random)) not in tried:
            if len(tried) % 100 == 0:
                faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)
            tried.add(hash(data))
            findings.attempt(data)
    seconds = time.process_time() - began
    summary = f"{name:<18}{inputs:>9,} inputs {findings.accepted:>9,} accepted {seconds:6.1f} s"
    print(summary, *findings.files(), sep="\n  ", flush=True)
    return not findings.files()


if __name__ == "__main__":
    inputs, folder, *names = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    results = [holds(name, int(inputs), folder) for name in names or TARGETS]
    sys.exit(not all(results))
