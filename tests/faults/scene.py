"""A real repository with a pass on record, and the real program run under a fault."""

import json
import subprocess
import sys

import pytest

import upheld
from tests.support import repository

# The check's result depends on a file outside the tree, so one tree can pass and then fail.
CONTRACT = '[checks.tests]\nrun = ". ../outside.sh"\nmax_age = 3600\n'

_PROGRAM = """
import datetime, sys
from upheld.__main__ import main
from upheld.adapters.system import SystemClock
from upheld.adapters.sqlite import database

database.BUSY_SECONDS = 0.05
real_now = SystemClock.now
SystemClock.now = lambda clock: real_now(clock) + datetime.timedelta(hours={hours})
sys.exit(main())
"""


class Scene:
    def __init__(self, folder):
        self.outside = folder
        self.root = repository(folder / "repo", {"upheld.toml": CONTRACT})
        self.store = self.root / ".git" / "upheld"
        self.check_does("true")
        self.engine = upheld.open(self.root)
        self.engine.init()
        assert self.engine.verify().verdict == "PASS"

    def check_does(self, script):
        (self.outside / "outside.sh").write_text(script)

    def upheld(self, *args, under=(), hours=0, event=None):
        """`under` is a command that starts the program. `hours` moves the program's clock."""
        command = [*under, sys.executable, "-B", "-c", _PROGRAM.format(hours=hours), *args]
        done = subprocess.run(
            command, cwd=self.root, input=event, capture_output=True, text=True, timeout=60
        )
        assert "Traceback" not in done.stderr
        return done

    def refusal(self, *args, **fault):
        done = self.upheld("--json", *args, **fault)
        assert done.returncode == 2, done.stdout + done.stderr
        return json.loads(done.stdout)["error"]

    def hook(self, name, fields, **fault):
        event = {"hook_event_name": name, "session_id": "one", "cwd": str(self.root)} | fields
        done = self.upheld("hook", event=json.dumps(event), **fault)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    def stop(self, **fault):
        return self.hook("Stop", {"last_assistant_message": "All tests pass."}, **fault)

    def unverified_stop(self, **fault):
        """What the person is told when the gate cannot work."""
        told = self.stop(**fault)["systemMessage"]
        assert "nothing was verified" in told
        return told

    def on_record(self):
        assert self.engine.audit().ok
        return self.engine.verify(run=False).checks[0]

    def small_disk(self, *, full):
        """The store lies on a disk of 2 MB, and what the program leaves there is kept."""
        (self.outside / "disk").mkdir(exist_ok=True)
        return _with_mounts(f"""
            mount -t tmpfs -o size=2m tmpfs ../disk
            cp -a .git/upheld/. ../disk
            mount --bind ../disk .git/upheld
            {FILL_DISK if full else ""}
            "$@" && status=0 || status=$?
            umount .git/upheld
            rm -rf ../disk/filler .git/upheld
            cp -a ../disk .git/upheld
            exit $status
        """)


FILL_DISK = "cat /dev/zero >../disk/filler 2>/dev/null || true"
NO_FILE_MAY_GROW = ("sh", "-c", 'ulimit -f 0; exec "$@"', "sh")


def read_only(folder):
    """Root ignores permissions, but not a read-only mount."""
    return _with_mounts(f"mount --bind -o ro '{folder}' '{folder}'; cd \"$PWD\"; exec \"$@\"")


def _with_mounts(script):
    """The mounts are in a namespace of their own, which ends with the command."""
    if subprocess.run("unshare -rm mount -t tmpfs x .", shell=True, capture_output=True).returncode:
        pytest.skip("this system allows no private mounts")
    return ("unshare", "-rm", "sh", "-ec", script, "sh")
