"""A repository whose contract seats scripted reviewers, each a real process."""

import json
import shlex
import sys
from itertools import cycle
from pathlib import Path

from tests.cli.program import Program
from tests.support import repository, write

REVIEWER = Path(__file__).with_name("reviewer.py")
ROLES = ("VER-TECH", "VER-FACT", "VER-NORM")
QUESTION = "Is it right?"


class Panel(Program):
    """`seats` gives a reviewer other settings than the usual."""

    def __init__(self, folder, script=None, names="abcd", **seats):
        self.log = folder / "log"
        self.follow(script or {})
        run = shlex.join([sys.executable, "-IS", str(REVIEWER), str(self.log)])
        lines = ["[checks.tests]", 'run = "echo fine"']
        for name, role in zip(names, cycle(ROLES)):
            settings = {"role": role, "run": run} | seats.get(name, {})
            lines.append(f"[reviewers.{name}]")
            lines += (f"{key} = {json.dumps(value)}" for key, value in settings.items())
        files = {"upheld.toml": "\n".join(lines), "app.py": "total = 0\n"}
        super().__init__(repository(folder / "repo", files))
        self.engine.init()
        write(self.folder, {"app.py": "total = sum\n"})

    def follow(self, script):
        write(self.log, {"script.json": json.dumps(script)})

    def calls(self, **wanted):
        calls = (json.loads(path.read_bytes()) for path in sorted(self.log.glob("*.call")))
        return [call for call in calls if wanted.items() <= call.items()]

    def review(self, *options, exit_code=0):
        """The result, once the referee has passed the transcript."""
        transcript = self.log / "transcript.json"
        options = (*options, "--transcript", transcript)
        result = self.json("review", QUESTION, *options, exit_code=exit_code)
        strict = ["--strict"] if result["state"] == "S5_CONVERGED" else []
        assert self.json("maip", "check", transcript, *strict)["violations"] == []
        return result
