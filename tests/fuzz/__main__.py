"""Fuzz the targets in turn with atheris: `python -m tests.fuzz SECONDS FOLDER [TARGET...]`."""

import multiprocessing
import os
import re
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryFile

import atheris

with atheris.instrument_imports(include=["upheld"]):
    from tests.fuzz.findings import Findings
    from tests.fuzz.mutating import with_one_value_changed
    from tests.fuzz.targets import TARGETS

MAX_BYTES = 64 << 10
HUNG_SECONDS = 30


def mutate(data, max_size, seed):
    random = Random(seed)
    changed = with_one_value_changed(data, random) if random.random() < 0.7 else None
    return (changed or atheris.Mutate(data, min(max_size, len(data) + 256)))[:max_size]


def fuzz(name, seconds, folder, log):
    os.dup2(log.fileno(), sys.stderr.fileno())
    target, seeds = TARGETS[name]
    corpus = Path(folder, name)
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)

    options = [
        f"-max_total_time={seconds}",
        f"-max_len={MAX_BYTES}",
        f"-timeout={HUNG_SECONDS}",
        f"-artifact_prefix={folder}/finding-{name}-",
        "-print_final_stats=1",
    ]
    attempt = Findings(folder, name, target).attempt
    atheris.Setup([name, str(corpus), *options], attempt, custom_mutator=mutate)
    atheris.Fuzz()


def holds(name, seconds, folder):
    """libFuzzer ends its process, so each target gets a fork of this instrumented one."""
    for old in Path(folder).glob(f"finding-{name}-*"):
        old.unlink()
    with TemporaryFile("w+", errors="replace") as log:
        fork = multiprocessing.get_context("fork")
        process = fork.Process(target=fuzz, args=(name, seconds, folder, log))
        process.start()
        process.join()
        log.seek(0)
        said = log.read()
    executions = re.search(r"number_of_executed_units: (\d+)", said)
    if not executions:
        sys.exit(said)
    findings = sorted(Path(folder).glob(f"finding-{name}-*"))
    print(f"{name:<18}{int(executions[1]):>10,} executions", *findings, sep="\n  ", flush=True)
    return process.exitcode == 0 and not findings


if __name__ == "__main__":
    seconds, folder, *names = sys.argv[1:]
    results = [holds(name, seconds, folder) for name in names or TARGETS]
    sys.exit(not all(results))
