import pytest

from upheld.domain.journal.guard import is_guarded
from upheld.domain.journal.shell_guard import PERSON_ONLY, refusal
from upheld.domain.shell.line import read_line

ROOT = "/home/dev/project"
GUARDED = (f"{ROOT}/.git/upheld", "/home/dev/.config/upheld", f"{ROOT}/.claude/settings.json")


def refused(text):
    return refusal(read_line(text, ROOT, "/home/dev"), GUARDED)


@pytest.mark.parametrize(
    "launch",
    [
        "upheld {}",
        "python3 -m upheld {}",
        "uvx --from upheld==1 upheld@latest {}",
        "uv run upheld --json --ledger x --as me {}",
        "A=1 env B=2 .venv/bin/upheld {}",
        "cd src && sh -c 'upheld {}'",
        "uv run bash -ec 'true; upheld {}'",
        "bash <<E\nupheld {}\nE",
        "echo 'upheld {}' | sh",
        "echo $(upheld {})",
        "if true; then eval upheld {}; fi",
        "U=upheld; $U {}",
        "$(which upheld) {}",
        "upheld run -- upheld {}",
    ],
)
def test_commands_for_people_are_refused_however_launched(launch):
    for command in map(" ".join, PERSON_ONLY):
        assert f"`upheld {command}`" in refused(launch.format(command))


@pytest.mark.parametrize(
    "text",
    [
        "echo {} > .claude/settings.json",
        "> .claude/settings.json",
        "{ echo a; } >> .claude/settings.json",
        "cat > .claude/settings.json <<E\n{}\nE",
        "cat <<E > .claude/settings.json\n{}\nE",
        "jq . x | sudo tee .claude/settings.json",
        "rm -rf .claude",
        "cd .claude && /bin/rm *.json",
        "rm .claude/{notes.md,settings.json}",
        "rm -r ~/.config/upheld/keys",
        'rm "$CLAUDE_PROJECT_DIR/.claude/settings.json"',
        "rm -r $(git rev-parse --git-common-dir)/upheld",
        "mv .claude /tmp/",
        "cp /tmp/settings.json .claude/",
        "sed -i.bak s/a/b/ .claude/settings.json",
        "dd of=.git/upheld/ledger.db",
        "sqlite3 .git/upheld/ledger.db 'select 1; delete from pins'",
        "python -c \"open('.claude/settings.json', 'w')\"",
        "python - <<E\nimport shutil; shutil.rmtree('.claude')\nE",
        "find .git/upheld -type f -delete",
        "find .claude -name '*.json' | xargs rm",
        "git -C .claude checkout -- settings.json",
        "git clean -fdx",
        pytest.param("true;" * 50_000 + "upheld pause", id="long"),
    ],
)
def test_changes_to_guarded_files_are_refused(text):
    assert refused(text)


@pytest.mark.parametrize(
    "text",
    [
        "upheld accept --help",
        "upheld run init",
        "upheld trust list; upheld hooks install; upheld resume",
        'echo "run upheld accept"; echo upheld accept',
        "git commit -m 'upheld init'",
        "grep -rn 'upheld pause' docs",
        "cat > notes.md <<'E'\n$(upheld accept)\nrm -rf .claude\nE",
        "cat .claude/settings.json | jq .hooks > /tmp/hooks",
        "sed -n '/hooks/p' .claude/settings.json",
        "python -m json.tool .claude/settings.json",
        "sqlite3 .git/upheld/ledger.db 'select * from pins'",
        "cp .claude/settings.json /tmp/",
        "cp notes.md .claude/; mv a.py .",
        "git add .claude/settings.json; git checkout .; git clean -fd",
        "rm -rf * build $TMP/x .claude/notes.md",
        "find . -name '*.pyc' -delete",
        "ruff format . && chmod -R u+w .",
    ],
)
def test_reading_and_mentioning_are_allowed(text):
    assert refused(text) is None


def test_a_guarded_folder_covers_its_contents_and_not_its_neighbours():
    assert is_guarded(f"{ROOT}/src/../.git/upheld/ledger.db", GUARDED)
    assert not is_guarded(f"{ROOT}/.git/upheld-notes", GUARDED)
    assert not is_guarded(f"{ROOT}/.claude", GUARDED)


def test_only_a_human_key_is_refused_wherever_its_flag_stands():
    assert refused("upheld trust new ci") is None
    assert "--human" in refused("upheld trust new me --passphrase-file - --human")
