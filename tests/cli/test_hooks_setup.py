"""`hooks install` and `uninstall`, what `doctor` learns of them, and the plugin."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import ROOT, git, write
from upheld.domain.errors import InputError
from upheld.hosts.registry import CLAUDE_CODE
from upheld.hosts.setup import checkup, installing
from upheld.hosts.setup.launch import entries_for, launch_line
from upheld.hosts.setup.settings_file import MAX_BYTES, SettingsFile

LOCAL_FILE, SHARED_FILE, EVENTS = (
    CLAUDE_CODE.places.local,
    CLAUDE_CODE.places.shared,
    CLAUDE_CODE.subscriptions,
)
PORTABLE = {"command": launch_line(portable=True)}
THIS_INSTALLATION = {"command": launch_line(portable=False)}

THEIR_HOOK = {"type": "command", "command": "upheld hook && notify-send done"}
THEIRS = {"env": {"NAME": "é"}, "hooks": {"Stop": [{"hooks": [THEIR_HOOK]}]}, "model": "opus"}
PLUGIN_ON = {"enabledPlugins": {"upheld@upheld": True}}


def groups(handler):
    entries = entries_for(CLAUDE_CODE, portable=True)
    return {
        event: each | {"hooks": [each["hooks"][0] | handler]} for event, each in entries.items()
    }


def hooks_with(handler):
    return {"hooks": {event: [group] for event, group in groups(handler).items()}}


def load(path):
    return json.loads(Path(path).read_bytes())


def install(path):
    with mock.patch.object(installing, "_file_for", return_value=str(path)):
        return installing.install(CLAUDE_CODE, installing.Audience.SHARED, None)


def uninstall(path):
    with mock.patch.object(installing, "_file_for", return_value=str(path)):
        return installing.uninstall(CLAUDE_CODE, installing.Audience.SHARED, None)


def test_by_default_the_hooks_are_local_and_stay_out_of_git(upheld):
    path = upheld.folder / LOCAL_FILE
    assert upheld.json("hooks", "install") == {"file": str(path), "changed": True, "warnings": []}
    assert load(path) == hooks_with(THIS_INSTALLATION)
    assert git(upheld.folder, "status", "--porcelain") == ""

    assert "already" in upheld("hooks", "install").stdout
    assert upheld.json("hooks", "uninstall")["changed"]
    assert not path.parent.exists()
    assert not upheld.json("hooks", "uninstall")["changed"]


def test_the_hook_is_one_line_that_any_shell_can_start(upheld, tmp_path, monkeypatch):
    """Copilot, Codex and older Claude Code run `command` alone."""
    python = tmp_path / "it's my $HOME" / "python"
    write(python.parent, {"python": f'#!/bin/sh\nexec {sys.executable} "$@"\n'})
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    (line,) = THIS_INSTALLATION.values()
    done = subprocess.run(line, shell=True, input=b"[]", capture_output=True, check=True)
    assert "Upheld failed" in json.loads(done.stdout)["systemMessage"]


def test_shared_hooks_go_to_the_root_and_name_no_path_of_this_machine(upheld):
    write(upheld.folder, {"src/a.py": ""})
    upheld.json("hooks", "install", "--shared", cwd=upheld.folder / "src")
    assert load(upheld.folder / SHARED_FILE) == hooks_with(PORTABLE)


def test_only_the_users_hooks_need_no_repository(upheld, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "client"))
    assert "git" in upheld.json("hooks", "install", cwd=tmp_path, exit_code=2)["error"]
    upheld.json("hooks", "install", "--user", cwd=tmp_path)
    assert load(tmp_path / "client/settings.json") == hooks_with(THIS_INSTALLATION)
    assert "still in" in upheld.json("hooks", "uninstall")["warnings"][0]


def test_two_places_at_once_are_refused(upheld):
    assert "not both" in upheld.json("hooks", "install", "--user", "--shared", exit_code=2)["error"]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(THEIRS),
        json.dumps(THEIRS, indent="\t", ensure_ascii=False),
        "\ufeff" + json.dumps(THEIRS, indent=4).replace("\n", "\r\n") + "\r\n",
        '{"hooks": {"Stop": []}, "n": 1.50, "hooks": {"Setup": [{"hooks": []}]}}',
    ],
    ids=["one line", "tabs", "BOM and CRLF", "a repeated key"],
)
def test_uninstalling_restores_the_file_byte_for_byte(tmp_path, text):
    path = tmp_path / "settings.json"
    path.write_bytes(text.encode())
    assert install(path).changed
    assert all(group in load(path)["hooks"][event] for event, group in groups(PORTABLE).items())
    assert uninstall(path).changed
    assert path.read_bytes() == text.encode()


VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"\\{}[],: \n', max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


@given(st.dictionaries(st.text(max_size=3), VALUES, min_size=1), st.sampled_from([None, 0, 3]))
def test_any_other_settings_are_kept(data, indent):
    before = SettingsFile("settings.json", json.dumps(data, indent=indent))
    after = before.with_hooks(groups(PORTABLE))
    assert after.data == data | hooks_with(PORTABLE)
    assert after.with_hooks(groups(PORTABLE)) == after
    assert after.without_hooks() == before


@pytest.mark.parametrize(
    "old",
    [
        {"command": THIS_INSTALLATION["command"].replace(sys.executable, "/gone/bin/python")},
        {"command": "upheld hook"},
        {"command": "python3 -m upheld hook"},
    ],
)
def test_another_way_of_starting_upheld_is_replaced(tmp_path, old):
    path = tmp_path / "settings.json"
    path.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [old, THEIR_HOOK]}]}}))
    install(path)
    assert load(path)["hooks"]["Stop"] == [{"hooks": [THEIR_HOOK]}, groups(PORTABLE)["Stop"]]


def test_a_link_stays_a_link_and_a_private_file_private(tmp_path):
    link, target = tmp_path / "settings.json", tmp_path / "dotfiles.json"
    target.touch(0o600)
    link.symlink_to(target)
    install(link)
    assert load(target) == hooks_with(PORTABLE)
    uninstall(link)
    assert (link.is_symlink(), load(link), target.stat().st_mode & 0o777) == (True, {}, 0o600)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b'{\n  "model": "opus",\n}', "not JSON at line"),
        (b"// mine\n{}", "comments"),
        ("{}".encode("utf-16"), "not UTF-8"),
        (b"[]", "the top level must be an object"),
        (b'{"hooks": {"Stop": {}}}', "`hooks.Stop` must be a list"),
        (b'{"hooks": {"Stop": [{"hooks": ["x"]}]}}', "`hooks.Stop.0.hooks.0` must be an object"),
        (b"[" * 100_000, "nests too deeply"),
        (b" " * (MAX_BYTES + 1), "larger than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_file_is_named_and_left_alone(tmp_path, content, complaint):
    path = tmp_path / "settings.json"
    path.write_bytes(content)
    with pytest.raises(InputError, match=complaint):
        install(path)
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("local", "user", "fault"),
    [
        (hooks_with(THIS_INSTALLATION), {"disableAllHooks": True}, "turns the hooks off"),
        (hooks_with(THIS_INSTALLATION), PLUGIN_ON, "fire twice"),
        (hooks_with(THIS_INSTALLATION), hooks_with(PORTABLE), "fire twice"),
        (hooks_with({"command": "/gone/python -m upheld hook"}), {}, "/gone/python"),
        ({"hooks": {"Stop": [groups(THIS_INSTALLATION)["Stop"]]}}, {}, "for SessionStart"),
        ([], {}, "must be an object"),
    ],
)
def test_what_keeps_the_hooks_from_working_is_found(tmp_path, monkeypatch, local, user, fault):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable))
    write(tmp_path, {LOCAL_FILE: json.dumps(local), CLAUDE_CODE.places.user: json.dumps(user)})
    [found] = [
        finding for finding in checkup.installed(CLAUDE_CODE, str(tmp_path)) if not finding.ok
    ]
    assert fault in found.message


def test_no_fault_is_found_in_absent_or_identical_hooks(tmp_path):
    assert checkup.installed(CLAUDE_CODE, str(tmp_path)) == []
    both = json.dumps(hooks_with(THIS_INSTALLATION))
    write(tmp_path, {LOCAL_FILE: both, CLAUDE_CODE.places.user: both})
    assert [finding.ok for finding in checkup.installed(CLAUDE_CODE, str(tmp_path))] == [True]


def test_shared_hooks_do_nothing_for_someone_without_upheld(tmp_path):
    shell = ["/bin/sh", "-c", PORTABLE["command"]]
    done = subprocess.run(shell, env={"PATH": str(tmp_path)}, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_the_plugin_follows_the_event_table_and_the_version():
    plugin = ROOT / load(ROOT / ".claude-plugin/marketplace.json")["plugins"][0]["source"]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert load(plugin / "hooks/hooks.json") == hooks_with(PORTABLE)
    assert load(plugin / ".claude-plugin/plugin.json")["version"] == project["version"]


def test_the_manual_lists_every_event():
    page = (ROOT / "docs/guides/hosts.md").read_text()
    assert [event for event in EVENTS if f"`{event}`" not in page] == []
