"""What every Workspace promises, shown on git and on the fake."""

import pytest

from tests import support
from upheld.adapters.git.workspace import GitWorkspace
from upheld.domain.errors import InputError, TreeGoneError
from upheld.fakes.files import FakeFiles
from upheld.fakes.workspace import FakeWorkspace

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


class OnDisk:
    def __init__(self, folder):
        support.git(folder, "init", "-q", "-b", "main")
        self.folder = folder
        self.workspace = GitWorkspace(str(folder))

    def write(self, files):
        support.write(self.folder, files)

    def remove(self, path):
        (self.folder / path).unlink()

    def commit(self, ref=None):
        commit = support.commit(self.folder)
        if ref:
            support.git(self.folder, "tag", ref)
        return commit

    def push(self):
        remote = self.folder / ".git" / "remote.git"
        support.git(self.folder, "init", "-q", "--bare", str(remote))
        support.git(self.folder, "remote", "add", "origin", str(remote))
        support.git(self.folder, "push", "-q", "origin", "main")


class InMemory:
    def __init__(self, _folder):
        self.files = FakeFiles()
        self.workspace = FakeWorkspace(self.files)
        self.remove = self.files.remove
        self.commit = self.workspace.commit
        self.push = self.workspace.push

    def write(self, files):
        self.files.contents.update(FakeFiles(files).contents)


@pytest.fixture(params=[OnDisk, InMemory])
def project(request, tmp_path):
    return request.param(tmp_path)


@pytest.fixture
def workspace(project):
    return project.workspace


def counted(workspace, disregard=()):
    return [entry.path for entry in workspace.entries(workspace.fingerprint(disregard))]


def test_before_the_first_commit_everything_is_empty(workspace):
    assert workspace.fingerprint() == workspace.tree_of("HEAD") == EMPTY_TREE
    assert workspace.entries(EMPTY_TREE) == []
    assert workspace.fork_point("HEAD") is None


def test_the_trees_of_recent_commits_are_saved(project, workspace):
    assert workspace.saved_trees() == []
    for text in "12":
        project.write({"a": text})
        project.commit()
    project.write({"a": "3"})
    assert workspace.saved_trees() == [workspace.tree_of("HEAD"), workspace.tree_of("HEAD^")]


def test_ids_and_order_are_gits(project, workspace, tmp_path_factory):
    files = {"a.b": "1", "a/b": "2", "a0": "", "a-": "3", "é/深/x": b"\0\xff"}
    project.write(files)
    oracle = support.repository(tmp_path_factory.mktemp("oracle"), files)
    tree = workspace.fingerprint()
    assert tree == support.git(oracle, "rev-parse", "HEAD^{tree}")
    listing = "".join(f"{e.mode} blob {e.id}\t{e.path}\0" for e in workspace.entries(tree))
    assert listing == support.git(oracle, "ls-tree", "-rz", "HEAD")


def test_a_fingerprint_survives_a_commit_and_an_undone_edit(project, workspace):
    project.write({"a": "one"})
    tree = workspace.fingerprint()
    project.commit()
    assert workspace.fingerprint() == workspace.tree_of("HEAD") == tree
    project.write({"a": "two"})
    assert workspace.fingerprint() != tree
    project.write({"a": "one"})
    assert workspace.fingerprint() == tree


def test_two_kept_trees_can_be_compared_and_read(project, workspace):
    project.write({"gone": "g", "src/same": "s", "src/edit": "1"})
    project.commit()
    project.write({"src/edit": "2"})
    old = workspace.fingerprint()
    project.write({"src/edit": "3", "new*": "g"})
    project.remove("gone")
    new = workspace.fingerprint()
    changes = [("gone", "deleted"), ("new*", "added"), ("src/edit", "modified")]
    assert workspace.diff(old, new) == changes
    assert [workspace.read(tree, "src/edit") for tree in (old, new)] == [b"2", b"3"]
    assert workspace.read(new, "src/same") == b"s"
    for path in ("gone", "src", "src/", "", "../x", "/src/same", "src/*", "src/same/x"):
        assert workspace.read(new, path) is None


def test_only_untracked_files_are_ignored_dropped_or_disregarded(project, workspace):
    project.write({"old.log": "", "node_modules/vendored.js": "", "tracked.xml": ""})
    project.commit()
    project.write({".gitignore": "*.log\nout/\n", "sub/.gitignore": "!kept.log\n"})
    project.write({"new.log": "", "sub/kept.log": "", "out/.gitignore": "!x\n", "out/x": ""})
    project.write({"node_modules/new.js": "", "report.xml": ""})
    assert counted(workspace, ["report.xml", "tracked.xml"]) == [
        ".gitignore",
        "node_modules/vendored.js",
        "old.log",
        "sub/.gitignore",
        "sub/kept.log",
        "tracked.xml",
    ]
    assert "report.xml" in counted(workspace)


def test_droppings_do_not_count_but_source_of_a_like_name_does(project, workspace):
    droppings = """
        pkg/__pycache__/a.pyc .coverage .coverage.host.12.X1 coverage/lcov.info .pytest_cache/v/x
        py3/pyvenv.cfg py3/lib/x.py web/node_modules/a/b.js src/a.egg-info/PKG-INFO a/.DS_Store
        crate/target/CACHEDIR.TAG crate/target/debug/app .claude/worktrees/w/a.py
        .claude/settings.local.json .vitest/json/output.json
    """
    source = """
        .claude/settings.json .coveragerc build/rules.py coverage/__init__.py env/prod.py
        pyvenv.cfg target/x86.c venv/__init__.py
    """
    project.write(dict.fromkeys((droppings + source).split(), "x"))
    assert counted(workspace) == source.split()


