"""What the demo shows."""

import sqlite3
from contextlib import closing

from upheld.cli.demo.stage import Stage

_CART = "def total(prices, discount=0):\n    return sum(prices) - discount\n"
_TESTS = """\
import unittest

from cart import total


class Cart(unittest.TestCase):
    def test_sum(self):
        self.assertEqual(total([2, 3]), 5)

    def test_discount(self):
        self.assertEqual(total([2, 3], discount=1), 4)
"""


def tell(stage: Stage) -> None:
    _evidence(stage)
    _tampering(stage)


def _evidence(stage: Stage) -> None:
    stage.git("init", "-q")
    stage.write("cart.py", _CART)
    stage.write("test_cart.py", _TESTS)
    stage.write("upheld.toml", '[checks.tests]\nrun = "python3 -m unittest"\n')

    stage.scene("A small project, with a contract: its tests must pass.")
    stage.upheld("init", expect="Accepted")

    stage.scene("Nothing has run, so nothing is known.")
    stage.upheld("verify", "--no-run", expect="UNKNOWN")

    stage.scene("Upheld runs the tests, and signs what it saw on this exact tree.")
    stage.upheld("verify", expect="PASS")

    stage.scene("A commit changes no file, so the evidence stands and nothing runs.")
    stage.git("add", "-A")
    stage.git("commit", "-qm", "Add the cart")
    stage.upheld("verify", expect="On record")

    stage.scene('One edit later, "the tests pass" is no longer known.')
    stage.write("cart.py", _CART.replace("- discount", "+ discount"))
    stage.upheld("verify", "--no-run", expect="Stale: cart.py")

    stage.scene("And it is no longer true.")
    stage.upheld("verify", expect="FAIL")


def _tampering(stage: Stage) -> None:
    stage.scene("Someone edits the ledger to turn that failure into a pass. It is caught.")
    with closing(sqlite3.connect(stage.project / ".git/upheld/ledger.sqlite")) as ledger, ledger:
        ledger.execute(
            "UPDATE pins SET payload = json_set(payload, '$.ending.exit_code', 0, '$.counts', NULL)"
            " WHERE json_extract(payload, '$.ending.exit_code') = 1"
        )
    stage.upheld("verify", "--no-run", expect="altered")
    stage.upheld("audit", expect="altered")
