"""What a confined command can and cannot do, under each confiner that works here."""

import os
import shlex
import socket
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.support import git, repository, write
from upheld.adapters.checkouts.copy_store import FolderCheckouts
from upheld.adapters.commands import ShellCommands
from upheld.adapters.confinement.seatbelt import Seatbelt
from upheld.adapters.confinement.trial import confiner, passes_trial
from upheld.adapters.confinement.walls import Walls
from upheld.adapters.git.workspace import GitWorkspace
from upheld.domain.confinement import Confinement, Reach
from upheld.domain.errors import InputError
from upheld.domain.evidence.commands import Command
from upheld.domain.trees import Variant


@pytest.fixture
def project(tmp_path, each_confiner):
    write(tmp_path, {"outside/notes": "mine", "keys/default.pem": "key"})
    files = {"src/a": "a", ".claude/settings.json": "{}", ".gitignore": ".env"}
    return repository(tmp_path / "project", files)


def in_work_tree(project, line, **limits):
    output = bytearray()
    command = Command(line, timeout=60, confinement=Confinement(**limits))
    ending = ShellCommands(lambda: str(project)).run(command, output.extend)
    return ending.exit_code == 0, output.decode()


def in_copy(project, line, **limits):
    output, workspace = bytearray(), GitWorkspace(str(project))
    checkouts = FolderCheckouts(
        workspace, str(project.parent / "copies"), hidden=[str(project.parent / "keys")]
    )
    with checkouts.open() as copy:
        copy.fill(Variant(workspace.fingerprint()))
        command = Command(line, timeout=60, confinement=Confinement(**limits))
        ending = copy.run(command, output.extend)
    return ending.exit_code == 0, output.decode()


both = pytest.mark.parametrize("run", [in_work_tree, in_copy])


def test_a_linked_environment_in_a_temporary_folder_can_be_read_and_not_written(project):
    with TemporaryDirectory(dir="/var/tmp") as elsewhere:
        write(Path(elsewhere), {"pyvenv.cfg": "home"})
        write(project, {".gitignore": "venv"})
        (project / "venv").symlink_to(elsewhere)
        assert in_copy(project, "cat venv/pyvenv.cfg") == (True, "home")
        assert not in_copy(project, "touch venv/new")[0]


def python(code):
    return shlex.join([sys.executable, "-c", code])


@contextmanager
def echo_server(address, family):
    def answer():
        with server.accept()[0] as caller:
            caller.sendall(caller.recv(9))

    with socket.create_server(address, family=family) as server:
        yield server, lambda: threading.Thread(target=answer, daemon=True).start()


def call(address, family):
    return python(
        f"import socket; s = socket.socket({family}); s.connect({address!r}); "
        "s.sendall(b'hello'); print(s.recv(9).decode())"
    )


@both
def test_it_writes_its_own_folders_and_no_other(project, run):
    outside = project.parent / "outside"
    (project / "src" / "link").symlink_to(outside)
    assert run(project, 'echo b > src/b && echo t > "$TMPDIR/t" && echo > /dev/null')[0]
    for line in (f"rm {outside}/notes", f": > {outside}/notes", "touch src/link/new", "touch ~/x"):
        assert not run(project, line)[0], line
    assert [(each.name, each.read_text()) for each in outside.iterdir()] == [("notes", "mine")]
    assert run(project, f"touch {outside}/new", reach=Reach(paths=("../outside",)))[0]
    assert (outside / "new").exists()


@both
def test_a_port_is_reached_only_if_it_is_allowed(project, run):
    with echo_server(("127.0.0.1", 0), socket.AF_INET) as (server, answer_once):
        line, port = call(server.getsockname(), socket.AF_INET), server.getsockname()[1]
        assert not run(project, line)[0]
        for reach in (Reach(ports=(port,)), Reach(network=True)):
            answer_once()
            assert run(project, line, reach=reach) == (True, "hello\n")


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="no IPv6 here")
def test_an_allowed_port_is_reached_by_ipv6_too_and_a_low_one_spoils_nothing(project):
    with echo_server(("127.0.0.1", 0), socket.AF_INET) as (server, answer_once):
        port = server.getsockname()[1]
        host = "::1" if confiner().name == "bubblewrap" else "::ffff:127.0.0.1"
        answer_once()
        line = call((host, port), socket.AF_INET6)
        assert in_copy(project, line, reach=Reach(ports=(80, port))) == (True, "hello\n")


def test_devices_work_where_their_folder_is_allowed(project):
    assert in_copy(project, "echo > /dev/null", reach=Reach(paths=("/dev",)))[0]


