"""The fingerprint's cost, as a ratio to `git status --porcelain`.

Run it as `python tests/benchmarks/fingerprint.py`. It exits with 1 if a target is missed.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import compare, report, seconds

from upheld.adapters.git.workspace import GitWorkspace

TARGET = 2
LARGE_FILE_MB = 200


def git(root, *args):
    settings = [
        "-c",
        "user.name=bench",
        "-c",
        "user.email=bench@example.invalid",
        "-c",
        "gc.auto=0",
    ]
    subprocess.run(["git", *settings, *args], cwd=root, check=True, capture_output=True)


def populate(root, count):
    paths = [root / f"package{n // 500}/module{n // 20}/file{n}.py" for n in range(count)]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"NAME = {path.name!r}\n" * 20)
    time.sleep(2)  # git status reads again every file that is as young as the index
    git(root, "init")
    git(root, "add", "-A")
    git(root, "commit", "-m", "start")
    return paths


def benchmark(root, count):
    paths = populate(root, count)

    def fingerprint():
        GitWorkspace(str(root)).fingerprint()

    def against_status(name, **options):
        return compare(name, fingerprint, lambda: git(root, "status", "--porcelain"), **options)

    def edit_ten():
        for path in paths[:: max(1, count // 10)][:10]:
            path.write_text(f"EDITED = {time.time_ns()}\n")

    def stage_ten():
        edit_ten()
        git(root, "add", "-u")

    fingerprint()
    yield against_status("warm", target=TARGET)
    yield against_status("ten files edited before each run", target=TARGET, prepare=edit_ten)
    yield against_status("the same ten, not edited again", target=TARGET)
    yield against_status("index refreshed", prepare=lambda: os.utime(root / ".git/index"))
    yield against_status("after git add", runs=5, prepare=stage_ten)
    yield against_status("cold", runs=5, prepare=lambda: shutil.rmtree(root / ".git/upheld"))

    (root / "large.bin").write_bytes(os.urandom(1 << 20) * LARGE_FILE_MB)
    first = seconds(fingerprint)
    yield report(f"{LARGE_FILE_MB} MB file: second run to first", seconds(fingerprint), first)
    yield against_status(f"{LARGE_FILE_MB} MB file, unchanged", target=TARGET)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=20_000)
    count = parser.parse_args().files
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    print(f"Fingerprint / git status --porcelain, {count} files")
    with tempfile.TemporaryDirectory() as folder:
        outcomes = list(benchmark(Path(folder), count))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
