"""A scratch project and a scratch home, in which the demo runs the real program."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from textwrap import indent

from attrs import frozen

from upheld.cli.output import plain, say

_NOT_INHERITED = ("GIT_", "UPHELD_", "CLAUDE", "FORCE_COLOR", "TTY_COMPATIBLE")


@frozen
class DemoStep:
    command: str
    exit_code: int
    output: str
    as_expected: bool


class DemoStage:
    def __init__(self, scratch: Path, *, quiet: bool) -> None:
        self.project = scratch / "shop"
        self.project.mkdir()
        self.steps: list[DemoStep] = []
        self._quiet = quiet
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
        self._env = inherited | {
            "UPHELD_HOME": str(scratch / "home"),
            "CLAUDE_CONFIG_DIR": str(scratch / "claude"),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ.get("PATH", ""),
            "PYTHONIOENCODING": "utf-8",
            "NO_COLOR": "1",
        }

    def scene(self, title: str) -> None:
        self._say(f"\n{title}", "bold cyan")

    def write(self, name: str, text: str) -> None:
        (self.project / name).write_text(text, encoding="utf-8")

    def git(self, *args: str) -> None:
        self.run(["git", *args]).check_returncode()

    def upheld(self, *args: str, expect: str) -> None:
        """Run the program, and show its answer."""
        command = shlex.join(["upheld", *args])
        self._say(f"  $ {command}", "bold")
        done = self.run([sys.executable, "-m", "upheld", *args])
        output = (done.stdout or done.stderr).rstrip()
        self.show(DemoStep(command, done.returncode, output, expect in output))

    def quietly(self, *args: str) -> str:
        done = self.run([sys.executable, "-m", "upheld", *args])
        done.check_returncode()
        return done.stdout

    def quote(self, speaker: str, words: str) -> None:
        self._say(f'  {speaker}: "{words}"', "bold")

    def show(self, step: DemoStep) -> None:
        self.steps.append(step)
        self._say(indent(step.output.replace(f"{self.project}{os.sep}", ""), "  "))

    def run(self, argv: list[str], stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            argv,
            input=stdin,
            capture_output=True,
            cwd=self.project,
            env=self._env,
            encoding="utf-8",
        )

    def _say(self, text: str, style: str = "") -> None:
        if not self._quiet:
            say(plain(text, style))