def test_a_large_file_counts_but_is_not_kept(project, workspace):
    project.write({"big": bytes(5_000_000)})
    tree = workspace.fingerprint()
    with pytest.raises(TreeGoneError, match="big"):
        workspace.read(tree, "big")
    project.commit()
    assert workspace.tree_of("HEAD") == tree
    assert len(workspace.read(tree, "big")) == 5_000_000


@pytest.mark.parametrize("count", [2, 250])
def test_many_files_are_read_at_once_but_for_those_not_kept(project, workspace, count):
    files = {f"src/{number}\n": f"{number}\n\n".encode() for number in range(count)} | {"nil": b""}
    project.write(files | {"big": bytes(5_000_000), "unasked": "u"})
    tree = workspace.fingerprint()
    found = workspace.read_many([(tree, path) for path in [*files, "big", "absent", "src"]])
    expected = files | {"absent": None, "src": None}
    assert found == {(tree, path): content for path, content in expected.items()}


def test_files_are_read_from_several_trees_at_once(project, workspace):
    project.write({"a b": "old", "src/c": "c", "a\nb": "odd"})
    old = workspace.fingerprint()
    project.write({"a b": "new\n", "big": bytes(5_000_000)})
    new = workspace.fingerprint()
    wanted = {(old, "a b"): b"old", (new, "a b"): b"new\n", (new, "src/c"): b"c"}
    wanted |= {(old, "a\nb"): b"odd", (old, "no 12"): None, (new, "src"): None}
    not_kept = [(new, "big"), ("HEAD", "a b"), ("0" * 40, "a b")]
    assert workspace.read_many([*not_kept, *wanted]) == wanted


def test_a_whole_checkout_is_complete_as_it_is(project, workspace):
    project.write({"a": "1"})
    project.commit()
    project.write({"b": "2"})
    assert workspace.completed(workspace.fingerprint()) == workspace.fingerprint()


def test_the_project_and_its_branch_have_names(workspace):
    project, branch = workspace.names()
    assert project
    assert branch == "main"


def test_refs_and_ids_name_commits(project, workspace):
    project.write({"a": "1"})
    base = project.commit("base")
    project.write({"a": "2"})
    last = project.commit()
    assert workspace.fork_point("base") == base
    assert (workspace.commits_since("base"), workspace.commits_since("HEAD")) == ([last], [])
    assert workspace.tree_of("base") == workspace.tree_of(base) != workspace.tree_of("HEAD")


@pytest.mark.parametrize("ref", ["nope", "", "--all", "^HEAD", "HEAD:a", "a..b", "f" * 40])
def test_a_ref_that_names_no_commit_is_refused(project, workspace, ref):
    project.write({"a": "1"})
    project.commit()
    for ask in (workspace.tree_of, workspace.fork_point, workspace.commits_since):
        with pytest.raises(InputError, match="names no commit"):
            ask(ref)


@pytest.mark.parametrize("tree", ["f" * 40, "HEAD", "--help"])
def test_an_unknown_tree_is_gone(project, workspace, tree):
    project.commit()
    with pytest.raises(TreeGoneError):
        workspace.entries(tree)
    with pytest.raises(TreeGoneError):
        workspace.diff(EMPTY_TREE, tree)
    with pytest.raises(TreeGoneError):
        workspace.read(tree, "a")


def test_the_checkout_keeps_its_name(project, workspace):
    checkout = workspace.checkout()
    project.commit()
    assert workspace.checkout() == checkout
    assert (len(checkout.repository), checkout.worktree) == (32, "")


def test_a_commit_is_found_by_any_of_its_names(project, workspace):
    assert workspace.commit_of("HEAD") is None
    first = project.commit("v1")
    project.write({"a": "one"})
    second = project.commit()
    for name in (first, first[:7], first[:7].upper(), "v1", "HEAD^", "main^"):
        assert workspace.commit_of(name) == first
    assert workspace.commit_of("HEAD") == workspace.commit_of("refs/heads/main") == second
    for name in ("HEAD^^", "f" * 40, first[:3], "", "--all", "a\0", workspace.tree_of("HEAD")):
        assert workspace.commit_of(name) is None


def test_a_remote_tracking_ref_contains_only_what_was_pushed(project, workspace):
    pushed = project.commit("v1")
    project.push()
    project.write({"a": "one"})
    local = ["HEAD", "refs/heads/main"]
    assert workspace.refs_containing(project.commit()) == local
    assert workspace.refs_containing(pushed) == [*local, "refs/remotes/origin/main", "refs/tags/v1"]
    assert workspace.refs_containing("f" * 40) == workspace.refs_containing("--all") == []


def test_neither_a_stash_nor_an_unborn_head_contains_a_commit(tmp_path):
    project = OnDisk(tmp_path)
    project.write({"a": "one"})
    commit = project.commit()
    support.git(tmp_path, "update-ref", "refs/stash", commit)
    support.git(tmp_path, "symbolic-ref", "HEAD", "refs/heads/unborn")
    assert project.workspace.refs_containing(commit) == ["refs/heads/main"]


def test_a_fingerprint_is_a_git_tree_and_an_unknown_id_is_not(project, workspace):
    project.write({"a": "uncommitted"})
    assert workspace.is_git_tree(workspace.fingerprint())
    assert not workspace.is_git_tree("1" * 40)
