"""`doctor` knows why each client would not run the hooks."""

import json
import os
import re

import pytest

from tests.cli.program import Program
from tests.support import ROOT, repository, write
from upheld.hosts.registry import HOSTS
from upheld.hosts.setup import obstacles
from upheld.hosts.setup.checkup import read_hooks_file
from upheld.hosts.setup.client_trust import codex_approvals
from upheld.hosts.setup.obstacles import version_of


@pytest.fixture
def upheld(tmp_path, monkeypatch):
    for name in ("CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_TRUST_WORKSPACE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(obstacles, "version_of", lambda _: None)  # no real client is asked
    files = {"upheld.toml": '[checks.tests]\nrun = "true"\n', "web/a.txt": ""}
    program = Program(repository(tmp_path / "project", files))
    program.engine.init()
    return program


def said(upheld, mark, **options):
    """The text of doctor's rows that have this mark."""
    rows = re.split(r"(?m)^(?=\S)", upheld("doctor", **options).stdout)
    return " ".join(word for row in rows if row.startswith(mark) for word in row.split())


def trust(upheld, host, text):
    places = HOSTS[host].places
    write(upheld.folder, {places.in_user_folder(places.trust): text})


def test_straight_after_installing_it_is_no_problem_that_no_hook_has_fired(upheld):
    upheld.json("hooks", "install")
    assert upheld.json("doctor")["ok"]
    assert "No hook has fired yet" in said(upheld, "note")


@pytest.mark.parametrize("host", ["codex", "gemini", "copilot"])
def test_only_a_projects_hooks_need_a_trusted_folder(upheld, host):
    upheld.json("hooks", "install", "--host", host)
    assert "does not trust" in said(upheld, "problem")
    upheld.json("hooks", "install", "--host", host, "--user")
    assert "does not trust" not in said(upheld, "problem")


@pytest.mark.parametrize(
    ("rules", "is_trusted"),
    [
        ({"": "TRUST_FOLDER"}, True),
        ({"other": "TRUST_PARENT"}, True),
        ({"proj": "TRUST_FOLDER"}, False),
        ({"": "TRUST_FOLDER", "project": "DO_NOT_TRUST"}, False),
    ],
)
def test_geminis_longest_rule_decides(upheld, tmp_path, rules, is_trusted):
    upheld.json("hooks", "install", "--host", "gemini")
    trust(upheld, "gemini", json.dumps({str(tmp_path / k): v for k, v in rules.items()}))
    assert (said(upheld, "problem") == "") == is_trusted


def test_a_codex_hook_must_be_approved_as_it_stands(upheld):
    path = upheld.json("hooks", "install", "--host", "codex", "--user")["file"]
    assert "skips the hooks for SessionStart" in said(upheld, "problem")
    file = read_hooks_file(HOSTS["codex"], path)
    approvals = "".join(
        f'[hooks.state."{key}"]\ntrusted_hash = "{sha}"\n' for _, key, sha in codex_approvals(file)
    )
    trust(upheld, "codex", approvals)
    assert said(upheld, "problem") == ""
    assert "keeps `.git` read-only" in said(upheld, "note")

    trust(upheld, "codex", approvals + "enabled = false\n")
    write(upheld.folder, {path: file.text.replace('"timeout": 600', '"timeout": 900')})
    assert "skips the hooks for Stop, PreCompact," in said(upheld, "problem")


@pytest.mark.parametrize("host", ["codex", "gemini", "copilot"])
def test_a_broken_trust_file_is_named(upheld, host):
    upheld.json("hooks", "install", "--host", host)
    trust(upheld, host, "{[")
    assert "cannot be read" in said(upheld, "problem")


def test_geminis_own_switches(upheld):
    settings = {"hooksConfig": {"enabled": False}, "security": {"toolSandboxing": True}}
    write(upheld.folder, {HOSTS["gemini"].places.user: json.dumps(settings)})
    upheld.json("hooks", "install", "--host", "gemini", "--user")
    assert "`hooksConfig.enabled` is false" in said(upheld, "problem")
    assert "keeps `.git` read-only" in said(upheld, "note")


@pytest.mark.parametrize(
    ("flags", "is_missed"),
    [
        (["--host", "gemini"], True),
        (["--host", "gemini", "--user"], False),
        (["--host", "codex"], False),
        (["--shared"], True),
        ([], False),
    ],
)
def test_a_start_from_a_subfolder(upheld, flags, is_missed):
    upheld.json("hooks", "install", *flags)
    assert "this subfolder" not in said(upheld, "note")
    assert ("this subfolder" in said(upheld, "note", cwd=upheld.folder / "web")) == is_missed


@pytest.mark.parametrize(
    ("printed", "is_old"), [("1.9.7", True), ("1.19.5", False), ("v1.100.0", False), ("", False)]
)
def test_an_old_client(upheld, tmp_path, monkeypatch, printed, is_old):
    monkeypatch.setattr(obstacles, "version_of", version_of)
    write(tmp_path, {"bin/opencode": f"#!/bin/sh\necho {printed}\n"})
    (tmp_path / "bin/opencode").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    upheld.json("hooks", "install", "--host", "opencode")
    assert ("is older than 1.19.5" in said(upheld, "problem")) == is_old


@pytest.mark.parametrize("path", ["docs/guides/hosts.md", ".ci/install-tools"])
def test_the_least_versions_are_those_that_are_documented_and_tried(path):
    text = (ROOT / path).read_text()
    assert [name for name, host in HOSTS.items() if host.least_version not in text] == []


def test_geminis_variables_move_its_settings_and_its_trust(upheld, tmp_path, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path / "moved"))
    monkeypatch.setenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH", str(tmp_path / "trust.json"))
    upheld.json("hooks", "install", "--host", "gemini")
    assert "does not trust" in said(upheld, "problem")
    write(tmp_path, {"trust.json": json.dumps({str(upheld.folder): "TRUST_FOLDER"})})
    assert "does not trust" not in said(upheld, "problem")
    installed = upheld.json("hooks", "install", "--host", "gemini", "--user")
    assert installed["file"] == str(tmp_path / "moved/.gemini/settings.json")
