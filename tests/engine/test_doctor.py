"""Whether a check can start, as `doctor` and `init` ask it, and when a command is a check."""

import json

import pytest

import upheld
from tests.support import repository
from upheld.fakes import World


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = repository(tmp_path_factory.mktemp("project"), {"web/check": "#!/bin/sh\n"})
    (folder / "web/check").chmod(0o755)
    return folder


def engine_with(folder, line):
    (folder / "upheld.toml").write_text(f"[checks.tests]\nrun = {json.dumps(line)}")
    engine = upheld.open(folder)
    engine.init()
    return engine


@pytest.mark.parametrize(
    ("line", "missing"),
    [
        ("no-such-tool test", "`no-such-tool`"),
        ("cd web && no-such-tool test", "`no-such-tool`"),
        ("A='b c' env no-such-tool", "`no-such-tool`"),
        ("set -e\nmkdir -p out\nno-such-tool | cat", "`no-such-tool`"),
        ("(cd web; no-such-tool)", "`no-such-tool`"),
        ("sh -c 'no-such-tool'", "`no-such-tool`"),
        ("git status && no-such-tool", "`no-such-tool`"),
        ("./check", "`./check`"),
        ("cd gone && git status", "gone"),
        ("cd web && ./check", None),
        ("no-such-tool || git status", None),
        ("git status || no-such-tool", None),
        ("git clone a b && b/check && made-by-it", None),
        ("cp web/check . && ./check", None),
        (". ./env.sh && set-up-by-it", None),
        ("PATH=web:$PATH check", None),
        ("if false; then no-such-tool; fi", None),
        ("$RUNNER test", None),
    ],
)
def test_doctor_looks_for_each_program_that_a_check_needs(folder, line, missing):
    (finding,) = [each for each in engine_with(folder, line).doctor() if each.name == "check tests"]
    assert finding.ok == (missing is None)
    assert (missing or "") in finding.message


@pytest.mark.parametrize(
    ("line", "argv", "is_the_check"),
    [
        ('echo  "a b" # why', ["echo", "a b"], True),
        ("echo a b", ["echo", "a b"], False),
        ("echo *", ["echo", "*"], False),
        ("echo $HOME", ["echo", "$HOME"], False),
        ("A=1 echo a", ["echo", "a"], False),
        ("echo a > /dev/null", ["echo", "a"], False),
        ("cd web && echo a", ["echo", "a"], False),
    ],
)
def test_a_command_is_a_check_only_if_the_shell_would_run_the_same(
    folder, line, argv, is_the_check
):
    run = engine_with(folder, line).run_command(argv)
    assert (run.evidence.check == "tests") == is_the_check


def test_a_draft_names_the_manifest_that_it_could_not_read():
    world = World({"package.json": '{"scripts": {"test": "jest",}}', "Cargo.toml": "[package]"})
    upheld.Engine(**world.ports).init()
    draft = world.files.contents["upheld.toml"].decode()
    assert (draft.count("is malformed"), draft.startswith("# package.json is")) == (1, True)
