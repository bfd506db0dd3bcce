"""The program, given arguments and streams as a user gives them.

A call runs in the test's own process, since starting Python and importing the program costs more
than most commands do. Where a process is the point, as with signals and limits, use `start` or
`LimitedProgram`.
"""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, chdir
from tempfile import TemporaryFile
from unittest.mock import patch

import upheld
from upheld.cli.output import console
from upheld.cli.program import run

PROGRAM = (sys.executable, "-m", "upheld")


class Program:
    def __init__(self, folder):
        self.folder = folder

    @property
    def engine(self):
        """A quicker way to set the scene."""
        return upheld.open(self.folder)

    def __call__(self, *args, cwd=None, env=None, input="", text=True):
        args = [str(arg) for arg in args]
        done = self._run(args, cwd or self.folder, dict(env or os.environ), input.encode())
        assert b"Traceback" not in done.stderr
        if text:
            done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        return done

    def json(self, *args, exit_code=0, **options):
        done = self("--json", *args, **options)
        assert done.returncode == exit_code, done.stdout + done.stderr
        return json.loads(done.stdout)

    def start(self, *args):
        """The program in a process of its own, still running."""
        return subprocess.Popen(
            [*PROGRAM, *args],
            cwd=self.folder,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # A shell starts `make test &` with interrupts ignored, and children inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def _run(self, args, cwd, env, input):
        with ExitStack() as stack:
            # Real files, because the program writes a check's output to their descriptors.
            stdin, stdout, stderr = (
                stack.enter_context(TemporaryFile("w+", encoding="utf-8")) for _ in range(3)
            )
            stdin.buffer.write(input)
            stdin.seek(0)
            stack.enter_context(patch.multiple(sys, stdin=stdin, stdout=stdout, stderr=stderr))
            stack.enter_context(patch.dict(os.environ, env, clear=True))
            stack.enter_context(chdir(cwd))
            for number in (signal.SIGTERM, signal.SIGHUP):
                stack.callback(signal.signal, number, signal.getsignal(number))
            console.cache_clear()
            try:
                status = run(args)
            except SystemExit as leaving:
                status = leaving.code
            return subprocess.CompletedProcess(args, status, _written(stdout), _written(stderr))


class LimitedProgram(Program):
    """Each call is a new process, in which `set_limits` is called first."""

    def __init__(self, folder, set_limits):
        super().__init__(folder)
        self._set_limits = set_limits

    def _run(self, args, cwd, env, input):
        return subprocess.run(
            [*PROGRAM, *args],
            cwd=cwd,
            env=env,
            input=input,
            capture_output=True,
            preexec_fn=self._set_limits,
            timeout=120,
        )


def _written(stream):
    stream.seek(0)
    return stream.buffer.read()
