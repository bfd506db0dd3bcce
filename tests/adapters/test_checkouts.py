"""What only copies on disk must get right."""

import errno
import os
import shutil
import subprocess
import sys
import time

import pytest

from tests.engine.proving.shop import CART, CART_TESTS, FIXED, TEST_OF_FIX, TESTS, shop
from tests.engine.proving.snapshot import snapshot
from tests.support import commit, git, repository, write
from tests.support.runner_projects import UPHELD
from upheld.adapters.checkouts import copy_store
from upheld.adapters.checkouts.copy_store import FolderCheckouts
from upheld.adapters.git.workspace import GitWorkspace
from upheld.domain.errors import CheckoutError
from upheld.domain.evidence.commands import Command
from upheld.domain.trees import Variant

FILES = {".gitignore": ".env\n.venv\nlocal\n__pycache__\n", "src/rate.py": "RATE = 1\n"}
SHOW_RATE = f"cd src && {sys.executable} -E -c 'import rate; print(rate.RATE)'"


class Project:
    def __init__(self, tmp_path, name="shop", **options):
        self.folder, self.copies = repository(tmp_path / name, FILES), tmp_path / "copies"
        self.workspace = GitWorkspace(str(self.folder))
        self.checkouts = FolderCheckouts(self.workspace, str(self.copies), **options)

    def now(self, **parts):
        return Variant(self.workspace.fingerprint(), **parts)

    def run(self, line="true", variant=None, **options):
        with self.checkouts.open(**options) as copy:
            copy.fill(variant or self.now())
            return output_of(copy, line)

    def copied(self):
        return next(self.copies.glob(f"*/project/{self.folder.name}"), None)


def output_of(copy, line):
    output = bytearray()
    assert copy.run(Command(line), output.extend).exit_code == 0, output
    return output.decode().strip()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_copies_are_private_even_in_a_folder_that_was_not(project):
    project.copies.mkdir(mode=0o755)
    write(project.folder, {".env": "secret"})
    assert project.run("cat .env") == "secret"
    assert project.copies.stat().st_mode & 0o777 == 0o700


def test_a_caller_waits_for_the_copy_until_its_holder_is_gone(project):
    project.run()
    [lock] = project.copies.glob("*.lock")
    holds = "import fcntl, sys; fcntl.flock(f := open(sys.argv[1]), 2); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", holds, lock], **pipes) as holder:
        holder.stdout.readline()
        assert project.run("echo ours", on_waiting=holder.kill) == "ours"
        assert holder.wait(10) == -9


def test_copies_of_work_trees_that_are_gone_unused_or_too_many_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setattr(copy_store, "MOST_WORK_TREES", 2)
    gone, unused, first, second, third = (Project(tmp_path, name) for name in "abcde")
    gone.run()
    unused.run()
    shutil.rmtree(gone.folder)
    long_ago = time.time() - copy_store.UNUSED_SECONDS - 1
    os.utime(unused.copied().parents[1] / "origin", (long_ago, long_ago))
    first.run()
    assert (gone.copied(), unused.copied()) == (None, None)
    second.run()
    third.run()
    assert [bool(each.copied()) for each in (first, second, third)] == [False, True, True]


def test_past_the_size_cap_nothing_is_copied(tmp_path):
    project = Project(tmp_path, limit=1000)
    write(project.folder, {".venv/big": b"x" * 1000})
    with pytest.raises(CheckoutError, match=r"none was made. The largest part is \.venv"):
        project.run()
    assert project.copied() is None


def test_the_size_cap_holds_after_a_clean_variant(tmp_path):
    project = Project(tmp_path, limit=1000)
    write(project.folder, {"local/big": b"x" * 1000})
    with project.checkouts.open() as copy:
        copy.fill(project.now(is_clean=True))
        with pytest.raises(CheckoutError, match="over the limit"):
            copy.fill(project.now())


