"""A scratch project in which the demo runs the real program."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from textwrap import indent

from attrs import frozen

from upheld.cli.output import plain, say


@frozen
class Step:
    command: str
    exit_code: int
    output: str
    as_expected: bool


class Stage:
    def __init__(self, scratch: Path, *, quiet: bool) -> None:
        self.project = scratch / "shop"
        self.project.mkdir()
        self.steps: list[Step] = []
        self._quiet = quiet
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "UPHELD_"))}
        self._env = inherited | {
            "UPHELD_HOME": str(scratch / "home"),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ.get("PATH", ""),
            "PYTHONDONTWRITEBYTECODE": "1",  # edits come faster than Python's cache can tell
            "NO_COLOR": "1",
        }

    def scene(self, title: str) -> None:
        if not self._quiet:
            say(plain(f"\n{title}", "bold cyan"))

    def write(self, name: str, text: str) -> None:
        (self.project / name).write_text(text, encoding="utf-8")

    def git(self, *args: str) -> None:
        author = ["-c", "user.name=demo", "-c", "user.email=demo@example.invalid"]
        self._run(["git", *author, *args]).check_returncode()

    def upheld(self, *args: str, expect: str) -> str:
        """Run the program, show its answer, and note whether that holds `expect`."""
        done = self._run([sys.executable, "-m", "upheld", *args])
        output = (done.stdout or done.stderr).rstrip()
        self.steps.append(
            Step(shlex.join(["upheld", *args]), done.returncode, output, expect in output)
        )
        if not self._quiet:
            say(plain(f"  $ {self.steps[-1].command}", "bold"))
            say(indent(output, "  "))
        return output

    def _run(self, argv: list[str]) -> subprocess.CompletedProcess[str]:
        return subprocess.run(argv, cwd=self.project, env=self._env, capture_output=True, text=True)
