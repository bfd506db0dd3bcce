"""The real program, run as a user would."""

import json
import subprocess
import sys

import upheld

PROGRAM = (sys.executable, "-m", "upheld")


class Program:
    def __init__(self, folder):
        self.folder = folder

    @property
    def engine(self):
        """A quicker way to set the scene."""
        return upheld.open(self.folder)

    def __call__(self, *args, **options):
        options = {"cwd": self.folder, "text": True, "timeout": 120} | options
        done = subprocess.run([*PROGRAM, *map(str, args)], capture_output=True, **options)
        assert "Traceback" not in str(done.stderr)
        return done

    def json(self, *args, exit_code=0, **options):
        done = self("--json", *args, **options)
        assert done.returncode == exit_code, done.stdout + done.stderr
        return json.loads(done.stdout)

    def start(self, *args):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([*PROGRAM, *args], cwd=self.folder, text=True, **pipes)
