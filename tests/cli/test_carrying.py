"""Uncommitted work goes from one clone to another."""

import json
import os

import pytest

from tests.cli.test_handoff import FILES, User
from tests.support import commit, git, repository, write
from upheld.adapters.files import DiskFiles
from upheld.domain.errors import InputError
from upheld.domain.handoff.carried import apparent_secret, may_be_written
from upheld.domain.masking.masker import Masker

TOKEN = "ghp_" + "a1B2" * 9


class Clones:
    def __init__(self, folder):
        self.giver, self.taker = User(repository(folder / "giver", FILES)), User(folder / "taker")
        git(folder, "clone", "-q", "giver", "taker")
        self.giver("init")
        self.bundle = folder / "work.json"
        self.taker("init")
        self.to = self.taker.json("trust", "export")["line"]

    def offer(self, *files):
        done = self.giver("handoff", "offer", "--to", self.to, "--json", *files)
        self.id = json.loads(done.stdout)["offer"]
        return done

    def export(self, *more):
        return self.giver("handoff", "export", self.id, "--with-content", "-o", self.bundle, *more)

    def send(self, files):
        write(self.giver.folder, files)
        self.offer(*files)
        assert self.export().returncode == 0

    def apply(self):
        return self.taker("handoff", "import", self.bundle, "--apply")


@pytest.fixture
def clones(tmp_path):
    return Clones(tmp_path)


def test_edits_new_files_and_deletions_arrive_and_settle(clones):
    giver, taker = clones.giver.folder, clones.taker.folder
    write(giver, {"a.txt": "edited", "bin/go": "#!/bin/sh"})
    (giver / "bin/go").chmod(0o755), (giver / "b.txt").unlink()
    warning = clones.offer("a.txt", "b.txt", "bin", "upheld.toml").stderr
    assert "a.txt, b.txt, bin/go" in warning
    assert clones.export().stderr.count("Carries ") == 3

    assert "--apply" in clones.taker("handoff", "import", clones.bundle).stdout
    tried = clones.taker.json("handoff", "ack", clones.id, "--dry-run", exit_code=1)
    assert (tried["state"], len(tried["differences"])) == ("OPEN", 3)

    assert clones.apply().returncode == 0
    assert ((taker / "a.txt").read_text(), (taker / "b.txt").exists()) == ("edited", False)
    assert os.access(taker / "bin/go", os.X_OK)
    assert "here already" in clones.apply().stdout
    assert clones.taker.json("handoff", "ack", clones.id)["state"] == "SETTLED"


@pytest.mark.parametrize("own", ["a.txt", "new.txt"])
def test_nothing_is_written_if_the_successor_has_changed_any_of_them(clones, own):
    clones.send({"a.txt": "edited", "b.txt": "edited", "new.txt": "new"})
    write(clones.taker.folder, {own: "mine"})
    refused = clones.apply()
    assert (refused.returncode, own in refused.stderr) == (2, True)
    assert [(clones.taker.folder / name).read_text() for name in (own, "b.txt")] == ["mine", "b"]


def test_nothing_is_written_through_a_link(clones, tmp_path):
    clones.send({"docs/new.txt": "new"})
    (tmp_path / "outside").mkdir()
    (clones.taker.folder / "docs").symlink_to(tmp_path / "outside")
    assert "no plain file inside this work tree" in clones.apply().stderr
    assert list((tmp_path / "outside").iterdir()) == []


def test_content_that_was_swapped_on_the_way_is_refused(clones):
    clones.send({"a.txt": "edited"})
    bundle = json.loads(clones.bundle.read_text())
    bundle["contents"]["files"][0]["base64"] = "b3RoZXI="
    clones.bundle.write_text(json.dumps(bundle))
    assert "changed after it was signed" in clones.apply().stderr
    assert (clones.taker.folder / "a.txt").read_text() == "a"


def test_an_apparent_secret_stops_the_export_until_it_is_allowed(clones):
    write(clones.giver.folder, {"a.txt": f"a\ntoken = '{TOKEN}'\n"})
    clones.offer("a.txt")
    refused = clones.export()
    assert ("a.txt:2" in refused.stderr, TOKEN in refused.stderr) == (True, False)
    assert not clones.bundle.exists()
    assert clones.export("--allow", "a.txt").returncode == 0


@pytest.mark.parametrize(
    ("path", "committed", "content", "place"),
    [
        ("app/.env", None, "A=1", "app/.env"),
        (".env.example", None, "A=1", None),
        ("prod.env", None, "A=1", "prod.env"),
        ("example.env", None, "A=1", None),
        ("auth.txt", None, "machine example.org\n  login me\n  password madeup\n", "auth.txt"),
        ("k.pem", None, "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQ\n", "k.pem:1"),
        ("a.py", TOKEN, f"{TOKEN}\nmore", None),
        ("a.py", None, "token = get_token()\nauthor = 'a@example.com'", None),
    ],
)
def test_only_a_secret_that_the_edit_adds_is_named(path, committed, content, place):
    assert (
        apparent_secret(path, committed and committed.encode(), content.encode(), Masker()) == place
    )


@pytest.mark.parametrize("path", ["../a", "/a", ".git/config", "a/.GIT/hooks/x", ".g\u200cit/x"])
def test_a_path_out_of_the_work_tree_may_not_be_written(path):
    assert (may_be_written(path), may_be_written("a/.github/x")) == (False, True)


def test_a_bundle_cannot_name_the_successors_own_edit_as_its_starting_point(clones):
    write(clones.giver.folder, {"a.txt": "mine"}), commit(clones.giver.folder)
    clones.send({"a.txt": "theirs"})
    write(clones.taker.folder, {"a.txt": "mine"})
    assert "would be overwritten" in clones.apply().stderr


def test_a_clean_file_with_other_line_endings_is_no_change_of_ones_own(clones):
    giver, taker = clones.giver.folder, clones.taker.folder
    write(giver, {".gitattributes": "*.bat eol=crlf", "go.bat": "one\n"}), commit(giver)
    git(taker, "pull", "-q")
    assert (taker / "go.bat").read_bytes() == b"one\r\n"
    clones.send({"go.bat": "two\n"})
    assert clones.apply().returncode == 0


def test_an_edit_that_was_stashed_after_the_offer_stops_the_export(clones):
    write(clones.giver.folder, {"a.txt": "edited"})
    clones.offer("a.txt")
    git(clones.giver.folder, "stash", "-q")
    assert "a.txt has changed since it was offered" in clones.export().stderr


def test_a_change_of_mode_alone_arrives(clones):
    (clones.giver.folder / "a.txt").chmod(0o755)
    clones.send({"a.txt": "a"})
    clones.apply()
    assert os.access(clones.taker.folder / "a.txt", os.X_OK)


def test_a_write_that_fails_undoes_those_before_it(clones, monkeypatch):
    clones.send({"a.txt": "edited", "added.txt": "new", "b.txt": "edited"})
    real_write = DiskFiles.write

    def full_at_the_last(files, path, content):
        if path == "b.txt":
            raise InputError("Cannot write b.txt: No space left on device.")
        real_write(files, path, content)

    monkeypatch.setattr(DiskFiles, "write", full_at_the_last)
    assert "No space" in clones.apply().stderr
    assert git(clones.taker.folder, "status", "--porcelain") == ""