def test_the_history_of_another_allowed_repository_is_read_only(project):
    repository(project.parent / "library", {"src/a": "a"})
    reach = Reach(paths=("../library",))
    assert in_work_tree(project, "touch ../library/src/b", reach=reach)[0]
    assert not in_work_tree(project, "touch ../library/.git/hooks/x", reach=reach)[0]


def test_what_go_compiles_is_kept_for_the_next_run(project, monkeypatch):
    monkeypatch.delenv("GOCACHE", raising=False)
    write(Path.home(), {".cache/other": ""})
    assert in_copy(project, 'mkdir "${GOCACHE:?}"')[0]
    assert in_copy(project, 'test -d "$GOCACHE"')[0]


@both
def test_a_named_socket_is_reached_only_if_it_is_allowed(project, run):
    with (
        TemporaryDirectory() as folder,
        echo_server(path := f"{folder}/db", socket.AF_UNIX) as (_, answer_once),
    ):
        line = call(path, socket.AF_UNIX)
        assert not run(project, line, reach=Reach(network=True))[0]
        for allowed in (path, folder):
            answer_once()
            assert run(project, line, reach=Reach(paths=(allowed,))) == (True, "hello\n")


@both
def test_what_is_hidden_cannot_be_read(project, run):
    write(project, {".env": "A=walnut"})
    line = f"cat src/a {project.parent}/outside/notes .env"
    assert run(project, line) == (True, "amineA=walnut")
    _, output = run(project, line, hidden=("../outside", ".env"))
    assert output.startswith("a")
    assert "mine" not in output
    assert "walnut" not in output


@both
def test_ordinary_tools_work(project, run):
    write(Path.home(), {".cache/browser/version": "7"})
    cache = '"${XDG_CACHE_HOME:-$HOME/.cache}"'
    pool = python("import multiprocessing; multiprocessing.Lock()")
    line = f"mkdir {cache}/tool && cat {cache}/browser/version && {pool} && git log --format=%s"
    assert run(project, line) == (True, "7start\n")
    assert not (Path.home() / ".cache/tool").exists()


def test_history_and_settings_in_the_work_tree_are_read_only(project):
    kept = (".claude", ".codex/")
    for line in ("touch .git/x", "touch .claude/x", "mkdir -p .codex && touch .codex/hooks.json"):
        assert not in_work_tree(project, line, read_only=kept)[0], line
    assert not in_work_tree(project, "touch src/b", writes_project=False)[0]
    assert git(project, "status", "--porcelain") == ""
    assert not (project / ".codex").exists()


def test_a_copy_harms_no_file_of_the_work_tree_and_reads_no_key(project):
    write(project, {".env": str(project)})
    for reach in (Reach(), Reach(paths=("..",))):
        in_copy(project, 'rm "$(cat .env)/src/a"', reach=reach)
        assert (project / "src/a").exists()
    assert not in_copy(project, f"cat {project.parent}/keys/default.pem")[0]


def test_a_run_that_is_stopped_from_outside_ends_by_its_signal(project):
    command = Command("kill -KILL $$", confinement=Confinement())
    assert ShellCommands(lambda: str(project)).run(command, print).signal == "SIGKILL"


@pytest.mark.parametrize("each_confiner", ["bubblewrap"], indirect=True)
def test_under_bubblewrap_a_test_has_its_own_loopback_and_tmp(project):
    serve = "from socket import *; a = create_server(('127.0.0.1', 0))"
    serve += "; create_connection(a.getsockname())"
    assert in_copy(project, f"{python(serve)} && touch /tmp/mark-$$ && echo /tmp/mark-$$")[0]


class Pretender:
    name, has_layer = "pretender", False

    @contextmanager
    def around(self, argv, environment, walls):
        yield list(argv)


def test_what_refuses_nothing_fails_its_trial():
    assert passes_trial(Pretender()) == (False, "inside\nwrite\ntcp\nsocket")


def test_a_misspelt_choice_is_refused(monkeypatch):
    monkeypatch.setenv("UPHELD_CONFINEMENT", "bubblewarp")
    with pytest.raises(InputError, match="bubblewrap"):
        confiner()


@pytest.mark.skipif(sys.platform == "darwin", reason="it works there")
def test_a_choice_that_cannot_work_is_named_as_the_cause(monkeypatch):
    monkeypatch.setenv("UPHELD_CONFINEMENT", "seatbelt")
    assert "allows only seatbelt" in confiner().advice


def test_no_path_is_read_as_part_of_seatbelts_profile():
    path = '/a") (allow default'
    with Seatbelt().around(["true"], {"TMPDIR": os.sep}, Walls(writable=(path,))) as argv:
        assert path not in argv[2]
        assert f"-DP0={path}" in argv
