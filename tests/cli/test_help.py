"""Every command explains itself, and the shell can complete it."""

import os
import shutil
import subprocess
import sys

import click
import pytest

from tests.cli.examples import commands_in, parse
from tests.cli.program import Program
from upheld.cli.program import program


def tree(command, path):
    yield pytest.param(path, command, id=path)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from tree(command.get_command(context, name), f"{path} {name}")


@pytest.mark.parametrize(("path", "command"), list(tree(program, "upheld")))
def test_help_has_an_example_of_the_command_that_parses(path, command):
    summary, _, examples = command.help.partition("Example")
    shown = [parse(words) for words in commands_in(examples)]
    assert summary.strip()
    assert any(f"{each} ".startswith(f"{path} ") for each in shown)


@pytest.mark.slow
@pytest.mark.parametrize("name", program.list_commands(click.Context(program)))
def test_each_command_loads_in_a_new_process(name, tmp_path):
    """The other tests share one process, in which an import that needs another goes unnoticed."""
    output, errors = Program(tmp_path).start(name, "--help").communicate()
    assert (output.startswith(f"Usage: upheld {name}"), errors) == (True, "")


@pytest.mark.parametrize("line", ["verfy", "verify --fast", "handoff ack", "rank --by colour"])
def test_a_wrong_example_would_be_noticed(line):
    with pytest.raises(click.UsageError):
        parse(line.split())


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("upheld ver", "verify"),
        ("upheld maip bait ex", "expose"),
        ("upheld verify --no", "--no-run"),
        ("upheld rank --by mo", "model"),
        ("upheld rank --from res", "file"),
        ("upheld handoff import car", "file"),
    ],
)
def test_each_shell_is_offered_names_choices_and_paths(shell, line, offered, monkeypatch, capsys):
    words = line.split()
    monkeypatch.setenv("_UPHELD_COMPLETE", f"{shell}_complete")
    monkeypatch.setenv("COMP_WORDS", line)
    monkeypatch.setenv("COMP_CWORD", words[-1] if shell == "fish" else str(len(words) - 1))
    with pytest.raises(SystemExit):
        program.main([], "upheld")
    assert offered in capsys.readouterr().out.replace(",", " ").split()


COMPLETING = {
    "bash": "COMP_WORDS=(upheld handoff of) COMP_CWORD=2\n"
    "_upheld_completion upheld; echo $COMPREPLY",
    "fish": "complete --do-complete 'upheld handoff of'",
}


@pytest.mark.parametrize("shell", COMPLETING)
@pytest.mark.slow
def test_the_script_from_python_m_completes_in_a_real_shell(shell, tmp_path, monkeypatch):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    script = Program(tmp_path)(env=os.environ | {"_UPHELD_COMPLETE": f"{shell}_source"}).stdout
    output = subprocess.check_output([shell, "-c", f"{script}\n{COMPLETING[shell]}"], text=True)
    assert output.split()[0] == "offer"
