import pytest
from attrs import evolve

from upheld.domain.machine import Machine, file_system_of, version_in
from upheld.engine.doctor import diagnose_machine

SOUND = Machine(git=(2, 39, 5), sqlite=(3, 51, 3), file_system="ext4", stores={"ledger": 3 << 20})
LINUX = "/dev/sda1 on / type ext4 (rw)\nnas:/homes on /home/my files type nfs4 (rw,vers=4.2)\n"
MACOS = "/dev/disk3s1 on / (apfs, local)\n//me@nas/work on /Volumes/work (smbfs, nodev)\n"


def said(**facts):
    return {each.name: each for each in diagnose_machine(evolve(SOUND, **facts))}


def test_a_sound_machine_gets_its_git_and_its_sizes():
    assert [each.message for each in said().values()] == ["This is git 2.39.5.", "ledger 3 MiB."]


@pytest.mark.parametrize(("line", "ok"), [("2.24.3 (Apple Git-128)", False), ("2.25.1", True)])
def test_an_old_git_is_named(line, ok):
    finding = said(git=version_in(f"git version {line}"))["git"]
    assert (finding.ok, "sync" in finding.message) == (ok, ok)


@pytest.mark.parametrize(
    ("version", "is_told"),
    [("3.40.1", True), ("3.44.6", False), ("3.50.6", True), ("3.51.2", True), ("3.53.0", False)],
)
def test_an_sqlite_with_the_wal_reset_bug_is_named(version, is_told):
    assert ("SQLite" in said(sqlite=version_in(version))) == is_told


@pytest.mark.parametrize(
    ("path", "mounts", "is_told"),
    [
        ("/home/my files/shop/.git", LINUX, True),
        ("/home/my files 2/shop/.git", LINUX, False),
        ("/Volumes/work/shop/.git", MACOS, True),
        ("/Users/me/shop/.git", MACOS, False),
        ("/shop/.git", "", False),
    ],
)
def test_a_ledger_on_a_shared_file_system_is_named(path, mounts, is_told):
    assert ("storage" in said(file_system=file_system_of(path, mounts))) == is_told
