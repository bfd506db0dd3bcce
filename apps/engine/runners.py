"""A check's runners, as the files on disk show them, and the command that makes them run."""

from attrs import evolve

from upheld.domain.contracts.model import Check
from upheld.domain.evidence.commands import Command
from upheld.domain.run_variables import values_for
from upheld.domain.tools.runners import Runners
from upheld.engine.contents import ProjectFiles
from upheld.engine.context import Context
from upheld.ports import Files


def runners_of(check: Check, files: Files) -> Runners:
    return Runners(check.run, check.cwd, ProjectFiles(files).text)


def command_for(context: Context, check: Check, runners: Runners) -> Command:
    inherited = context.environment.variables() if context.environment else {}
    environment = {**inherited, **check.env}
    added = values_for(runners.variables, environment, ProjectFiles(context.files).text)
    return evolve(check.command, env={**check.env, **added})
