import json
import os

import pytest

from tests.cli.program import Program
from tests.support import FIXTURES, commit, git, repository, write

FILES = {"upheld.toml": '[checks.tests]\nrun = "true"\n', "a.txt": "a", "b.txt": "b"}


class User(Program):
    """One with a key of their own."""

    def __call__(self, *args, **options):
        env = os.environ | {"UPHELD_HOME": f"{self.folder}-home"}
        return super().__call__(*args, env=env, **options)


@pytest.mark.parametrize(("swapped", "state"), [({}, "SETTLED"), ({"b.txt": "old"}, "BROKEN")])
def test_two_clones_and_a_third_party(tmp_path, swapped, state):
    giver, taker = User(repository(tmp_path / "giver", FILES)), User(tmp_path / "taker")
    git(tmp_path, "clone", "-q", "giver", "taker")
    giver("init"), taker("init"), giver("run")
    write(taker.folder, swapped)
    to = taker.json("trust", "export")["line"]
    offer = giver.json("handoff", "offer", "--to", to, "a.txt", "b.txt")["offer"]
    bundle = giver("handoff", "export", offer[:8]).stdout
    assert [taker.json("handoff", "import", "-", input=bundle)["new"] for _ in "12"] == [4, 0]
    exit_code = int(state != "SETTLED")
    assert taker.json("handoff", "ack", offer, exit_code=exit_code)["state"] == state
    assert taker.json("audit")["ok"]
    taker("handoff", "export", offer, "-o", tmp_path / "back.json")

    seen = User(tmp_path)("handoff", "state", offer[:8], "--pins", "back.json")
    assert (seen.returncode, seen.stdout.split()[0]) == (exit_code, state)
    assert ("b.txt" in seen.stdout) == bool(swapped)
    proof = User(tmp_path)("handoff", "prove", offer, "a.txt", "--pins", "back.json").stdout
    assert User(tmp_path).json("handoff", "prove", "--verify", "-", input=proof)["ok"]


def test_links_submodules_and_deletions_go_as_git_has_them(tmp_path):
    root = repository(tmp_path / "repo", FILES | {"src/was": "a file"})
    inner, src = repository(root / "src/inner", {"a": "a"}), root / "src"
    write(tmp_path, {"outside/secret": "one"})
    links = {"file": "../../outside/secret", "folder": "../../outside", "nowhere": "x", "gone": "x"}
    for name, target in links.items():
        (src / name).symlink_to(target)
    commit(root)
    (src / "gone").unlink(), (src / "was").unlink()
    write(src, {"was/now": "a folder"})
    engine = Program(root).engine
    engine.init()

    def differences(offer):
        return {each.name: each.kind for each in engine.handoff.ack(offer).differences}

    whole = engine.handoff.offer("default", files=["src"])
    named = engine.handoff.offer("default", files=["src/file", "src/folder", "src/nowhere"])
    write(tmp_path, {"outside/secret": "two"})
    assert (whole.items, differences(whole.offer), differences(named.offer)) == (7, {}, {})

    (src / "folder").unlink(), (src / "nowhere").unlink()
    (src / "nowhere").symlink_to("y"), (src / "gone").symlink_to("x")
    write(inner, {"a": "edited"})
    changed = dict.fromkeys(("src/nowhere", "src/gone", "src/inner"), "changed")
    assert differences(whole.offer) == changed | {"src/folder": "absent"}


def test_a_pins_file_is_taken_at_its_word(tmp_path):
    case = json.loads((FIXTURES / "handoff" / "state-cases.json").read_text())[0]
    text = "\ufeff" + "\r\n\r\n".join(map(json.dumps, case["pins"]))
    done = Program(tmp_path)("handoff", "state", case["offer"], "--pins", "-", input=text)
    assert (done.returncode, done.stdout.split()[0]) == (0, "SETTLED")
    assert "taken at its word" in done.stdout
    offer = case["pins"][0]["payload"]
    digest = Program(tmp_path).json("handoff", "digest", "-", input=json.dumps(offer))
    assert digest == {"setDigest": offer["setDigest"]}


@pytest.mark.parametrize("command", ["hash", "digest", "import"])
def test_a_file_that_cannot_be_read_gets_a_clear_error(tmp_path, command):
    assert "error" in Program(tmp_path).json(
        "handoff", command, "-", input="[" * 99_999, exit_code=2
    )


def test_a_path_to_prove_is_taken_from_the_current_folder(tmp_path):
    root = repository(tmp_path / "giver", FILES | {"src/c.txt": "c"})
    Program(root)("init")
    inside = Program(root / "src")
    offer = inside.json("handoff", "offer", "--to", "default", "c.txt", "../a.txt")["offer"]
    proof = inside.json("handoff", "prove", offer, "c.txt")
    assert proof == Program(root).json("handoff", "prove", offer, "src/c.txt")
