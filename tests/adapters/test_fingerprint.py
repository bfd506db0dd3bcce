"""The fingerprint of real work trees, against an oracle that takes no shortcuts."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from tests.support import commit, git, repository, write
from upheld.adapters.git.workspace import GitWorkspace

FILES = {"a.txt": "one\n", "src/b.py": "two\n", "docs/c.md": "three\n"}
LONG_AGO = (1_000_000_000, 1_000_000_000)


@pytest.fixture
def repo(tmp_path):
    return repository(tmp_path / "repo", FILES)


def fingerprint(folder, **options):
    return GitWorkspace(str(folder), **options).fingerprint()


def oracle(folder):
    """Have git read every file into an empty index."""
    index = Path.home() / "oracle-index"
    index.unlink(missing_ok=True)
    script = "git -c core.sparseCheckout=false -c index.sparse=false add -A && git write-tree"
    env = os.environ | {"GIT_INDEX_FILE": str(index)}
    return subprocess.check_output(script, shell=True, cwd=folder, env=env, text=True).strip()


def committed(folder):
    commit(folder)
    return git(folder, "rev-parse", "HEAD^{tree}")


CHANGES = {
    "edit": "echo more >> a.txt",
    "deletion": "rm -r src",
    "rename": "mv src lib",
    "staged, then edited": "echo 1 > a.txt; git add a.txt; echo 2 > a.txt",
    "unstaged but on disk": "git rm -q --cached a.txt; echo 1 > a.txt",
    "intent to add": "echo 1 > new; touch empty; git add -N new empty",
    "intent to add, then deleted": "touch new; git add -N new; rm new a.txt",
    "executable": "chmod +x a.txt",
    "links": "ln -s a.txt link; ln -s nowhere dangling; ln -s src folder",
    "file to link": "rm a.txt; ln -s src/b.py a.txt",
    "file to folder": "rm a.txt; mkdir a.txt; echo 1 > a.txt/x",
    "folder to file": "rm -r src; echo 1 > src",
    "folder to link": "mv src lib; ln -s lib src",
    "assume-unchanged": "git update-index --assume-unchanged a.txt; echo 1 > a.txt",
    "skip-worktree": "git update-index --skip-worktree a.txt src/b.py; echo 1 > a.txt; rm src/*",
    "ignoreStat": "git config core.ignoreStat true; echo 1 > a.txt; git add .; echo 2 > a.txt",
    "split index": "git config core.splitIndex true; git update-index --split-index; rm a.txt",
    "sparse": "git sparse-checkout set src; echo 1 > src/b.py",
    "sparse index": "git sparse-checkout set --cone --sparse-index src",
    "sparse but present": "git sparse-checkout set --sparse-index src; mkdir docs; touch docs/c.md",
    "no index": "rm .git/index docs/c.md",
    "locked index": "touch .git/index.lock; echo 1 > a.txt",
    "info/exclude": "mkdir -p .git/info; echo x >> .git/info/exclude; touch x y",
    "autocrlf": r"git config core.autocrlf true; printf '1\r\n2\n' | tee new > a.txt",
    "clean filter": "git config filter.up.clean 'tr a-z A-Z'; echo 'n filter=up' > .gitattributes;"
    "echo quiet > n",
    "nested repository": "git clone -q . inner",
    "conflict": "git checkout -qb other; echo 1 > a.txt; echo 1 > src/b.py; git commit -qam 1;"
    "git checkout -q main; echo 2 > a.txt; rm src/b.py; git commit -qam 2; ! git merge other",
}


@pytest.mark.parametrize("cache", ["cold", "warm"])
@pytest.mark.parametrize("change", CHANGES)
def test_the_fingerprint_is_what_is_on_disk(repo, change, cache):
    if cache == "warm":
        fingerprint(repo)
    subprocess.run(["sh", "-ec", CHANGES[change]], cwd=repo, check=True, capture_output=True)
    first, again = fingerprint(repo), fingerprint(repo)
    assert first == again == oracle(repo) != git(repo, "rev-parse", "main^{tree}")


def test_an_edit_that_keeps_size_and_mtime_is_seen(repo):
    def rewrite(name, text):
        write(repo, {name: text})
        os.utime(repo / name, LONG_AGO)

    rewrite("a.txt", "old\n")
    git(repo, "add", "a.txt")
    for name, text in [("a.txt", "new\n"), ("a.txt", "own\n"), ("new", "1"), ("new", "2")]:
        fingerprint(repo)
        rewrite(name, text)
        assert fingerprint(repo) == oracle(repo)


def test_such_an_edit_is_seen_once_the_file_is_left_to_git(repo):
    git(repo, "config", "core.trustctime", "false")
    git(repo, "config", "core.checkStat", "minimal")
    os.utime(repo / "a.txt", LONG_AGO)
    time.sleep(2.1)
    commit(repo)
    before = fingerprint(repo)
    write(repo, {"a.txt": "two\n"})
    os.utime(repo / "a.txt", LONG_AGO)
    assert fingerprint(repo) == oracle(repo) != before


def test_staging_an_ignored_file_makes_it_count_and_a_refresh_changes_nothing(repo):
    write(repo, {".gitignore": "secret", "secret": ""})
    before = fingerprint(repo)
    os.utime(repo / "a.txt", LONG_AGO)
    git(repo, "update-index", "--refresh")
    assert fingerprint(repo) == before
    git(repo, "add", "--force", "secret")
    assert before != fingerprint(repo) == committed(repo)


def test_odd_names_are_hashed_and_read(tmp_path):
    names = ["a\nb", 'q"\\', "t\tr\r", " s ", "-n", ":(top)*", "日本", "git~1"]
    if os.uname().sysname == "Linux":
        names.append(os.fsdecode(b"\xff"))
    repo = repository(tmp_path / 'odd:"\n é', {})
    git(repo, "config", "core.protectNTFS", "false")
    workspace = GitWorkspace(str(repo))
    for content in (b"untracked", b"edited\r\n"):
        write(repo, dict.fromkeys(names, content))
        tree = workspace.fingerprint()
        assert {workspace.read(tree, name) for name in names} == {content}
        assert tree == committed(repo) == workspace.fingerprint()


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_a_repository_needs_no_commit(tmp_path, object_format):
    git(tmp_path, "init", "-q", f"--object-format={object_format}")
    workspace = GitWorkspace(str(tmp_path))
    assert workspace.fingerprint() == workspace.tree_of("HEAD")
    write(tmp_path, FILES)
    assert workspace.read(workspace.fingerprint(), "a.txt") == b"one\n"
    assert workspace.fingerprint() == committed(tmp_path)
    (tmp_path / "a.txt").unlink()
    assert workspace.fingerprint() == committed(tmp_path)


def test_modes_are_gits_where_the_file_system_is_not_trusted(repo):
    (repo / "a.txt").chmod(0o755)
    (repo / "link").symlink_to("a.txt")
    commit(repo)
    git(repo, "config", "core.fileMode", "false")
    git(repo, "config", "core.symlinks", "false")
    (repo / "link").unlink()
    write(repo, {"a.txt": "edited", "new": "", "link": "src"})
    (repo / "a.txt").chmod(0o644)
    (repo / "new").chmod(0o755)
    assert fingerprint(repo) == committed(repo)


@pytest.mark.parametrize("attribute", ["text=auto", "text", "text=auto eol=lf"])
def test_crlf_that_was_committed_is_treated_as_git_add_treats_it(repo, attribute):
    write(repo, {"dos": "1\r\n"})
    commit(repo)
    write(repo, {".gitattributes": f"dos {attribute}\n", "dos": "1\r\n2\r\n"})
    assert fingerprint(repo) == committed(repo)


def test_new_attributes_apply_to_a_file_that_was_already_hashed(repo):
    write(repo, {"dos": "1\r\n"})
    time.sleep(0.05)
    fingerprint(repo)
    write(repo, {".gitattributes": "dos text\n"})
    assert fingerprint(repo) == committed(repo)


def test_a_submodule_is_its_commit_when_clean_and_its_fingerprint_when_dirty(repo, tmp_path):
    library = repository(tmp_path / "library", {"lib.py": "1"})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "sub")
    git(repo, "config", "submodule.sub.ignore", "all")
    clean = committed(repo)
    workspace = GitWorkspace(str(repo))
    write(repo, {"sub/__pycache__/lib.pyc": "", "sub/report.xml": ""})
    assert workspace.fingerprint(["sub/report.xml"]) == clean
    shutil.rmtree(repo / "sub/__pycache__")
    for edit in ({"sub/lib.py": "2"}, {"sub/lib.py": "3"}, {"sub/new.py": ""}):
        write(repo, edit)
        tree = workspace.fingerprint()
        assert ("sub", "160000", oracle(repo / "sub")) in workspace.entries(tree)
        assert workspace.diff(clean, tree) == [("sub", "modified")]
    assert workspace.read(tree, "sub") is None
    commit(repo / "sub")
    assert workspace.fingerprint() == oracle(repo) != clean
    git(repo, "submodule", "deinit", "--force", "sub")
    empty = workspace.fingerprint()
    assert workspace.diff(clean, empty) == [("sub", "deleted")]
    assert (workspace.completed(empty), workspace.is_git_tree(empty)) == (clean, False)
    write(repo, {"sub/lib.py": "other"})
    assert workspace.read(workspace.fingerprint(), "sub/lib.py") == b"other"


def test_edits_count_in_a_nested_repository_with_no_commit(repo):
    git(repo, "init", "-q", "inner")
    before = fingerprint(repo)
    write(repo, {"inner/x": ""})
    assert fingerprint(repo) != before


def test_a_filter_that_a_nested_repository_defines_is_not_run(repo, tmp_path):
    inner = repository(repo / "inner", {".gitattributes": "x filter=own", "x": "1"})
    git(inner, "config", "filter.own.clean", f"touch {tmp_path}/mark; cat")
    before = fingerprint(repo)
    write(inner, {"x": "2"})
    assert fingerprint(repo) != before
    write(inner, {"x": "3"})
    assert GitWorkspace(str(inner)).read(fingerprint(inner), "x") == b"3"
    assert not (tmp_path / "mark").exists()


def test_a_nested_partial_clone_fetches_nothing(repo, tmp_path):
    inner = repository(repo / "inner", {"x": "1"})
    git(inner, "remote", "add", "origin", str(repo))
    git(inner, "config", "remote.origin.promisor", "true")
    git(inner, "config", "remote.origin.uploadpack", f"touch {tmp_path}/mark; git-upload-pack")
    fingerprint(repo)
    assert GitWorkspace(str(inner)).commit_of("1" * 40) is None
    assert not (tmp_path / "mark").exists()


@pytest.mark.parametrize(("folder", "scope"), [("inner", "--global"), ("sub", "--local")])
def test_the_persons_own_filters_apply_in_a_nested_repository(repo, folder, scope):
    inner = repository(repo / "inner", {".gitattributes": "x filter=upper"})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", str(inner), "sub")
    fingerprint(repo)
    git(repo / folder, "config", scope, "filter.upper.clean", "tr a-z A-Z")
    write(repo / folder, {"x": "abc"})
    assert fingerprint(repo / folder) == oracle(repo / folder)


def test_a_linked_worktree_is_its_own_and_no_part_of_the_one_around_it(repo):
    before = fingerprint(repo)
    git(repo, "worktree", "add", "-q", "trees/side")
    write(repo, {"trees/side/a.txt": "side"})
    main, side = GitWorkspace(str(repo)), GitWorkspace(str(repo / "trees/side"))
    assert main.fingerprint() == before
    assert main.read(side.fingerprint(), "a.txt") == b"side"
    assert side.fingerprint() == committed(repo / "trees/side")
    assert side.checkout().repository == main.checkout().repository
    assert side.checkout().worktree == "side"


def test_a_subfolder_gives_the_whole_tree(repo):
    write(repo, {"new": ""})
    workspace = GitWorkspace(str(repo / "src"))
    assert workspace.fingerprint() == oracle(repo)
    assert (workspace.root, workspace.common_dir) == (str(repo), str(repo / ".git"))


def test_uphelds_own_files_never_count(repo):
    before = fingerprint(repo)
    write(repo, {"data/ledger.db": "1"})
    commit(repo)
    write(repo, {"data/ledger.db": "2", "data/ledger.db-wal": ""})
    assert fingerprint(repo, own_files=[str(repo / "data/ledger.db")]) == before
    assert fingerprint(repo) == oracle(repo)


def test_the_variables_of_a_git_hook_do_not_mislead(repo, tmp_path, monkeypatch):
    other = repository(tmp_path / "other", {"x": ""})
    expected = oracle(repo)
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(other))
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/next-index.lock")
    assert fingerprint(repo) == GitWorkspace(str(repo)).tree_of("HEAD") == expected
