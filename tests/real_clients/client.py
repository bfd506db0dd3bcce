"""The real Claude Code client, run headless against the scripted model.

Tools really run and hooks really fire. The client inherits no environment, has a dummy key, and
shares with the model a network namespace that holds only loopback. Files are not isolated.
"""

import fcntl
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import threading
from functools import cache

from tests.real_clients.model import Model
from tests.support import ROOT

CLIENT = ROOT / ".ci/tools/node_modules/.bin/claude"

_ARGUMENTS = (
    *("-p", "--verbose", "--output-format", "stream-json", "--include-hook-events"),
    *("--permission-mode", "default", "--allowedTools", "Bash,Read,Write,Edit,Agent"),
)
_TIMEOUT = 120
_SET_INTERFACE_FLAGS, _UP = 0x8914, 0x1


@cache
def namespace():
    """The command that starts a program with no network, or None where there is none."""
    for command in (["unshare", "-n"], ["unshare", "-rn"]) if shutil.which("unshare") else ():
        if subprocess.run([*command, "true"], capture_output=True).returncode == 0:
            return command
    return None


def run(folder, lanes, prompt, args, env):
    """The client's `events`, the model's `requests`, and the turns left in its `lanes`."""
    played = run_program([str(CLIENT), *_ARGUMENTS, *args], folder, lanes, prompt, env)
    events = [json.loads(line) for line in played.pop("output").split("\n") if line]
    assert events, "The client printed nothing."
    return played | {"events": events}


def run_program(argv, folder, lanes, prompt, env):
    """Likewise for any program that starts the client, with its `output` in place of events."""
    job = {"argv": argv, "folder": str(folder), "lanes": lanes, "prompt": prompt, "env": env}
    return run_cut_off(__name__, job)


def run_cut_off(module, job):
    """The module's answer to a job, from a namespace with no network, where its model lives too."""
    worker = subprocess.run(
        [*namespace(), sys.executable, "-m", module],
        input=json.dumps(job),
        cwd=ROOT,
        env={name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ},
        capture_output=True,
        text=True,
    )
    assert worker.returncode == 0, worker.stderr
    return json.loads(worker.stdout)


def offline_environment(model):
    return {
        "ANTHROPIC_API_KEY": "dummy-key-for-the-scripted-model",
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{model.server_port}",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_AUTOUPDATER": "1",
    }


def _run_in_namespace(argv, folder, lanes, prompt, env):
    with socket.socket() as probe:  # loopback starts switched off
        fcntl.ioctl(probe, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    model = Model(lanes)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    client = subprocess.Popen(
        argv,
        cwd=folder,
        env=env | offline_environment(model),
        encoding="utf-8",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    try:
        output, _ = client.communicate(prompt, timeout=_TIMEOUT)
    finally:
        client.terminate()  # unlike a kill, this lets it end its own tools and hooks
    return {"output": output, "requests": model.requests, "lanes": model.lanes}


if __name__ == "__main__":
    json.dump(_run_in_namespace(**json.load(sys.stdin)), sys.stdout)