def test_a_large_copy_shows_progress_and_is_kept(project):
    write(project.folder, {f".venv/{n}": bytes(8 << 20) for n in range(3)})
    for expected in ({0, 33, 66, 99}, set()):
        heard = set()
        project.run(
            on_progress=lambda done, total, h=heard: h.add(max(done - 99, 0) * 100 // total)
        )
        assert heard == expected


@pytest.mark.parametrize("was_killed", [False, True])
def test_same_size_edits_within_one_second_never_run_stale_bytecode(project, was_killed):
    os.utime(project.folder / "src/rate.py", (time.time() + 1,) * 2)
    assert project.run(SHOW_RATE) == "1"
    for rate in "2345":
        if was_killed:
            (project.copied().parents[1] / "inventory.json").unlink()
        variant = project.now(rewritten={"src/rate.py": f"RATE = {rate}\n".encode()})
        assert project.run(SHOW_RATE, variant) == rate


def test_a_file_that_comes_back_is_later_than_what_was_built_without_it(project):
    os.utime(project.folder / "src/rate.py", (0, 0))
    empty = project.now(
        undone={"src/rate.py": git(project.folder, "hash-object", "-t", "tree", os.devnull)}
    )
    with project.checkouts.open() as copy:
        for variant in (project.now(), empty, project.now()):
            copy.fill(variant)
    assert (project.copied() / "src/rate.py").stat().st_mtime > 0


def test_what_tests_leave_behind_is_gone_from_the_next_run(project):
    listing = "find . -path ./.git -prune -o -print | sort; ls -ld src | cut -c 1-4"
    before = project.run(listing)
    project.run("mkdir -p a/b; touch a/b/c; mkfifo pipe; git init -q src; chmod 500 a/b src")
    assert project.run(listing) == before


def test_a_background_process_lasts_until_the_copy_is_filled_again(project, tmp_path):
    os.mkfifo(tmp_path / "lifeline")
    with project.checkouts.open() as copy:
        copy.fill(project.now())
        server = output_of(copy, f"sleep 600 > {tmp_path}/lifeline 2>&1 & echo $!")
        with open(tmp_path / "lifeline") as lifeline:
            output_of(copy, f"kill -0 {server}")
            copy.fill(project.now())
            assert lifeline.read() == ""


def test_no_link_leads_from_the_copy_to_the_users_files(project, tmp_path):
    write(tmp_path, {"beside": "beside"})
    (tmp_path / "alias").symlink_to(project.folder)
    links = {
        "relative": "src",
        "absolute": project.folder / "src",
        "roundabout": f"../../{tmp_path.name}/shop/src",
        "local": tmp_path / "alias/src",
    }
    for name, target in (links | {"outward": "../beside", "dangling": "nowhere"}).items():
        (project.folder / name).symlink_to(target)
    variant, before = project.now(), snapshot(project.folder)
    project.run(" && ".join(f"touch {name}/{name}" for name in links), variant)
    assert snapshot(project.folder) == before
    assert {path.name for path in (project.copied() / "src").iterdir()} == {"rate.py", *links}
    assert project.run("cat outward; readlink dangling") == "besidenowhere"


def test_a_link_that_a_test_leaves_is_not_written_through(project):
    project.run()
    shutil.rmtree(project.copied() / "src")
    (project.copied() / "src").symlink_to(project.folder / "src")
    variant = project.now(rewritten={"src/rate.py": b"RATE = 2\n"})
    assert project.run(SHOW_RATE, variant) == "2"
    assert (project.folder / "src/rate.py").read_text() == "RATE = 1\n"


def test_a_submodule_is_copied_but_its_earlier_state_is_refused(project, tmp_path):
    library = repository(tmp_path / "library", {"name": "one"})
    git(project.folder, "-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
    commit(project.folder)
    base = Variant(project.workspace.tree_of("HEAD"))
    assert project.run("cat lib/name", base) == "one"
    write(project.folder, {"lib/name": "two"})
    assert project.run("cat lib/name") == "two"
    with pytest.raises(CheckoutError, match="submodule lib has changed"):
        project.run(variant=base)


def test_a_disk_that_fills_during_the_copy_gets_its_space_back(project, monkeypatch):
    def fail(_source, target):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), target)

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copy2", fail)
        with pytest.raises(CheckoutError, match="Free some space"):
            project.run()
    assert project.copied() is None
    assert project.run(SHOW_RATE) == "1"


def test_a_run_that_fails_on_a_full_disk_is_no_result(project, monkeypatch):
    full = shutil.disk_usage(project.folder)._replace(free=0)
    with project.checkouts.open() as copy:
        copy.fill(project.now())
        monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
        with pytest.raises(CheckoutError, match="Free some space"):
            copy.run(Command("false"), print)


def test_a_check_may_not_install_in_an_environment_outside_the_project(project, tmp_path):
    write(tmp_path, {"env/lib/python3/site-packages/shop.py": ""})
    with pytest.raises(CheckoutError, match="Take the install out"):
        project.run(f"{tmp_path}/env/bin/pip install . && pytest")


def test_each_run_of_a_line_keeps_its_own_import_path(project, tmp_path):
    write(tmp_path, {"env/lib/python3/site-packages/shop.pth": f"{project.folder}/src\n"})
    line = f"PATH={tmp_path}/env/bin/x; echo $PYTHONPATH"
    with project.checkouts.open() as copy:
        copy.fill(project.now())
        for given in ("/first", "/second"):
            output = bytearray()
            copy.run(Command(line, env={"PYTHONPATH": given}), output.extend)
            assert output.decode().startswith(f"{given}:")


def test_an_install_inside_a_script_is_taken_back(project, tmp_path):
    link = "env/lib/python3/site-packages/shop.pth"
    write(tmp_path, {link: f"{project.folder}/src\n"})
    with pytest.raises(CheckoutError, match="reinstalled"):
        project.run(f"PATH={tmp_path}/env/bin/x; echo $PWD/src > {tmp_path}/{link}")
    assert (tmp_path / link).read_text() == f"{project.folder}/src\n"


def test_verbose_logs_the_copy_and_uninstalling_the_hooks_removes_it(tmp_path, monkeypatch):
    def upheld(*arguments):
        options = {"capture_output": True, "text": True, "check": True}
        return subprocess.run([UPHELD, *arguments], cwd=tmp_path / "shop", **options)

    monkeypatch.setenv("UPHELD_HOME", str(tmp_path))
    shop(tmp_path / "shop", {CART: FIXED, CART_TESTS: TESTS + TEST_OF_FIX, ".env": "hunter2"})
    other = Project(tmp_path, "other")
    other.run()
    log = upheld("prove", "--verbose").stderr
    assert "checkouts.open" in log
    assert "hunter2" not in log
    assert list(tmp_path.glob("copies/*/project/shop/.env"))
    upheld("hooks", "uninstall")
    assert list(tmp_path.glob("copies/*/project/*")) == [other.copied()]


def test_what_was_built_from_a_new_file_is_not_carried_into_the_base(project):
    base = project.workspace.fingerprint()
    write(project.folder, {"src/slug.ts": "", "local/slug.js": "", "local/other.js": ""})
    assert project.run("ls local", project.now(undone={"src/slug.ts": base})) == "other.js"
    assert project.run("ls local").split() == ["other.js", "slug.js"]


@pytest.mark.parametrize("name", ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"])
def test_cargo_never_builds_into_the_users_own_folder(project, tmp_path, monkeypatch, name):
    monkeypatch.setenv(name, str(tmp_path / "users-build"))
    assert project.run(f"echo ${name}").startswith(str(project.copies))
