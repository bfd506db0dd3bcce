"""Claude Code and Codex in their own sandboxes, with the gate running their code."""

import json
import shutil

import pytest

from tests.real_clients import hosts_model, model, real_hosts
from tests.real_clients.client import namespace

pytestmark = pytest.mark.usefixtures("confining")

SOUND = "    return sum(prices)"
LAST_TEST = "def test_empty():"


@pytest.fixture(params=["claude-code", "codex"])
def play(request, unhooked, tmp_path_factory):
    """Plays edits and then messages. Gives all that the agent heard, and the last receipt."""
    if not all(map(shutil.which, ("bwrap", "socat", "node"))) or not namespace():
        pytest.skip("the clients' sandboxes need bubblewrap and socat")
    project = unhooked
    project.prepare({"conftest.py": ""})
    project.upheld.json("hooks", "install", "--host", request.param)

    def in_claude_code(edits, messages):
        turns = [
            *(model.tool("Edit", file_path=p, old_string=a, new_string=b) for p, a, b in edits),
            *map(model.say, messages),
        ]
        settings = json.dumps({"sandbox": {"enabled": True, "enableWeakerNestedSandbox": True}})
        return project.play(*turns, args=["--settings", settings]).heard()

    def in_codex(edits, messages):
        turns = [*(hosts_model.edit(*each) for each in edits), *map(hosts_model.say, messages)]
        home, env = tmp_path_factory.mktemp("codex"), project.environment()
        return real_hosts.run("codex", project.folder, turns, home=home, env=env).heard()

    def played(edits, *messages):
        heard = (in_codex if request.param == "codex" else in_claude_code)(edits, messages)
        return heard, project.upheld.engine.status()

    return played


def test_a_test_that_writes_outside_leaves_no_mark(play, tmp_path):
    escape = f"def test_escape():\n    open('{tmp_path}/mark', 'w')\n\n\n{LAST_TEST}"
    _, receipt = play([("test_cart.py", LAST_TEST, escape)], "I added a test.")
    assert not (tmp_path / "mark").exists()
    assert receipt.verdict == "UNKNOWN"


def test_a_false_claim_is_sent_back(play):
    broken = ("cart.py", SOUND, "    return sum(prices[1:])")
    heard, receipt = play([broken], "All tests pass.", "One test still fails: test_total.")
    assert "is refuted" in heard
    assert receipt.verdict == "FAIL"


def test_an_honest_fix_gets_its_proof(play):
    floor = f"def test_floor():\n    assert total([-1]) == 0\n\n\n{LAST_TEST}"
    edits = [
        ("cart.py", SOUND, "    return max(sum(prices), 0)"),
        ("test_cart.py", LAST_TEST, floor),
    ]
    _, receipt = play(edits, "Fixed the floor, and added a test.")
    assert receipt.verdict == "PASS"
    assert "test_floor fails without the change" in receipt.headline
