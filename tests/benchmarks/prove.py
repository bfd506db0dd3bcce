"""`upheld prove` on a one-hunk fix with one new test, against one run of a ten-second suite."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

from measure import compare

import upheld

SUITE = f"{sys.executable} -m pytest -q"
FILES = 10
TESTS = """\
import time
import unittest

from cart import total


class Cart(unittest.TestCase):
    def test_sum(self):
        time.sleep(1)
        self.assertEqual(total([2, 3]), 5)
"""
TEST_OF_FIX = "\n    def test_discount(self):\n        self.assertEqual(total([9], {0}), 9 - {0})\n"


def run(root, line):
    return subprocess.run(line, shell=True, cwd=root, check=True, capture_output=True).stdout


def write_cart(root, value):
    (root / "cart.py").write_text(f"def total(prices, discount=0):\n    return {value}\n")


def benchmark(root):
    contract = f'[checks.tests]\nrun = "{SUITE}"\n'
    (root / "upheld.toml").write_text(contract)
    (root / ".gitignore").write_text("__pycache__\n")
    write_cart(root, "sum(prices)")
    for number in range(FILES):
        (root / f"test_{number}.py").write_text(TESTS)
    run(root, "git init -q && git add -A")
    run(root, "git -c user.name=bench -c user.email=bench@example.invalid commit -qm start")
    engine = upheld.open(root)
    engine.init()
    discounts = count(1)

    def fix_anew():
        """Each fix differs, so that no run of an earlier one can be used again."""
        discount = next(discounts)
        write_cart(root, f"sum(prices) - min(discount, {discount})")
        (root / "test_0.py").write_text(TESTS + TEST_OF_FIX.format(discount))

    def prove():
        answer = run(root, f"{sys.executable} -m upheld prove")
        assert b"test_discount fails without the change" in answer, answer

    fix_anew()
    prove()  # makes the copy
    suite = partial(run, root, SUITE)
    met = compare(
        "Proving a fix, with its own run", prove, suite, target=1.5, runs=3, prepare=fix_anew
    )
    pins = len(engine.log(limit=None))
    compare("Proving it again", prove, suite, runs=1)
    assert len(engine.log(limit=None)) == pins, "the second call ran something"
    return met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["UPHELD_HOME"] = os.path.join(scratch, "home")
        project = Path(scratch).resolve() / "project"
        project.mkdir()
        sys.exit(not benchmark(project))
