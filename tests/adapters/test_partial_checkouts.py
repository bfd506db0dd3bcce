"""What a checkout leaves out changes its fingerprint, and is nobody's change."""

import os
import shutil

import pytest

import upheld
from tests.support import commit, git, repository, write
from upheld import Verdict

CONTRACT = '[checks.tests]\nrun = "echo 1 passed in 0.1s"\n[contract]\nprotect = ["/other/"]\n'
FILES = {
    "upheld.toml": CONTRACT,
    "src/a.py": "",
    "other/test_b.py": "def test_b():\n    assert b\n",
}


def test_a_sparse_checkout_removes_no_test_and_breaks_no_bound(tmp_path):
    root = repository(tmp_path / "project", FILES)
    engine = upheld.open(root)
    engine.init()
    engine.verify()
    git(root, "sparse-checkout", "set", "src")
    assert engine.verify(run=False).checks[0].verdict is Verdict.UNKNOWN
    report = engine.verify(base="HEAD", claim="I committed everything.")
    assert (report.verdict, report.findings) == (Verdict.PASS, ())


def test_a_sparse_checkout_does_not_hide_what_the_branch_changed(tmp_path):
    root = repository(tmp_path / "project", FILES)
    write(root, {"other/test_b.py": "def test_b():\n    pass\n"})
    commit(root)
    git(root, "sparse-checkout", "set", "src")
    report = upheld.open(root).verify(base="HEAD^")
    assert report.verdict is Verdict.FAIL
    assert sum(each.kind.is_weakening for each in report.findings) == 1
    assert "test_removed" not in [each.kind for each in report.findings]


@pytest.fixture
def with_lfs(tmp_path):
    if not shutil.which("git-lfs"):
        pytest.skip("git-lfs is not installed")
    root = repository(tmp_path / "project", FILES)
    git(root, "lfs", "install", "--local")
    git(root, "lfs", "track", "*.bin")
    (root / "other/data.bin").write_bytes(os.urandom(5000))
    commit(root)
    upheld.open(root).init()
    return root


@pytest.mark.slow
def test_a_pass_on_lfs_content_does_not_count_for_its_pointers(with_lfs, monkeypatch):
    assert upheld.open(with_lfs).verify().verdict is Verdict.PASS
    monkeypatch.setenv("GIT_LFS_SKIP_SMUDGE", "1")
    git(with_lfs, "worktree", "add", "-q", "../pointers")
    engine = upheld.open(with_lfs.parent / "pointers")
    assert engine.verify(run=False).checks[0].verdict is Verdict.UNKNOWN
    assert engine.verify().verdict is Verdict.PASS


@pytest.mark.slow
def test_an_edited_lfs_file_is_not_kept(with_lfs):
    engine = upheld.open(with_lfs)
    before = engine.verify(run=False).tree
    (with_lfs / "other/data.bin").write_bytes(os.urandom(2 << 20))
    assert engine.verify(run=False).tree != before
    kept = (with_lfs / ".git/upheld/trees").rglob("*")
    assert sum(path.stat().st_size for path in kept if path.is_file()) < 1 << 20
