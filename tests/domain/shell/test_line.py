import ast
import inspect

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from upheld.domain.contracts.model import Check
from upheld.domain.journal.shell_guard import refusal
from upheld.domain.observed_runs.matching import Whereabouts
from upheld.domain.observed_runs.untapped import observe_runs
from upheld.domain.shell import read_only
from upheld.domain.shell.line import read_line
from upheld.domain.shell.read_only import plainly_reads
from upheld.events import CommandResult


def read(text):
    return read_line(text, "/project", "/home/dev")


def test_the_quick_filter_imports_nothing():
    nodes = ast.walk(ast.parse(inspect.getsource(read_only)))
    assert not any(isinstance(node, ast.Import | ast.ImportFrom) for node in nodes)


@pytest.mark.parametrize(
    "text",
    [
        "ls -la",
        'grep -rn "a > b" src | head',
        "cd src && git -C . status 2>&1; git branch -a",
        "sed -n '1,20p' a.py 2>/dev/null",
        "find . -name '*.py' | sort | uniq -c",
    ],
)
def test_reading(text):
    assert plainly_reads(text)
    assert not read(text).could_write


@pytest.mark.parametrize(
    "text",
    [
        "pytest",
        "ls > x",
        "ls 2>/dev/nullx",
        "ls\nrm x",
        'echo "$(rm x)"',
        "echo `rm x`",
        "cat <(rm x)",
        "cat <<E\n$(rm x)\nE",
        "find . -delete",
        "sort -ro x y",
        "uniq a b",
        "sed -n 1p -i x",
        "sed -n 'w x' y",
        "git branch new",
        "git diff --output=x",
        "./ls",
        "ls 'unclosed",
    ],
)
def test_writing(text):
    assert not plainly_reads(text)
    assert read(text).could_write


def test_a_reader_that_could_be_a_check_is_not_dropped():
    assert not plainly_reads("git diff --exit-code")


def test_history_is_told_from_edits():
    for text in ("git pull", "git -C a switch b", "git stash pop", "gh pr checkout 1 && make"):
        assert read(text).brings_history
    for text in ("git commit -m merge", "git stash", "git checkout main -- tests", "echo git pull"):
        assert not read(text).brings_history


def test_detached():
    assert all(read(text).detached for text in ("a &", "(a && b &) ; c", "setsid a", "sh -c 'a &'"))
    assert not read("a 2>&1 && b &> x").detached


def test_folder_and_file_names():
    line = read("cat z; cd a && (cd b; ls) && touch 'x y' $UNKNOWN > ~/log && cd ..")
    assert (line.folder, line.file_names) == ("/project/a", ("/home/dev/log", "/project/a/x y"))
    assert read("git -C ../other pull").folder == "/other"


PIECES = [
    *[
        "ls",
        "cat",
        "pytest",
        "cd",
        "rm",
        "git",
        "find",
        "sh",
        "-c",
        "env",
        "time",
        "xargs",
        "exit",
        "x",
        "-i",
        "A=1",
        "2>&1",
        "&&",
        "||",
        "<<E",
    ]
]
PIECES += [*"|;&()<>{}'\"`$\\#\n\0\udc80é", "$(", "''", "upheld", "npm", "cp", "tail"]


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10), st.sampled_from([" ", ""]))
def test_any_text_is_read_and_the_quick_filter_drops_nothing_that_matters(pieces, gap):
    text = gap.join(pieces)
    line = read(text)
    result = CommandResult(exit_code=0, output=b"", complete=True, suspect=False, duration_ms=1)
    seen = observe_runs(
        line, result, [Check(name="tests", run="pytest")], Whereabouts("/project", "/")
    )
    refused = refusal(line, ["/project/x"])
    assert not (plainly_reads(text) and (seen or refused or line.file_names))
