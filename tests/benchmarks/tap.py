"""What the tap adds to a command of the agent, against the interpreter's own start."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from fingerprint import populate
from hooks import hook, interpreter
from measure import report, seconds

import upheld


def shell(root, script):
    subprocess.run(["bash", "-c", script], cwd=root, check=True, capture_output=True)


def added_cost(name, root, setup, line, target):
    tapped, plain = partial(shell, root, f"{setup}\n{line}"), partial(shell, root, line)
    rounds = [(seconds(tapped) - seconds(plain), seconds(interpreter)) for _ in range(31)]
    return report(name, *map(median, zip(*rounds, strict=True)), target)


def benchmark(folder):
    root = folder / "project"
    root.mkdir()
    (root / "upheld.toml").write_text('[checks.tests]\nrun = "make test"\n')
    (root / "Makefile").write_text("test dev:\n\t@echo 3 passed in 0.01s\n")
    (root / "pyproject.toml").write_text("")  # so the run is traced
    populate(root, 2000)[0].write_text("edited\n")
    upheld.open(root).init()
    time.sleep(2)
    os.environ["CLAUDE_ENV_FILE"] = str(folder / "settings.sh")
    hook(root, "SessionStart")
    setup = (folder / "settings.sh").read_text()
    met = added_cost("The tap on a check, 2,000 files", root, setup, "make test | head", 6)
    assert len([*root.glob(".git/upheld/tap/*.run")]) == 31
    assert len([*root.glob(".git/upheld/tap/*.trace")]) == 31
    # It starts no Python: what is left is the shell reading its functions.
    return met & added_cost("The tap on another command", root, setup, "make dev | head", 0.5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["UPHELD_HOME"] = os.path.join(scratch, "home")
        sys.exit(not benchmark(Path(scratch).resolve()))
