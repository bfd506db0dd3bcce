import os

import pytest

from tests.support import git, repository
from upheld.fakes import World
from upheld.wiring import real_ports


@pytest.fixture(params=["real", "fake"])
def trees(request, tmp_path):
    """A project, with a second work tree in its folder `inner`."""
    if request.param == "fake":
        world = World()
        world.work_trees.add("/project/inner", World({"upheld.toml": ""}).ports)
        return world.work_trees
    root = repository(tmp_path / "project", {"upheld.toml": ""})
    git(root, "worktree", "add", "-q", "inner")
    return real_ports(str(root))["work_trees"]


def test_a_path_belongs_to_the_nearest_work_tree(trees):
    root = trees.root()
    assert trees.root_around(root) == root
    assert trees.repository_around(f"{root}/inner/not/yet/written.py") == f"{root}/inner"
    assert trees.repository_around(f"{root}-other/a.py") is None
    assert trees.root_around(f"{root}/not/yet/written.py") == root
    assert trees.root_around(f"{root}/inner/a.py") == f"{root}/inner"
    assert trees.root_around(f"{root}/inner/../a.py") == root
    assert trees.root_around(f"{root}-other/a.py") is None


def test_a_file_that_is_gone_is_as_old_as_its_folder(trees):
    assert trees.changed_at(f"{trees.root()}/a/gone.py") == trees.changed_at(trees.root())


def test_paths_are_absolute(trees):
    assert trees.real_path(f"{trees.root()}/a/../b") == f"{trees.root()}/b"
    assert os.path.isabs(trees.home())


def test_the_record_is_guarded(trees):
    assert f"{trees.root()}/.git/upheld" in trees.guarded()


def test_another_work_tree_has_ports_of_its_own(trees):
    ports = trees.ports_at(f"{trees.root()}/inner")
    assert ports["files"].read("upheld.toml", 10) == b""
    assert {"workspace", "commands", "ledger", "journal"} <= ports.keys()


def test_a_clones_worktrees_share_one_journal(tmp_path):
    root = repository(tmp_path / "project", {"upheld.toml": ""})
    git(root, "worktree", "add", "-q", "../linked")
    real_ports(str(root))["journal"].append("s", b"line")
    assert real_ports(str(tmp_path / "linked"))["journal"].read("s") == [b"line"]


def test_a_program_is_found_on_the_path(trees):
    assert trees.program_file("sh").endswith("bin/sh")
    assert trees.program_file("no-such-program") is None
