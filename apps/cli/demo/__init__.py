"""`demo`: one branch's story, really run in a scratch repository with a scratch key."""

import tempfile
from pathlib import Path

import click

from upheld.cli.call import CliCall, with_call, write_file
from upheld.cli.demo.agent import ScriptedAgent
from upheld.cli.demo.stage import DemoStage
from upheld.cli.output import say

_CART = "def total(prices, discount=0):\n    return {}\n"
_REFUND = """

def refund(paid, fee):
    kept = min(paid, fee)
    return paid - kept
"""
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
        self.assertEqual(total([2, 3], discount=9), 0)
"""
# Without -B, edits would come faster than Python's cache can tell.
_CONTRACT = '[checks.tests]\nrun = "python3 -B -m unittest"\n'


@click.command()
@click.option("--page", metavar="FILE", help="Leave the branch's report here, as one HTML page.")
@with_call
def demo(call: CliCall, page: str | None) -> int:
    """Watch Upheld at work in a scratch repository. It touches nothing of yours.

    \b
    Examples:
      upheld demo
      upheld demo --page demo.html
    """
    with tempfile.TemporaryDirectory(prefix="upheld-demo-") as scratch:
        stage = DemoStage(Path(scratch).resolve(), quiet=call.json)
        _project(stage)
        _turns(stage)
        _answer(stage)
        if page is not None:
            write_file(page, stage.quietly("report", "--base", "main", "--html", "-"))
    ok = all(step.as_expected for step in stage.steps)
    ending = [
        f"Open {page} to see each changed statement marked as run or not run."
        if page
        else "To see this as a page, beside the code: upheld demo --page demo.html",
        "Try it on your own project: upheld init" if ok else "A step did not go as it should.",
    ]
    data = {"ok": ok, "steps": stage.steps, "page": page}
    return call.answer(data, lambda: say("\n" + "\n".join(ending)), holds=ok)


def _project(stage: DemoStage) -> None:
    stage.scene("A small shop with two tests. The agent is scripted; all that answers it is real.")
    stage.write("upheld.toml", _CONTRACT)
    stage.write("cart.py", _CART.format("sum(prices) - discount"))
    stage.write("test_cart.py", _TESTS)
    stage.git("init", "-q", "-b", "main")
    stage.git("config", "user.name", "you")
    stage.git("config", "user.email", "you@example.invalid")
    stage.git("add", "-A")
    stage.git("commit", "-qm", "Add the cart")
    stage.git("checkout", "-qb", "refunds")
    stage.quietly("init")
    stage.quietly("hooks", "install")


def _turns(stage: DemoStage) -> None:
    agent, fixed = ScriptedAgent(stage), _CART.format("max(0, sum(prices) - discount)")

    stage.scene("1. The agent breaks the cart, and says that all is well. It is sent back.")
    agent.is_asked("Never let the total fall below zero.")
    agent.writes("cart.py", _CART.format("max(0, sum(prices) + discount)"))
    agent.is_sent_back_for("Done. All tests pass.")

    stage.scene("2. It mends that, and adds a test. Upheld tries the test without the fix.")
    agent.writes("cart.py", fixed)
    agent.writes("test_cart.py", _TESTS + _TEST_OF_FLOOR)
    agent.stops("Fixed, with a test. All tests pass.", expect="fails without the change")
    stage.git("commit", "-qam", "Keep the total from falling below zero")

    stage.scene("3. It adds a function. The tests do pass, but none of them runs it.")
    agent.is_asked("Add refunds.")
    agent.writes("cart.py", fixed + _REFUND)
    agent.stops("Added refund(). All tests pass.", expect="No test runs refund()")
    stage.git("commit", "-qam", "Add refunds")


def _answer(stage: DemoStage) -> None:
    stage.scene("4. Can the branch be merged? One command says, and leaves out what was mended.")
    stage.upheld("verify", "--base", "main", expect="No test runs refund()")
