"""`verify --base --no-prove` on a branch that changes 500 test files, and on one with none."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from fingerprint import git, populate
from measure import compare

import upheld

TEST_FILES = 500


def a_test(n):
    return f"def test_case_{n}():\n    total = add({n}, 1)\n    assert total > {n}\n\n\n"


def project(root, changed):
    tests = [root / f"tests/test_part{number}.py" for number in range(TEST_FILES)]
    tests[0].parent.mkdir(parents=True)
    for path in tests:
        path.write_text("".join(map(a_test, range(5))))
    (root / "upheld.toml").write_text('[checks.tests]\nrun = "echo 3 passed in 0.01s"\n')
    populate(root, 1500)
    git(root, "tag", "base")
    for path in tests[:changed]:
        path.write_text(path.read_text() + a_test(5))
    git(root, "commit", "-qam", "more tests", "--allow-empty")
    upheld.open(root).init()
    verify(root)
    return root


def verify(root):
    command = [sys.executable, "-m", "upheld", "verify", "--base", "base", "--no-prove"]
    subprocess.run(command, cwd=root, check=True, capture_output=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["UPHELD_HOME"] = os.path.join(scratch, "home")
        many, none = project(Path(scratch, "many"), TEST_FILES), project(Path(scratch, "none"), 0)
        name = f"verify --base, {TEST_FILES} test files / none"
        sys.exit(not compare(name, partial(verify, many), partial(verify, none), target=4, runs=9))
