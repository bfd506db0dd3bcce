"""`hooks install --host`, for the hosts other than Claude Code."""

import json
import re

import pytest

from tests.support import git, repository, write
from upheld.hosts.registry import HOSTS
from upheld.hosts.setup.checkup import installed, read_hooks_file
from upheld.hosts.setup.installing import Audience, hosts_without_hooks, install, uninstall

THEIRS = {
    "codex": '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}',
    "gemini": '{\r\n\t"theme": "Dracula"\r\n}\r\n',
    "cursor": '{"version": 1, "hooks": {"stop": [{"command": "./audit.sh"}]}}',
}


@pytest.fixture
def root(tmp_path):
    return repository(tmp_path / "project", {"README.md": "hi"})


@pytest.mark.parametrize("reach", Audience)
@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
def test_install_can_be_repeated_and_undone(root, host, reach):
    first = install(host, reach, str(root))
    assert (first.changed, install(host, reach, str(root)).changed) == (True, False)
    assert first.file in installed(host, str(root))[0].message
    assert bool(git(root, "status", "--porcelain")) == (reach is Audience.SHARED)
    assert uninstall(host, reach, str(root)).changed
    assert installed(host, str(root)) == []
    assert sorted(path.name for path in root.iterdir()) == [".git", "README.md"]


@pytest.mark.parametrize("name", THEIRS)
def test_all_else_in_the_file_is_kept_and_no_path_of_this_machine_is_committed(root, name):
    path = root / HOSTS[name].places.local
    write(root, {path: THEIRS[name]})
    git(root, "add", "-A")
    assert "on the PATH" in install(HOSTS[name], Audience.LOCAL, str(root)).warnings[0]
    assert "python" not in path.read_text()
    uninstall(HOSTS[name], Audience.LOCAL, str(root))
    assert path.read_bytes() == THEIRS[name].encode()


def test_hooks_that_were_local_can_be_shared(root):
    for reach in (Audience.LOCAL, Audience.SHARED):
        install(HOSTS["codex"], reach, str(root))
    assert git(root, "status", "--porcelain") == "?? .codex/"


def test_geminis_timeout_is_in_milliseconds(root):
    with open(install(HOSTS["gemini"], Audience.LOCAL, str(root)).file) as file:
        assert json.load(file)["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] == 600_000


def test_other_hosts_on_this_machine_are_found(root, tmp_path, monkeypatch):
    write(tmp_path, {"bin/codex": "", "bin/gemini": ""})
    for program in (tmp_path / "bin").iterdir():
        program.chmod(0o755)
    install(HOSTS["gemini"], Audience.LOCAL, str(root))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert [host.name for host in hosts_without_hooks(str(root))] == ["codex"]


@pytest.mark.parametrize(
    "theirs",
    [
        '// Mine\n{\n  "url": "http://a/*b", // why\n  "theme": 1 /* "x": 1 */ // dark\n}\n',
        '{\r\n  "theme": "Dracula" // dark\r\n  // "hooks": {}\r\n}',
        '{\n  "hooks": {\n    "enabled": true, // on\n    "disabled": ["lint"]\n  }\n}',
        "{\n  // nothing yet\n}\n",
    ],
)
def test_geminis_comments_and_other_keys_are_kept(root, theirs):
    host = HOSTS["gemini"]
    write(root, {(path := root / host.places.local): theirs})
    assert install(host, Audience.LOCAL, str(root)).warnings == []
    assert re.findall("/[/*].*", path.read_text()) == re.findall("/[/*][^\r\n]*", theirs)
    assert len(read_hooks_file(host, str(path)).ours) == len(host.subscriptions)
    uninstall(host, Audience.LOCAL, str(root))
    assert path.read_bytes().rstrip(b"\n}") == theirs.encode().rstrip(b"\n}")
    assert installed(host, str(root)) == []


def test_a_comment_written_among_our_hooks_outlives_them(root):
    host = HOSTS["gemini"]
    install(host, Audience.LOCAL, str(root))
    path = root / host.places.local
    path.write_text(path.read_text().replace("600000", "600000 // ten minutes"))
    uninstall(host, Audience.LOCAL, str(root))
    assert path.read_text() == "{ // ten minutes\n}\n"
