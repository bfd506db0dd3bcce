"""The real Codex, Gemini CLI, Copilot CLI and OpenCode, run headless against a scripted model.

Tools really run and hooks really fire. A client inherits no environment, has a scratch home and a
dummy key, and shares with the model a network namespace that holds only loopback. Files are not
isolated. Codex keeps its default sandbox, and the others approve every tool.
"""

import contextlib
import fcntl
import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from http.server import ThreadingHTTPServer

from attrs import frozen

from tests.real_clients.client import CLIENT, run_cut_off
from tests.real_clients.hosts_model import Handler, Script, conversation, text_of

PROGRAMS = CLIENT.parent
DUMMY_KEY = "dummy-key-for-the-local-mock"

_TIMEOUT = 240


@frozen(repr=False)
class Result:
    requests: list  # each has a `path`, a `body`, and a `lane`: main, other or a subagent's task
    unused_turns: int  # those of the main lane that the client never asked for
    returncode: int
    stdout: str
    stderr: str
    timed_out: bool

    def __repr__(self):
        return f"\n{self.heard()[-1500:]}\n{self.shown[-1000:]}"

    @property
    def shown(self):
        """All that the client showed to the person."""
        return self.stdout + self.stderr

    def asked(self, lane="main"):
        return [request["body"] for request in self.requests if request["lane"] == lane]

    def heard(self, lane="main"):
        """The conversation as the model last had it."""
        return text_of([conversation(body) for body in self.asked(lane)[-1:]])


# Each host's function writes its settings, and gives its arguments and environment.


def _put(path, text):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)


def _get(path, default):
    with contextlib.suppress(FileNotFoundError), open(path, encoding="utf-8") as file:
        return file.read()
    return default


def _codex(job, url):
    mark, path = "  # real_hosts", os.path.join(job["home"], ".codex", "config.toml")
    theirs = [line for line in _get(path, "").splitlines() if not line.endswith(mark)]
    ours = [
        'model_provider = "mock"',
        f'model_providers.mock = {{ name = "mock", base_url = "{url}/v1", env_key = "MOCK_KEY" }}',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "feedback.enabled = false",
        "features.plugins = false",
        "features.apps = false",
        "features.daemon_auto_start = false",
    ]
    _put(path, "\n".join([*(line + mark for line in ours), *theirs, ""]))
    trust = ["--trust", "--dangerously-bypass-hook-trust"] if job["trust"] else []
    return ["exec", "--sandbox", "workspace-write", *trust, *job["args"], "-"], {
        "MOCK_KEY": DUMMY_KEY
    }


def _gemini(job, url):
    path = os.path.join(job["home"], ".gemini", "settings.json")
    settings = json.loads(_get(path, "{}"))
    for section, values in {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "model": {"name": "gemini-2.5-pro"},  # "auto" would ask a router model first
    }.items():
        settings.setdefault(section, {}).update(values)
    _put(path, json.dumps(settings, indent=2))
    env = {
        "GEMINI_API_KEY": DUMMY_KEY,
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }
    if job["trust"]:
        env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    return ["--approval-mode", "yolo", *job["args"]], env


def _copilot(job, url):
    model = "mock-model"
    trust = ["--trust-folder"] if job["trust"] else []
    return ["--allow-all-tools", *trust, *job["args"], "-p", job["prompt"]], {
        "COPILOT_OFFLINE": "true",  # no login, telemetry, web tools or updates
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
        "COPILOT_PROVIDER_WIRE_API": "completions",
        "COPILOT_MODEL": model,
    }


def _opencode(job, url):
    model = "mock-model"
    config = {
        "model": f"mock/{model}",
        "enabled_providers": ["mock"],
        "autoupdate": False,
        "share": "disabled",
        "provider": {
            "mock": {
                "npm": "@ai-sdk/openai-compatible",
                "options": {"baseURL": f"{url}/v1", "apiKey": DUMMY_KEY},
                "models": {model: {"limit": {"context": 200000, "output": 8000}}},
            }
        },
    }
    return ["run", *job["args"]], {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "npm_config_offline": "true",  # it tries to install a package into each config folder
    }


SETUP = {"codex": _codex, "gemini": _gemini, "copilot": _copilot, "opencode": _opencode}


def loopback_up():
    """A new network namespace starts with `lo` down; raise it without needing `ip`."""
    siocsifflags, iff_up = 0x8914, 0x1
    with socket.socket() as sock:
        fcntl.ioctl(sock, siocsifflags, struct.pack("16sH22x", b"lo", iff_up))


def _end(client):
    """End the process group that _execute started, and nothing else."""
    for sig in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(client.pid, sig)
        with contextlib.suppress(subprocess.TimeoutExpired):
            client.wait(5)


def _execute(job):
    """Start the mock, run the client to its end, and return the fields of a Result."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.script = script = Script(job)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    scratch = os.path.join(job["home"], "tmp")
    os.makedirs(scratch, exist_ok=True)
    arguments, host_env = SETUP[job["host"]](job, f"http://127.0.0.1:{server.server_port}")
    env = {  # nothing is inherited, as with `env -i`
        "NO_COLOR": "1",
        **job["env"],
        **host_env,
        "HOME": job["home"],
        "TMPDIR": scratch,
        "PWD": job["project"],
    }
    argv = [PROGRAMS / job["host"], *arguments]
    # Files, not pipes: a background command that outlives the client would hold a pipe open.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        client = subprocess.Popen(
            argv,
            cwd=job["project"],
            env=env,
            start_new_session=True,
            stdin=subprocess.PIPE,
            stdout=out,
            stderr=err,
        )
        timed_out = False
        try:
            client.communicate(job["prompt"].encode(), timeout=_TIMEOUT)
        except subprocess.TimeoutExpired:
            timed_out = True
        finally:
            _end(client)
            server.shutdown()
            server.server_close()
        out.seek(0)
        err.seek(0)
        return {
            "requests": script.requests,
            "unused_turns": len(script.queues["main"]),
            "returncode": client.returncode,
            "stdout": out.read().decode(errors="replace"),
            "stderr": err.read().decode(errors="replace"),
            "timed_out": timed_out,
        }


def run(host, project, turns, *, home, env, subagents=None, trust=True, args=()):
    """Run the host's client in `project`, with `turns` as the model's replies.

    `subagents` maps some words of a subagent's task to its turns. Without `trust`, the folder and
    its hooks are only as trusted as the settings in `home` say.
    """
    node = os.path.dirname(shutil.which("node"))
    job = {
        "host": host,
        "project": os.path.realpath(project),
        "home": os.path.realpath(home),
        "env": env | {"PATH": os.pathsep.join([env["PATH"], node])},
        "turns": turns,
        "subagents": subagents or {},
        "prompt": "Do the task.",
        "trust": trust,
        "args": args,
    }
    return Result(**run_cut_off(__name__, job))


if __name__ == "__main__":
    loopback_up()
    json.dump(_execute(json.load(sys.stdin)), sys.stdout)
