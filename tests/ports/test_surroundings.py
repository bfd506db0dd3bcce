import os
import time

import pytest

from tests.support import repository, write
from upheld.domain.surroundings.stamp import PartKind
from upheld.fakes import World
from upheld.wiring import real_ports

FILES = {
    ".gitignore": ".env\nlocal.*\n*.log\n.coverage\nnode_modules\n",
    "app.py": "fee = environ['SHOP_FEE']\n",
}


class OnDisk:
    """The fake's controls, for a real project."""

    def __init__(self, folder):
        self.root, self.bin = repository(folder / "project", FILES), folder / "bin"
        self.ports = real_ports(str(self.root))

    def put_program(self, name, version):
        write(self.bin, {name: version})
        (self.bin / name).chmod(0o755)

    def install(self, folder, *packages):
        write(self.root / folder, {f"{name}/lib/index.js": "" for name in packages})

    def edit_within(self, folder):
        next((self.root / folder).glob("*/lib/index.js")).write_text("edited")

    def put_ignored(self, path, content):
        if content is None:
            os.remove(self.root / path)
        else:
            write(self.root, {path: content})

    def touch(self, path):
        write(self.root, {path: FILES[path]})
        self.ports["workspace"].fingerprint()


class Place:
    def __init__(self, kind, folder):
        self._world = World(FILES) if kind == "fake" else None
        self.change = self._world.surroundings if self._world else OnDisk(folder)
        self.port = self.change if self._world else self.change.ports["surroundings"]
        self._search_path = str(folder / "bin")

    def moment(self):
        """A time after all that was written, and before all that will be."""
        wait = self._world.clock.advance if self._world else time.sleep
        wait(0.03)
        now = self._world.clock.now().timestamp() if self._world else time.time()
        wait(0.03)
        return now

    def programs(self, *names):
        return digests(self.port.programs(names, ".", self._search_path))

    def ignored(self):
        return digests(self.port.ignored())


def digests(parts):
    return {part.key: part.digest for part in parts if part.digest}


@pytest.fixture(params=["real", "fake"])
def place(request, tmp_path, monkeypatch):
    for name in ("PYTHONPATH", "NODE_PATH"):
        monkeypatch.delenv(name, raising=False)
    return Place(request.param, tmp_path)


def test_only_programs_that_are_asked_for_and_found_are_given(place):
    place.change.put_program("runner", "1")
    place.change.put_program("other", "1")
    assert [*place.programs("runner", "missing")] == ["program:runner"]


def test_a_program_keeps_its_digest_until_it_is_replaced(place):
    place.change.put_program("runner", "1")
    before = place.programs("runner")
    assert place.programs("runner") == before
    place.change.put_program("runner", "2.0")
    assert place.programs("runner") != before


@pytest.mark.parametrize(
    ("path", "kind"),
    [(".env", "env file"), ("local.py", "ignored code"), ("local.sqlite", "ignored data")],
)
def test_an_ignored_file_goes_by_its_content(place, path, kind):
    place.change.put_ignored(path, "one")
    first = place.ignored()
    assert [*first] == [f"{kind}:{path}"]
    place.change.put_ignored(path, "two")
    assert place.ignored() != first
    place.change.put_ignored(path, "one")
    assert place.ignored() == first
    place.change.put_ignored(path, None)
    assert place.ignored() == {}


@pytest.mark.parametrize("path", ["run.log", ".coverage", "local.pyc"])
def test_caches_and_logs_are_left_out(place, path):
    place.change.put_ignored(path, "noise")
    assert place.ignored() == {}


def test_a_part_tells_when_it_changed(place):
    before = place.moment()
    place.change.put_ignored(".env", "A=1")
    [part] = (each for each in place.port.ignored() if each.name == ".env")
    assert before < part.changed_at < place.moment()


def test_an_install_changes_the_digest_of_the_packages(place):
    place.change.install("node_modules", "left")
    before = place.ignored()
    assert [*before] == ["packages:node_modules/"]
    place.change.install("node_modules", "left", "right")
    assert place.ignored() != before


def test_an_edit_deep_in_a_package_shows_only_to_the_slow_search(place):
    place.change.install("node_modules", "left")
    [part] = (each for each in place.port.ignored() if each.is_deep)
    before, since = place.ignored(), place.moment()
    assert not place.port.has_changed(part.name, since)
    place.change.edit_within("node_modules")
    assert place.ignored() == before
    assert place.port.has_changed(part.name, since)


def test_a_file_that_was_written_as_it_was_has_a_time_and_no_digest(place):
    before = place.moment()
    place.change.touch("app.py")
    [part] = (each for each in place.port.touched(["app.py"]) if each.name == "app.py")
    assert (part.kind, part.digest) == (PartKind.BYTES, "")
    assert part.changed_at > before


@pytest.mark.parametrize(("word", "files"), [("SHOP_FEE", ["app.py"]), ("SHOP_", []), ("f.e", [])])
def test_files_are_searched_for_a_whole_word(place, word, files):
    assert [*place.port.files_naming(word)] == files
