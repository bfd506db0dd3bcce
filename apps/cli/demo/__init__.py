"""`demo`: the whole story, really run in a scratch repository with a scratch key."""

import tempfile
from pathlib import Path

import click

from upheld.cli.call import CliCall, with_call
from upheld.cli.demo.stage import Stage
from upheld.cli.demo.story import tell
from upheld.cli.output import say


@click.command()
@with_call
def demo(call: CliCall) -> int:
    """Watch Upheld at work in a scratch repository. It touches nothing of yours.

    \b
    Example:
      upheld demo
    """
    with tempfile.TemporaryDirectory(prefix="upheld-demo-") as scratch:
        stage = Stage(Path(scratch).resolve(), quiet=call.json)
        tell(stage)
    ok = all(step.as_expected for step in stage.steps)
    ending = "Try it on your own project: upheld init" if ok else "A step did not go as it should."
    return call.answer({"ok": ok, "steps": stage.steps}, lambda: say(f"\n{ending}"), holds=ok)
