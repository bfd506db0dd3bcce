"""What every Checkouts promises, shown on disk and on the fake."""

import pytest

from tests import support
from upheld.adapters.checkouts.copy_store import FolderCheckouts
from upheld.adapters.git.workspace import GitWorkspace
from upheld.domain.errors import CheckoutError
from upheld.domain.evidence.commands import Command
from upheld.domain.trees import Variant
from upheld.fakes.checkouts import FakeCheckouts
from upheld.fakes.commands import FakeCommands
from upheld.fakes.files import FakeFiles
from upheld.fakes.workspace import FakeWorkspace

OLD = {".gitignore": ".env\nnode_modules/\n", "a": "old a", "src/b": "old b", "gone": "gone"}
NEW = {"a": "new a", "src/b": "new b", "added": "added"}
IGNORED = {".env": "secret", "node_modules/dep.js": "dep"}
SHOW_AND_FAIL, SCRIBBLE = "cat a; exit 3", "printf x > a; printf x > left"


class OnDisk:
    def __init__(self, tmp_path):
        self._folder = support.repository(tmp_path / "shop", OLD)
        self.workspace = GitWorkspace(str(self._folder))
        self.checkouts = FolderCheckouts(self.workspace, str(tmp_path / "copies"))

    def change(self):
        support.write(self._folder, NEW | IGNORED)
        (self._folder / "gone").unlink()


class InMemory:
    def __init__(self, _tmp_path):
        self._files, commands = FakeFiles(OLD), FakeCommands()
        self.workspace = FakeWorkspace(self._files)
        self.workspace.commit()
        self.checkouts = FakeCheckouts(self._files, self.workspace, commands)
        commands.respond(SHOW_AND_FAIL, lambda _: (3, self._files.contents["a"].decode()))
        commands.on(SCRIBBLE, effect=lambda: self._files.contents.update(a=b"x", left=b"x"))
        commands.on("sleep 600", seconds=600)

    def change(self):
        self._files.contents.update(FakeFiles(NEW | IGNORED).contents)
        self._files.remove("gone")


@pytest.fixture(params=[OnDisk, InMemory])
def project(request, tmp_path):
    project = request.param(tmp_path)
    project.old = project.workspace.tree_of("HEAD")
    project.change()
    project.new = project.workspace.fingerprint()
    return project


@pytest.fixture
def copy(project):
    with project.checkouts.open() as copy:
        yield copy


def held(copy):
    contents = {path: copy.files.read(path, 99) for path in (*OLD, *NEW, *IGNORED, "left")}
    return {path: content.decode() for path, content in contents.items() if content is not None}


def test_a_copy_moves_between_trees_and_keeps_the_ignored_files(project, copy):
    for _ in range(2):
        copy.fill(Variant(project.new))
        assert held(copy) == {".gitignore": OLD[".gitignore"]} | NEW | IGNORED
        copy.fill(Variant(project.old))
        assert held(copy) == OLD | IGNORED


def test_files_are_put_back_or_rewritten(project, copy):
    undone = dict.fromkeys(["a", "added", "gone"], project.old)
    copy.fill(Variant(project.new, undone, {"src/b": b"canary"}))
    assert held(copy) == OLD | IGNORED | {"src/b": "canary"}


def test_a_clean_variant_lacks_the_ignored_files_but_has_the_dependencies(project, copy):
    assert list(project.checkouts.ignored()) == [".env"]
    copy.fill(Variant(project.old))
    copy.fill(Variant(project.old, is_clean=True))
    assert held(copy) == OLD | {"node_modules/dep.js": "dep"}


def test_a_command_runs_among_the_files_of_the_copy(project, copy):
    output = bytearray()
    copy.fill(Variant(project.old))
    assert copy.run(Command(SHOW_AND_FAIL), output.extend).exit_code == 3
    assert output == b"old a"
    assert copy.run(Command("sleep 600", timeout=0.05), output.extend).timed_out


def test_what_a_run_writes_stays_in_the_copy_until_it_is_filled_again(project, copy):
    copy.fill(Variant(project.old))
    copy.run(Command(SCRIBBLE), print)
    assert held(copy) == OLD | IGNORED | {"a": "x", "left": "x"}
    assert project.workspace.fingerprint() == project.new
    copy.fill(Variant(project.old))
    assert held(copy) == OLD | IGNORED


def test_a_tree_that_is_not_kept_is_an_error(copy):
    with pytest.raises(CheckoutError, match="try again"):
        copy.fill(Variant("1" * 40))


def test_each_copy_has_one_caller_at_a_time(project):
    checkouts, waits = project.checkouts, []
    with checkouts.open() as first, checkouts.open(1, seconds=9) as second:
        first.fill(Variant(project.old))
        second.fill(Variant(project.new))
        with (
            pytest.raises(CheckoutError, match="Another caller"),
            checkouts.open(seconds=0, on_waiting=lambda: waits.append(0)),
        ):
            pass
        checkouts.remove()
        assert (held(first)["a"], held(second)["a"]) == ("old a", "new a")
    with checkouts.open(seconds=0, on_waiting=lambda: waits.append(1)):
        assert waits == [0]
