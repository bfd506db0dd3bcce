"""The private store: what it leaves alone, what it survives, and when it refuses."""

import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import commit, git, repository, write
from upheld.adapters.git.process import Git
from upheld.adapters.git.store import SHELF_SECONDS
from upheld.adapters.git.workspace import GitWorkspace
from upheld.domain.errors import TreeGoneError, WorkspaceError


@pytest.fixture
def repo(tmp_path):
    return repository(tmp_path / "repo", {"a": "1", "src/b": "2"})


@pytest.fixture
def workspace(repo):
    return GitWorkspace(str(repo))


def test_nothing_of_the_users_is_written_and_no_hook_runs(repo, workspace):
    def users_files():
        paths = (path for path in repo.rglob("*") if path.is_file())
        return {
            path: (path.read_bytes(), path.stat().st_mtime_ns)
            for path in paths
            if not path.is_relative_to(repo / ".git/upheld")
        }

    write(repo, {"a": "edited", "new": "2", ".git/hooks/post-index-change": "#!/bin/sh\ntouch ran"})
    (repo / ".git/hooks/post-index-change").chmod(0o755)
    before = users_files()
    workspace.entries(workspace.fingerprint())
    workspace.checkout()
    assert users_files() == before


def test_a_hook_in_gits_settings_is_turned_off_too(repo):
    git(repo, "config", "hook.post-index-change.enabled", "true")
    assert Git(str(repo)).run("config", "hook.post-index-change.enabled") == b"false\n"


def test_a_kept_tree_survives_garbage_collection(repo, workspace):
    write(repo, {"src/b": "edited"})
    commit(repo)
    git(repo, "reset", "-q", "HEAD~")
    tree = workspace.fingerprint()
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "-q", "--prune=now")
    assert workspace.fingerprint() == tree
    assert workspace.read(tree, "src/b") == b"edited"


@pytest.mark.parametrize("damage", [None, b"", b"nonsense"])
@pytest.mark.parametrize("victims", ["caches/*/index", "caches/*/cache*", "objects/*/*", "config"])
def test_a_damaged_store_mends_itself(repo, workspace, victims, damage):
    write(repo, {"src/b": "edited"})
    tree = workspace.fingerprint()
    paths = list(repo.glob(f".git/upheld/trees/*/{victims}"))
    assert paths
    for path in paths:
        path.unlink()
        if damage is not None:
            path.write_bytes(damage)
    assert workspace.fingerprint() == tree
    assert workspace.read(tree, "src/b") == b"edited"


def test_old_trees_are_pruned_and_the_ledger_is_left(repo, workspace, monkeypatch):
    write(repo, {".git/upheld/ledger.sqlite": "pins"})
    now, trees = time.time(), []
    for week in (0, 1, 2):
        monkeypatch.setattr(time, "time", lambda week=week: now + week * SHELF_SECONDS)
        write(repo, {"a": f"week {week}"})
        trees.append(workspace.fingerprint())
    assert [workspace.read(tree, "a") for tree in trees[1:]] == [b"week 1", b"week 2"]
    with pytest.raises(TreeGoneError):
        workspace.entries(trees[0])
    assert (repo / ".git/upheld/ledger.sqlite").read_text() == "pins"


def test_an_untracked_file_is_gone_after_14_days_however_idle(repo, workspace, monkeypatch):
    write(repo, {"credentials.txt": "walnut"})
    tree, later = workspace.fingerprint(), time.time() + 14 * 24 * 60 * 60
    (repo / "credentials.txt").unlink()
    monkeypatch.setattr(time, "time", lambda: later)
    workspace.fingerprint()
    with pytest.raises(TreeGoneError):
        workspace.read(tree, "credentials.txt")


def test_a_large_unchanged_file_is_hashed_once(repo, workspace, tmp_path):
    log = tmp_path / "reads"
    git(repo, "config", "filter.count.clean", f"echo read >> '{log}'; cat")
    write(repo, {".gitattributes": "big filter=count", "big": bytes(5_000_000)})
    for text in ("x", "y", "z"):
        workspace.fingerprint()
        write(repo, {"a": text})
        git(repo, "add", "a")
    assert log.read_text() == "read\n"


def test_many_callers_at_once_agree(repo, workspace):
    write(repo, {"x": "", "y": ""})
    script = (
        "from upheld.adapters.git.workspace import GitWorkspace as W; "
        "print(W('.').fingerprint(['x']), W('.').checkout().repository, end='')"
    )

    def ask(number):
        if number % 2:
            return subprocess.check_output([sys.executable, "-c", script], cwd=repo, text=True)
        return f"{workspace.fingerprint(['y'])} {workspace.checkout().repository}"

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(ask, range(8)))
    assert answers == [ask(0), ask(1)] * 4
    assert answers[0] != answers[1]


def test_a_move_keeps_the_repositorys_name_and_a_clone_gets_its_own(repo, workspace, tmp_path):
    checkout, tree = workspace.checkout(), workspace.fingerprint()
    git(tmp_path, "clone", "-q", "repo", "clone")
    moved = GitWorkspace(str(shutil.move(repo, tmp_path / "moved")))
    assert (moved.checkout(), moved.fingerprint()) == (checkout, tree)
    assert GitWorkspace(str(tmp_path / "clone")).checkout() != checkout


def test_a_fingerprint_imports_nothing_slow(repo):
    script = (
        "import sys; before = set(sys.modules); "
        "from upheld.adapters.git.workspace import GitWorkspace; GitWorkspace('.').fingerprint(); "
        "print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=repo, text=True).split()
    assert not {"attrs", "git", "pathlib", "pathspec", "shutil", "tempfile"} & set(loaded)


@pytest.mark.parametrize("folder", ["plain", "bare", "missing"])
def test_without_a_work_tree_the_message_says_what_to_do(tmp_path, monkeypatch, folder):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    (tmp_path / "plain").mkdir()
    git(tmp_path, "init", "-q", "--bare", "bare")
    workspace = GitWorkspace(str(tmp_path / folder))
    for ask in (workspace.fingerprint, workspace.checkout, lambda: workspace.tree_of("HEAD")):
        with pytest.raises(WorkspaceError, match=f"{folder} is not in the work tree.*git init"):
            ask()


def test_without_git_the_message_says_so(workspace, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(WorkspaceError, match="Install git"):
        workspace.fingerprint()


def test_a_store_that_cannot_be_made_is_named(repo, workspace):
    write(repo, {".git/upheld": "a file in the way"})
    with pytest.raises(WorkspaceError, match=r"Cannot use .*\.git/upheld"):
        workspace.fingerprint()


def test_a_listing_of_the_index_that_is_not_understood_is_refused(workspace, tmp_path, monkeypatch):
    real = shutil.which("git")
    newer_git = f"""#!/bin/sh
        case "$*" in *--debug) {real} "$@" | tr : = ;; *) exec {real} "$@" ;; esac"""
    write(tmp_path, {"bin/git": newer_git})
    (tmp_path / "bin/git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    with pytest.raises(WorkspaceError, match="lists 2 files, of which 0"):
        workspace.fingerprint()


@pytest.mark.parametrize("style", ["GLOB", "NOGLOB", "ICASE"])
def test_the_users_style_of_pathspec_changes_nothing(repo, workspace, monkeypatch, style):
    tree = git(repo, "write-tree")
    monkeypatch.setenv(f"GIT_{style}_PATHSPECS", "1")
    assert workspace.fingerprint() == tree
    assert workspace.read(tree, "src/b") == b"2"
