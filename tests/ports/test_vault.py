from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import git, repository
from upheld.domain.errors import InputError
from upheld.fakes import FakeVault
from upheld.wiring import real_ports


@pytest.fixture
def vault_at(monkeypatch):
    def opened(home, start):
        monkeypatch.setenv("UPHELD_HOME", str(home))
        return real_ports(str(start))["vault"]

    return opened


@pytest.fixture(params=["real", "fake"])
def vault(request, tmp_path, vault_at):
    return vault_at(tmp_path / "own", tmp_path) if request.param == "real" else FakeVault()


def test_a_value_is_kept_until_it_is_removed(vault):
    assert vault.recall("a") is None
    vault.revise("a", lambda _: b"1")
    assert (vault.recall("a"), vault.recall("b")) == (b"1", None)
    vault.revise("a", lambda _: None)
    assert vault.recall("a") is None


def test_a_failed_change_loses_nothing(vault):
    vault.revise("a", lambda _: b"1")
    with pytest.raises(ZeroDivisionError):
        vault.revise("a", lambda _: 1 / 0)
    assert vault.recall("a") == b"1"


def test_changes_take_turns(vault):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: vault.revise("a", lambda old: (old or b"") + b"x"), range(8)))
    assert vault.recall("a") == b"x" * 8


def test_the_file_is_private_and_made_by_the_first_write(tmp_path, vault_at):
    vault = vault_at(tmp_path / "own", tmp_path)
    vault.recall("a")
    assert not (tmp_path / "own").exists()
    vault.revise("a", lambda _: b"1")
    assert (tmp_path / "own/vault.sqlite").stat().st_mode & 0o777 == 0o600


def test_a_vault_that_git_could_commit_is_refused(tmp_path, vault_at):
    root = repository(tmp_path / "repo", {".gitignore": "ignored/\n"})
    (tmp_path / "link").symlink_to(root)
    for home in (root / "own", tmp_path / "link/own"):
        with pytest.raises(InputError, match="outside the repository"):
            vault_at(home, root).revise("a", lambda _: b"1")
    assert not (root / "own").exists()
    vault_at(root / "ignored", root).revise("a", lambda _: b"1")
    git(root, "add", "--force", "ignored/vault.sqlite")
    with pytest.raises(InputError, match="outside the repository"):
        vault_at(root / "ignored", root).recall("a")
