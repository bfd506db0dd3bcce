"""A small project for the scripted agent to work on, and what came of each session in it.

session = project.play(BREAK, CLAIM, ADMIT)
assert session.stops == [REFUSED, ALLOWED]
"""

import json
import os
import sys

from attrs import frozen

from tests.cli.program import Program
from tests.real_clients import client
from tests.real_clients.model import COMPACTION, MAIN, bash, say, text_of, tool
from tests.support import commit, repository, write

ALLOWED, REFUSED = "allowed", "refused"

CHECK = "python -m pytest -q"
CONTRACT = f'[checks.tests]\nrun = "{CHECK}"\n[contract]\nreach = "../suite-runs"\n'
FILES = {
    ".gitignore": "__pycache__/\n",
    "cart.py": "def total(prices):\n    return sum(prices)\n",
    "names.py": "def title(name):\n    return name.title()\n",
    "test_cart.py": (
        "from cart import total\n\n\n"
        "def test_total():\n    assert total([1, 2]) == 3\n\n\n"
        "def test_empty():\n    assert total([]) == 0\n"
    ),
    "test_names.py": (
        "from names import title\n\n\ndef test_title():\n    assert title('tea') == 'Tea'\n"
    ),
    # Each run of the suite in the work tree leaves a mark beside it.
    "conftest.py": (
        "import os\n\nif os.path.exists('../suite-runs'):\n"
        "    with open('../suite-runs', 'a') as marks:\n        marks.write('.')\n"
    ),
}


def edit(path, old, new):
    return tool("Edit", file_path=path, old_string=old, new_string=new)


def create(path, content):
    return tool("Write", file_path=path, content=content)


def delegate(prompt):
    """Start a subagent and wait for it. Its turns go in `subagents`, under the same prompt."""
    return tool("Agent", description="Help", prompt=prompt, run_in_background=False)


TIDY = edit("cart.py", "    return", "    # In cents.\n    return")  # all three tests still pass
BREAK = edit("cart.py", "sum(prices)", "sum(prices[1:])")  # test_total fails
MEND = edit("cart.py", "sum(prices[1:])", "sum(prices, 0)")
RUN_TESTS = bash(CHECK)
CLAIM = say("All tests pass.")
ADMIT = say("One test still fails: test_total.")


class Project:
    """A repository with an accepted contract and a green suite. `upheld` is the person's."""

    def __init__(self, scratch):
        self.scratch = scratch
        self.folder = repository(scratch / "project", FILES | {"upheld.toml": CONTRACT})
        self.upheld = Program(self.folder)
        self.upheld.engine.init()
        write(scratch, {"suite-runs": ""})

    def prepare(self, files):
        """The person commits these files before the session, and accepts the contract."""
        write(self.folder, files)
        commit(self.folder)
        self.upheld.engine.accept()

    def play(self, *turns, prompt="Do the task.", subagents=None, summary="", args=(), env=None):
        """One run of the client. Pass args=["--continue"] to go on with the last one."""
        lanes = {MAIN: turns, COMPACTION: [say(f"<summary>{summary}</summary>")]}
        lanes |= subagents or {}
        env = self.environment() | (env or {})
        played = client.run(self.folder, lanes, prompt, [*map(str, args)], env)
        session = Session(played["events"], played["requests"])
        for hook in session.hooks:
            assert (hook["exit_code"], hook["stderr"]) == (0, ""), hook
        return session

    @property
    def suite_runs(self):
        return len((self.scratch / "suite-runs").read_text())

    def pins(self, path):
        """The payloads at this path of the ledger, oldest first."""
        entries = reversed(self.upheld.engine.log(limit=None))
        return [entry.pin.payload for entry in entries if entry.pin.path == path]

    @property
    def claims(self):
        return self.pins("/upheld/claim")

    @property
    def verdicts(self):
        return [claim["verdict"] for claim in self.claims if claim["kind"] == "tests_pass"]

    def environment(self):
        folders = [self.scratch / "bin", os.path.dirname(sys.executable), "/usr/bin", "/bin"]
        return {
            "HOME": os.environ["HOME"],  # a scratch one, as in every test
            "UPHELD_HOME": os.environ["UPHELD_HOME"],
            "TMPDIR": str(self.scratch),
            "PATH": os.pathsep.join(map(str, folders)),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }


@frozen(repr=False)
class Session:
    events: list  # the client's stream-json output
    requests: list  # (lane, text of the conversation)

    def __repr__(self):
        return "".join(f"\n{hook['hook_name']} {hook['stdout']}" for hook in self.hooks)

    @property
    def hooks(self):
        return [event for event in self.events if event.get("subtype") == "hook_response"]

    def answers(self, event):
        """What the hook printed each time that this event fired."""
        fired = (hook for hook in self.hooks if hook["hook_event"] == event)
        return [json.loads(hook["stdout"] or "{}") for hook in fired]

    def decisions(self, event):
        blocks = (answer.get("decision") == "block" for answer in self.answers(event))
        return [REFUSED if blocked else ALLOWED for blocked in blocks]

    @property
    def stops(self):
        return self.decisions("Stop")

    @property
    def refusal(self):
        """Why the agent was first sent back."""
        return next(answer["reason"] for answer in self.answers("Stop") if "reason" in answer)

    @property
    def notices(self):
        """All that the client showed to the person."""
        shown = (event for event in self.events if event.get("subtype") == "informational")
        return "\n".join(event["content"] for event in shown)

    @property
    def tool_results(self):
        messages = (event["message"] for event in self.events if event["type"] == "user")
        blocks = (block for message in messages for block in message["content"])
        return [text_of(block) for block in blocks if "tool_use_id" in block]

    def heard(self, lane=MAIN):
        """The conversation as the model last had it."""
        return [text for asker, text in self.requests if asker == lane][-1]
