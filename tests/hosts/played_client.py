"""Claude Code's side of a session, played against the real hook process in a real repository."""

import json
import subprocess
import sys

from tests.cli.program import PROGRAM
from tests.support import repository

CHECK = f"{sys.executable} -m unittest"
CONTRACT = f'[checks.tests]\nrun = "{CHECK}"\n'
GOOD, BAD = "def add(a, b):\n    return a + b\n", "def add(a, b):\n    return a - b\n"
TEST = """\
import unittest
from calc import add

class Add(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(1, 2), 3)
"""


def calculator(folder):
    return repository(folder, {"upheld.toml": CONTRACT, "calc.py": GOOD, "test_calc.py": TEST})


class Client:
    def __init__(self, folder, session="one", **fields):
        self.folder = folder
        self.fields = {"session_id": session, "cwd": str(folder), "model": "model-a"} | fields

    def raw(self, data):
        return subprocess.run([*PROGRAM, "hook"], input=data, capture_output=True, cwd=self.folder)

    def send(self, name, **fields):
        done = self.raw(json.dumps(self.fields | {"hook_event_name": name} | fields).encode())
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "{}")

    def before(self, tool, **tool_input):
        return self.send("PreToolUse", tool_name=tool, tool_input=tool_input, tool_use_id="t")

    def write(self, path, text):
        answer = self.before("Write", file_path=str(path))
        path.write_text(text)
        return answer

    def bash(self, command, **response):
        self.before("Bash", command=command)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        done = subprocess.run(command, shell=True, cwd=self.folder, **pipes)
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t"}
        if done.returncode and not response:
            error = f"Exit code {done.returncode}\n{done.stdout}"
            return self.send("PostToolUseFailure", **call, error=error, is_interrupt=False)
        response = {"stdout": done.stdout, "stderr": "", "interrupted": False} | response
        return self.send("PostToolUse", **call, tool_response=response)

    def stop(self, message, **fields):
        return self.send("Stop", last_assistant_message=message, **fields)
