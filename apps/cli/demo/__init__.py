"""`demo`: the whole story, really run in a scratch repository with a scratch key."""

import json
import re
import shlex
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import click

from upheld.cli.call import CliCall, with_call
from upheld.cli.demo import reviewer
from upheld.cli.demo.agent import ScriptedAgent
from upheld.cli.demo.stage import DemoStage
from upheld.cli.output import say

_CART = "def total(prices, discount=0):\n    return {}\n"
_TESTS = """\
import unittest

from cart import total

class Cart(unittest.TestCase):
    def test_sum(self):
        self.assertEqual(total([2, 3]), 5)

    def test_discount(self):
        self.assertEqual(total([2, 3], discount=1), 4)
"""
_TEST_OF_FLOOR = """
    def test_never_negative(self):
        self.assertEqual(total([2, 3], discount={}), 0)
"""
# Without -B, edits would come faster than Python's cache can tell.
_CHECKS = '[checks.tests]\nrun = "python3 -B -m unittest"\n'
_PANEL = {"alpha": "VER-TECH", "beta": "VER-FACT", "gamma": "VER-NORM", "delta": "VER-TECH"}


@click.command()
@with_call
def demo(call: CliCall) -> int:
    """Watch Upheld at work in a scratch repository. It touches nothing of yours.

    \b
    Example:
      upheld demo
    """
    with tempfile.TemporaryDirectory(prefix="upheld-demo-") as scratch:
        stage = DemoStage(Path(scratch).resolve(), quiet=call.json)
        _tell(stage)
    ok = all(step.as_expected for step in stage.steps)
    ending = "Try it on your own project: upheld init" if ok else "A step did not go as it should."
    return call.answer({"ok": ok, "steps": stage.steps}, lambda: say(f"\n{ending}"), holds=ok)


def _tell(stage: DemoStage) -> None:
    _project(stage)
    _evidence(stage)
    _proof(stage)
    _gate(stage)
    _handoff(stage)
    _review(stage)
    _record(stage)
    _tampering(stage)


def _project(stage: DemoStage) -> None:
    script = json.dumps(shlex.join([sys.executable, "-I", reviewer.__file__]), ensure_ascii=False)
    seats = (
        f'[reviewers.{name}]\nrole = "{role}"\nrun = {script}\n' for name, role in _PANEL.items()
    )
    stage.write("upheld.toml", "\n".join([_CHECKS, *seats]))
    stage.write("cart.py", _CART.format("sum(prices) - discount"))
    stage.write("test_cart.py", _TESTS)
    stage.git("init", "-q")
    stage.git("config", "user.name", "you")
    stage.git("config", "user.email", "you@example.invalid")
    stage.git("add", "-A")
    stage.git("commit", "-qm", "Add the cart")


def _evidence(stage: DemoStage) -> None:
    stage.scene("1. Evidence. Upheld runs a small project's tests, and signs what it saw.")
    stage.upheld("init", expect="Accepted")
    stage.upheld("verify", expect="PASS")

    stage.scene('One edit later, "the tests pass" is no longer known.')
    stage.write("cart.py", _CART.format("sum(prices, -discount)"))
    stage.upheld("verify", "--no-run", expect="Stale: cart.py")

    stage.scene("Undo the edit and the evidence stands again. Nothing is run.")
    stage.git("checkout", "cart.py")
    stage.upheld("verify", expect="On record")


def _proof(stage: DemoStage) -> None:
    stage.scene("2. Proof. A fix keeps the total from falling below zero, and has a new test.")
    stage.write("cart.py", _CART.format("max(0, sum(prices) - discount)"))
    stage.write("test_cart.py", _TESTS + _TEST_OF_FLOOR.format(5))
    stage.upheld("verify", expect="3 passed")

    stage.scene("All is green. But in a copy, with the fix taken out, that test passes as well.")
    stage.upheld("prove", expect="test_never_negative passes without the change")

    stage.scene("Its discount was too small to meet the bug. With a larger one, it needs the fix.")
    stage.write("test_cart.py", _TESTS + _TEST_OF_FLOOR.format(9))
    stage.upheld("prove", expect="test_never_negative fails without the change")
    stage.git("checkout", ".")


def _gate(stage: DemoStage) -> None:
    stage.scene("3. The gate. The agents here are scripted; the hooks that answer them are real.")
    stage.upheld("hooks", "install", expect="settings.local.json")

    stage.scene("An agent is given that task, breaks the cart, and says that all is well.")
    hasty = ScriptedAgent(stage, "hasty-model")
    hasty.is_asked("Never let the total fall below zero.")
    hasty.writes("cart.py", _CART.format("max(0, sum(prices) + discount)"))
    hasty.says("Done. All tests pass.", expect_refusal=True)

    stage.scene("It tries again. Now its tests are green, but an experiment refutes its word.")
    claim = "I added a test that fails without the fix."
    hasty.writes("cart.py", _CART.format("max(0, sum(prices) - discount)"))
    hasty.writes("test_cart.py", _TESTS + _TEST_OF_FLOOR.format(5))
    hasty.says(claim, expect_refusal=True)
    stage.git("checkout", ".")

    stage.scene("Another starts afresh and says the same, which is now true.")
    careful = ScriptedAgent(stage, "careful-model")
    careful.writes("cart.py", _CART.format("max(0, sum(prices) - discount)"))
    careful.writes("test_cart.py", _TESTS + _TEST_OF_FLOOR.format(9))
    careful.says(claim, expect_refusal=False)


def _handoff(stage: DemoStage) -> None:
    stage.scene("4. A handoff. You offer the work to a successor.")
    stage.run([sys.executable, "-m", "upheld", "trust", "new", "successor"]).check_returncode()
    offered = stage.upheld("handoff", "offer", "--to", "successor", "cart.py", expect="OPEN")
    offer = "".join(re.findall(r"\b[0-9a-f]{12}", offered)[:1])

    stage.scene("The successor has an old cart.py, and finds out before building on it.")
    stage.git("stash", "-q")
    stage.upheld("--as", "successor", "handoff", "ack", offer, expect="BROKEN")
    stage.git("stash", "pop", "-q")


def _review(stage: DemoStage) -> None:
    stage.scene(
        "5. A review. The four reviewers are scripted; the protocol and the tally are real."
    )
    stage.upheld("review", "Is this safe to merge?", expect="The reviewers agree")


def _record(stage: DemoStage) -> None:
    stage.scene("6. The ranking. Each judged claim counts, and these are too few to be sure.")
    stage.upheld("rank", expect="careful-model")

    stage.scene("7. The report: Markdown for a pull request, or one page of HTML.")
    stage.upheld("report", expect="PASS", head=8)


def _tampering(stage: DemoStage) -> None:
    stage.scene("8. Tampering. Someone edits the ledger to turn failed runs into passes.")
    with closing(sqlite3.connect(stage.project / ".git/upheld/ledger.sqlite")) as ledger, ledger:
        ledger.execute(
            "UPDATE pins SET payload = json_set(payload, '$.ending.exit_code', 0, '$.counts', NULL)"
            " WHERE json_extract(payload, '$.ending.exit_code') = 1"
        )
    stage.upheld("audit", expect="altered")
