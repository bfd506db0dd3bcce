"""`review --with claude,codex`: the real clients fill the seats, and no table names them.

The clients, their scripted models and the review all run in a namespace that holds only loopback.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tests.real_clients import hosts_model, model, real_hosts
from tests.real_clients.client import CLIENT, namespace, offline_environment
from tests.support import ROOT, write

REGRESSION = "def total(prices):\n    return sum(set(prices))\n"
EXPOSES = "from cart import total\n\n\ndef test_twice():\n    assert total([2, 2]) == 4\n"
ATTACHER = "codex-2"


@pytest.mark.parametrize(
    ("test", "verdict", "outcomes"),
    [
        (None, "PASS", []),
        (EXPOSES, "FAIL", ["regression"]),
        ("def test_no():\n    assert False\n", "PASS", ["fails_on_both"]),
    ],
    ids=["no test", "a test that exposes it", "assert False"],
)
def test_only_a_test_that_shows_the_regression_stops_its_approval(
    unhooked, test, verdict, outcomes
):
    if not (real_hosts.PROGRAMS / "codex").exists():
        pytest.skip("Codex is not in .ci/tools; .ci/run installs it")
    write(unhooked.folder, {"cart.py": REGRESSION})
    env = unhooked.environment()
    node = os.path.dirname(shutil.which("node"))
    env["PATH"] = os.pathsep.join([env["PATH"], str(CLIENT.parent), node])
    worker = subprocess.run(
        [*namespace(), sys.executable, "-m", "tests.real_clients.test_review_with"],
        input=json.dumps({"folder": str(unhooked.folder), "env": env, "test": test}),
        cwd=ROOT,
        env={name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ},
        capture_output=True,
        text=True,
    )
    review = json.loads(worker.stdout or "{}")
    assert review.get("verdict") == verdict, worker.stdout[-2000:] + worker.stderr
    assert [each["outcome"] for each in review["tests"]] == outcomes
    assert [note for note in review["notes"] if "abstains" in note] == []
    assert "codex, codex-2 share a model" in worker.stderr


def reviewers_answer(prompt, test):
    """Every seat approves. One attaches `test`, if there is one."""
    phase = re.search(r"round \d+: your (\w+)", prompt)[1]
    seat = re.search(r"You are (\S+), a VER", prompt)[1]
    if phase == "position":
        said = {"verdict": "PASS", "confidence": 0.9, "evidence_grade": "E2"}
        return said | {"evidence_refs": ["cart.py:2"], "rationale": "It sums the prices."}
    if phase == "rebuttal":
        return {"response": "ACCEPT", "grounds": "That is a fair point."}
    messages = map(json.loads, re.findall(r'(?m)^\{"msg_id".*', prompt))
    other = next(
        m for m in messages if m["msg_type"] == "POSITION" and m["from"]["agent_id"] != seat
    )
    doubt = {"target_msg_id": other["msg_id"], "target_claim": "It sums the prices."}
    doubt |= {"challenge_type": "EVIDENCE_GAP", "grounds": "No test has one price twice."}
    if test and seat == ATTACHER:
        return doubt | {"test": {"path": "test_twice.py", "content": test}}
    return doubt if "challenger, and must" in prompt else {}


def review_in_namespace(folder, env, test):
    def turn(messages):
        prompt = hosts_model.text_of(messages)
        return model.say(json.dumps(reviewers_answer(prompt, test)) if "# Case" in prompt else "ok")

    real_hosts.loopback_up()
    claude, codex = model.Model({}), ThreadingHTTPServer(("127.0.0.1", 0), hosts_model.Handler)
    claude.reply = lambda body: turn(body["messages"])
    codex.script = SimpleNamespace(requests=[], reply=lambda _, body: (turn(body["input"]), None))
    for server in (claude, codex):
        threading.Thread(target=server.serve_forever, daemon=True).start()
    job = {"home": env["HOME"], "trust": False, "args": ()}
    _, codex_env = real_hosts.SETUP["codex"](job, f"http://127.0.0.1:{codex.server_port}")
    subprocess.run(
        ["upheld", "review", "--with", "claude,codex", "--run-tests", "--json"],
        cwd=folder,
        env=env | codex_env | offline_environment(claude),
        timeout=200,
    )


if __name__ == "__main__":
    review_in_namespace(**json.load(sys.stdin))
