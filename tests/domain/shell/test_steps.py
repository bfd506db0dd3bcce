"""What the one reader of shell text says of a line, held against the shell itself."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from upheld.domain.shell.steps import steps_of


def steps(line):
    return steps_of(line, "/project", "/home")


@pytest.mark.parametrize(
    ("line", "mask"),
    [
        ("check", ""),
        ("check && echo done", ""),
        ("check || true", "||"),
        ("check || /bin/true", "||"),
        ("check || printf failed", "||"),
        ("check || echo 'exit 1'", "||"),
        ("check || cat /dev/null", "||"),
        ("check || exit 0", "||"),
        ("check || { echo failed; }", "||"),
        ("check && echo done || echo failed", "||"),
        ("(cd . && check) || :", "||"),
        ("for n in 1 2; do check || true; done", "||"),
        ("check || exit", ""),
        ("check || exit 3; echo done", ""),
        ("check || { echo failed; exit 1; }", ""),
        ("check || (echo failed && false)", ""),
        ("check || echo failed && exit 1", ""),
        ("die() { exit 1; }; check || die", ""),
        ("check || bad=1; echo done; exit $bad", ""),
        ("check | cat", "|"),
        ("set -o pipefail -u; check | cat", ""),
        ("set -o pipefail +o pipefail; check | cat", "|"),
        ("set -o pipefail; check | cat || true", "||"),
        ("check | cat; exit ${PIPESTATUS[0]}", ""),
        ("check; ls", ";"),
        ("check\nexit 0", ";"),
        ("check; echo status $?", ";"),
        ("bash -c 'check; true'", ";"),
        ("set -eu; check; ls", ""),
        ("set -o errexit; check; ls", ""),
        ("set -e; set +e; check; ls", ";"),
        ("set -e; check && echo done; ls", ";"),
        ("check; code=$?; ls; exit $code", ""),
        ("check; if [ $? -ne 0 ]; then exit 1; fi; ls", ""),
        ("check && exit 0; echo failed; exit 1", ""),
        ("if ! check; then exit 1; fi; ls", ""),
        ("check & wait $!", ""),
    ],
)
def test_a_masked_failure_is_one_that_the_shell_loses(line, mask):
    (check,) = [step for step in steps(line) if step.program == "check"]
    assert check.masked_by == mask
    failing = f"check() {{ return 1; }}; export -f check; {line}"
    ended = subprocess.run(["bash", "-c", failing], capture_output=True)
    assert (ended.returncode == 0) == bool(mask)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("A='-k cart'; pytest $A", ("pytest", "-k", "cart")),
        ("A='-k cart'; pytest \"$A\"", ("pytest", "-k cart")),
        ("RUN='uv run'; ${RUN} pytest", ("uv", "run", "pytest")),
        ("A=; pytest $A", ("pytest",)),
    ],
)
def test_a_bare_variable_is_split_into_words(line, words):
    assert steps(line)[-1].words == words


WORDS = ["pytest", "cd", "time", "env", "export", "./a.sh", "-q", "--tb=short", "A=b", "@a/b", "&&"]
WORDS += ["test:unit", "1", "a,b", "./...", "if", "for", "done", "sh", "-c", "g++"]
WORDS += ["'s/a/b/'", "'a && b'", "'*'", "'$A'", '"$A"', '"it\'s #1"', "'~'", "''", "'", "'A=b'"]


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=7).map(" ".join))
def test_literal_words_are_read_as_the_grammar_reads_them(line):
    by_grammar = steps(f"{line}\n")
    if all(step.plain for step in by_grammar):
        assert steps(line) == by_grammar
