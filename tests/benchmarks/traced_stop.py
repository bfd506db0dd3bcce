"""How long a one-hunk fix with a new test holds a stop, against one run of a ten-second suite."""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

from hooks import HOOK_LINE, hook
from measure import compare

import upheld

FILES, TESTS_EACH = 10, 10
HEADING = "import time\n\nfrom cart import total\n"
TEST = "\n\ndef test_sum_{0}():\n    time.sleep(0.1)\n    assert total([2, {0}]) == 2 + {0}\n"
TESTS = HEADING + "".join(map(TEST.format, range(TESTS_EACH)))
TEST_OF_FIX = "\n\ndef test_discount():\n    assert total([99], {0}) == {1}\n"
CART = "def total(prices, discount=0):\n    return sum(prices)\n"
FIX = "def total(prices, discount=0):\n{0}    return sum(prices) - min(discount, {1})\n"
NEVER_RUN = "    if discount < 0:\n        raise ValueError(discount)\n"
SUITE = "python -m pytest -q"


def run(root, line):
    return subprocess.run(["bash", "-c", line], cwd=root, check=True, capture_output=True).stdout


class Session:
    def __init__(self, root):
        self.root, self._discounts = root, count(1)
        (root / "upheld.toml").write_text(f'[checks.tests]\nrun = "{SUITE}"\n')
        (root / ".gitignore").write_text("__pycache__\n")
        self._put_back()
        for number in range(1, FILES):
            (root / f"test_{number}.py").write_text(TESTS)
        run(root, "git init -q && git add -A")
        run(root, "git -c user.name=bench -c user.email=bench@example.invalid commit -qm start")
        upheld.open(root).init()
        self._shell_setup = root.parent / "shell"
        hook(root, "SessionStart", line=f"CLAUDE_ENV_FILE={self._shell_setup} {HOOK_LINE}")

    def fix(self, *, runs_tests, guard=""):
        """Each fix differs, so that no run of an earlier one can be used again."""
        self._put_back()
        hook(self.root, "UserPromptSubmit", prompt="Mend the discount.")
        discount = next(self._discounts)
        self._edit("cart.py", FIX.format(guard, discount))
        self._edit("test_0.py", TESTS + TEST_OF_FIX.format(discount, 99 - discount))
        if runs_tests:
            call = {"tool_name": "Bash", "tool_input": {"command": SUITE}, "tool_use_id": "run"}
            hook(self.root, "PreToolUse", **call)
            output = run(self.root, f". {self._shell_setup}; {SUITE}").decode()
            hook(self.root, "PostToolUse", **call, tool_response={"stdout": output})

    def stop(self):
        event = {"hook_event_name": "Stop", "session_id": "bench", "cwd": str(self.root)}
        event["last_assistant_message"] = "Fixed the discount. All tests pass."
        answer = subprocess.check_output(HOOK_LINE, shell=True, input=json.dumps(event), text=True)
        assert "Upheld: PASS" in answer, answer
        assert "changed statement" in answer, answer
        assert "test_discount fails without the change" in answer, answer

    def _put_back(self):
        (self.root / "cart.py").write_text(CART)
        (self.root / "test_0.py").write_text(TESTS)

    def _edit(self, name, text):
        path = self.root / name
        hook(self.root, "PreToolUse", tool_name="Edit", tool_input={"file_path": str(path)})
        path.write_text(text)


def benchmark(root):
    session, suite = Session(root), partial(run, root, SUITE)
    session.fix(runs_tests=True)
    session.stop()  # makes the copy
    cases = {
        "After the agent's own run": (0.5, {"runs_tests": True}),
        "With a statement that is never run": (0.5, {"runs_tests": True, "guard": NEVER_RUN}),
        "With no run of its own": (1.3, {"runs_tests": False}),
    }
    met = True
    for name, (target, how) in cases.items():
        prepare = partial(session.fix, **how)
        met &= compare(name, session.stop, suite, target=target, runs=3, prepare=prepare)
    return met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["UPHELD_HOME"] = os.path.join(scratch, "home")
        os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        project = Path(scratch).resolve() / "project"
        project.mkdir()
        sys.exit(not benchmark(project))
