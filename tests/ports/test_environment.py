import os

import pytest

from tests.support import repository, write
from upheld.fakes import World
from upheld.wiring import real_ports

COMMITTED = {".gitignore": ".env*\nlocal/\n", "app.py": "NAME = 'corner-shop'\nPORT = 1\n"}
ADDED = {
    ".env": "A=1",
    "web/.env.local": "B=2",
    "local/deep/er/and/deeper/prod.env": "C=3",
    ".env.example": "D=4",
    "environment.py": "uncommitted-words",
}


@pytest.fixture(params=["real", "fake"])
def environment(request, tmp_path, monkeypatch):
    if request.param == "real":
        root = repository(tmp_path / "repo", COMMITTED)
        write(root, ADDED)
        monkeypatch.setenv("SHOP", "open")
        return real_ports(str(root))["environment"]
    world = World(COMMITTED)
    world.workspace.commit()
    for path, text in ADDED.items():
        world.files.write(path, text)
    world.environment.exported["SHOP"] = "open"
    return world.environment


def test_it_has_the_variables(environment):
    assert environment.variables()["SHOP"] == "open"


def test_it_has_each_env_file_but_the_examples(environment):
    assert sorted(environment.env_files()) == [b"A=1", b"B=2", b"C=3"]


@pytest.mark.parametrize(
    ("text", "ref", "answer"),
    [
        ("corner-shop", "HEAD", True),
        ("corner.shop", "HEAD", False),
        ("uncommitted-words", "HEAD", False),
        ("other\nPORT = 1", "HEAD", False),
        ("corner-shop", "no-such-ref", False),
    ],
)
def test_what_is_committed(environment, text, ref, answer):
    assert environment.is_committed(text, ref) is answer


def test_on_disk_it_looks_upwards_and_in_no_pipe_or_dependency(tmp_path):
    root = repository(tmp_path / "repo", COMMITTED)
    write(tmp_path, {".env": "ABOVE=1"})
    write(root, {"node_modules/a/.env": "A=1", ".env/pyvenv.cfg": "", ".env/lib/.env": "B=1"})
    os.mkfifo(root / ".env.local")
    assert real_ports(str(root))["environment"].env_files() == [b"ABOVE=1"]


def test_outside_a_repository_there_are_only_variables(tmp_path):
    environment = real_ports(str(tmp_path))["environment"]
    assert (environment.env_files(), environment.is_committed("text", "HEAD")) == ([], False)
