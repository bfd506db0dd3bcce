import os

import pytest

from upheld.adapters.files import DiskFiles
from upheld.domain.errors import InputError
from upheld.fakes.files import FakeFiles


@pytest.fixture
def disk(tmp_path):
    return DiskFiles(lambda: str(tmp_path))


@pytest.fixture(params=["real", "fake"])
def files(request, disk):
    files = disk if request.param == "real" else FakeFiles()
    files.write("a/b/c.txt", b"\xef\xbb\xbfc\r\n\xff")
    return files


@pytest.mark.parametrize("path", ["a/b/c.txt", "./a//b/c.txt", "a/../a/b/c.txt"])
def test_bytes_come_back_unaltered(files, path):
    assert files.read(path, 7) == b"\xef\xbb\xbfc\r\n\xff"


@pytest.mark.parametrize("path", ["missing", "missing/too", "a/b/c.txt/below"])
def test_what_is_missing_is_no_error(files, path):
    assert (files.read(path, 1), files.stamp(path), files.names(path)) == (None, None, [])


def test_a_file_over_the_limit_is_refused(files):
    with pytest.raises(InputError, match=r"a/b/c\.txt.*6 bytes"):
        files.read("a/b/c.txt", 6)


def test_a_folder_is_no_file_and_a_file_no_folder(files):
    with pytest.raises(InputError, match="read a/b"):
        files.read("a/b", 100)
    for path in ("a/b", "a/b/c.txt/below"):
        with pytest.raises(InputError, match=f"write {path}"):
            files.write(path, b"")
    assert files.stamp("a/b") is None
    assert files.names("a/b/c.txt") == []


def test_names_are_direct_and_sorted(files):
    for path in ("z", ".hidden", "a/a", "ab/c"):
        files.write(path, b"")
    assert files.names(".") == [".hidden", "a", "ab", "z"]
    assert files.names("a/") == ["a", "b"]


def test_the_stamp_changes_with_a_write_even_of_the_same_bytes(files):
    before = files.stamp("a/b/c.txt")
    content = files.read("a/b/c.txt", 100)
    assert files.stamp("a/b/c.txt") == before
    files.write("a/b/c.txt", content)
    assert files.stamp("a/b/c.txt") != before


def test_a_write_keeps_the_mode_and_the_link(disk, tmp_path):
    target = tmp_path / "target"
    target.write_text("old")
    target.chmod(0o750)
    (tmp_path / "link").symlink_to("target")
    disk.write("link", b"new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o750)
    assert (tmp_path / "link").is_symlink()
    assert disk.names(".") == ["link", "target"]


def test_a_reader_of_the_old_file_sees_all_of_it(disk, tmp_path):
    disk.write("a", b"old")
    with (tmp_path / "a").open("rb") as reader:
        disk.write("a", b"newer")
        assert reader.read() == b"old"


def test_an_absolute_path_needs_no_root(tmp_path):
    files = DiskFiles(lambda: pytest.fail("the root was asked for"))
    files.write(str(tmp_path / "a"), b"a")
    assert files.read(str(tmp_path / "a"), 1) == b"a"


@pytest.mark.parametrize("path", ["pipe", "nul\0"])
def test_what_cannot_be_a_file_is_refused(disk, tmp_path, path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match=path[:3]):
        disk.read(path, 1)


def test_the_fake_takes_text_and_removes():
    files = FakeFiles({"a": "é", "b": b""})
    files.remove("./b")
    assert files.contents == {"a": "é".encode()}


def test_a_plain_place_is_a_file_or_could_become_one(files):
    places = ("a/b/c.txt", "new/file", "a/b", "a/b/c.txt/below")
    assert [files.is_plain_place(path) for path in places] == [True, True, False, False]


def test_a_removed_file_is_gone(files):
    files.set_executable("a/b/c.txt", True)
    files.remove("a/b/c.txt")
    assert files.read("a/b/c.txt", 100) is None
