"""What every remote promises."""

import shutil

import pytest

from tests.support import git, repository
from upheld.adapters.remote import GitRemote
from upheld.domain.errors import RemoteError
from upheld.fakes import FakeRemote

REF, OTHER = "refs/upheld/one", "refs/upheld/two"


@pytest.fixture(params=["fake", "git"])
def clones(request, tmp_path):
    if request.param == "fake":
        return [FakeRemote()] * 2
    git(tmp_path, "init", "-q", "--bare", "hub")
    for name in "ab":
        git(repository(tmp_path / name, {}), "remote", "add", "origin", "../hub")
    return [GitRemote(str(tmp_path / name)) for name in "ab"]


def test_batches_arrive_in_order_and_within_the_limit(clones):
    with clones[0].connect(None) as giver:
        first = giver.commit(None, b"\xff\r\n")
        second = giver.commit(first, b"second")
        third = giver.commit(second, b"")
        assert giver.fetch(bool) == {}
        assert giver.push({REF: third}) == {}
    with clones[1].connect("origin") as taker:
        assert taker.fetch(bool) == {REF: third}
        assert taker.history(third, None) == taker.history(third, "f" * 40)
        assert taker.history(third, None) == [first, second, third]
        assert taker.history(third, second) == [second, third]
        assert taker.history("f" * 40, None) is None
        assert [taker.read(each, 3) for each in (first, second, third)] == [b"\xff\r\n", None, b""]


def test_a_ref_only_moves_forward_and_holds_up_no_other(clones):
    with clones[0].connect(None) as connection:
        first, rival = connection.commit(None, b"first"), connection.commit(None, b"rival")
        connection.push({REF: first})
        assert list(connection.push({REF: rival, OTHER: rival})) == [REF]
        assert connection.fetch(bool) == {REF: first, OTHER: rival}


def test_an_unknown_remote_is_refused(clones):
    with pytest.raises(RemoteError, match="origin"), clones[0].connect("orign"):
        pass


def test_a_git_remote_is_not_given_the_signing_key(tmp_path, monkeypatch):
    git(tmp_path, "init", "-q", "--bare", "hub")
    clone = repository(tmp_path / "clone", {})
    git(clone, "remote", "add", "origin", "../hub")
    git(clone, "config", "remote.origin.uploadpack", "env >seen; git upload-pack")
    monkeypatch.setenv("UPHELD_SIGNING_KEY", "secret")
    with GitRemote(str(clone)).connect(None) as connection:
        connection.fetch(bool)
    assert "UPHELD_SIGNING_KEY" not in (clone / "seen").read_text()


def test_a_clone_that_cannot_store_a_batch_says_so(tmp_path):
    clone = repository(tmp_path, {})
    for number in range(256):  # a file stands where each folder of objects belongs
        shutil.rmtree(folder := clone / ".git" / "objects" / f"{number:02x}", ignore_errors=True)
        folder.touch()
    remote = GitRemote(str(clone))
    with remote.connect(".") as connection, pytest.raises(RemoteError, match="git failed"):
        connection.commit(None, b"batch")
