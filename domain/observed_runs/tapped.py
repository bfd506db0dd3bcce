"""What a contract wants tapped, and which of its checks the tapped runs were."""

import posixpath
import shlex
from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve, frozen

from upheld.domain.contracts.model import Check, Contract
from upheld.domain.evidence.record import Kind
from upheld.domain.observed_runs.matching import Whereabouts, matched_checks
from upheld.domain.observed_runs.steps import (
    FIRST_CODE_OF_THE_SHELL,
    CheckStep,
    plan_of,
    relative,
    spellings_of,
    step_behind,
)
from upheld.domain.run_variables import RunVariable
from upheld.domain.shell.line import read_line
from upheld.domain.shell.words import absolute
from upheld.domain.shell.wrappers import bare_name, without_unsetting
from upheld.domain.tap import TappedRun, TapPlan, value_digest
from upheld.domain.tools.commands import layers_of
from upheld.domain.tools.runners import Runners

_UNKNOWN_VALUE = "…"
_WRAPPERS = ("timeout", "env", "nice")  # a program behind one of these passes by its function
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_NODE_LAUNCHERS = (*_PACKAGE_MANAGERS, "npx", "bunx", "corepack", "node")
_PYTHON_LAUNCHERS = ("python", "python3", "uv", "poetry", "pdm")
_PYTHON_TESTERS = frozenset({"python", "pytest", "tox", "nox"})
_MANIFESTS = {
    "package.json": (_NODE_LAUNCHERS, ("node_modules/.bin",)),
    "pyproject.toml": (_PYTHON_LAUNCHERS, (".venv/bin", "venv/bin")),
}


@frozen
class TappedCheck:
    check: Check  # with no name, it is none of the contract's
    runs: Sequence[TappedRun]  # one for each of its commands, as far as they got


def tap_plan(contract: Contract, around: Whereabouts) -> TapPlan:
    """Only what the contract leads to is tapped: its programs, and the launchers of those."""
    steps = _steps_of(contract.checks, around)
    testing = _steps_of([check for check in contract.checks if check.kind is Kind.TESTS], around)
    in_python = [run for run in testing if not _PYTHON_TESTERS.isdisjoint(_programs(run, around))]
    cues = sorted({cue for run in steps for cue in _cues(run)})
    programs = {name for run in steps for name in _programs(run, around)}
    return TapPlan(
        programs=sorted({*programs, *_WRAPPERS}) if programs else [],
        folders=sorted({relative(run.step.folder, around.root) for run in steps}),
        cues=cues,
        reports=sorted(contract.reports),
        drain_seconds=contract.gate_budget,
        uncached=[(run.step.words, each) for run in steps if (each := _uncaching(run, around))],
        traced=sorted({cue for run in in_python for cue in _cues(run)}),
    )


def _steps_of(checks: Iterable[Check], around: Whereabouts) -> list[CheckStep]:
    steps = [run for check in checks for each in _spellings(check, around) for run in each]
    behind = (step_behind(run, around.read, around.root, around.home) for run in steps)
    return [*steps, *filter(None, behind)]


def _uncaching(run: CheckStep, around: Whereabouts) -> list[RunVariable]:
    line, folder = shlex.join(run.step.words), relative(run.step.folder, around.root)
    return Runners(line, folder, around.read).uncaching


def checks_among(
    tapped: Sequence[TappedRun], checks: Sequence[Check], around: Whereabouts
) -> Iterator[TappedCheck]:
    """Oldest first."""
    runs_of_checks = (run for check in checks for each in _spellings(check, around) for run in each)
    wanted = {variable for run in runs_of_checks for variable in run.step.env.items()}
    trees_left = ["", *(run.tree_after for run in tapped)]
    steps = [
        _step_of(run, tree, wanted, around) for run, tree in zip(tapped, trees_left, strict=False)
    ]
    for matched in matched_checks(steps, checks, around):
        yield TappedCheck(matched.check, tapped[matched.span])


def _step_of(
    run: TappedRun, tree_left: str, wanted: Iterable[tuple[str, str]], around: Whereabouts
) -> CheckStep | None:
    """None for a run that tells nothing: it timed out, say.

    The spool holds digests, so a variable's value is known only if some check wants it.
    """
    unset, words = without_unsetting(run.words)
    line = read_line(shlex.join(words), run.folder, around.home)
    plan = plan_of(line, around.root)
    if plan is None or len(plan.runs) != 1 or run.exit_code >= FIRST_CODE_OF_THE_SHELL:
        return None
    step = plan.runs[0].step
    known = {k: v for k, v in wanted if run.digests.get(k) == value_digest(run.salt, v)}
    changed = {name: known.get(name, _UNKNOWN_VALUE) for name in run.changed}
    changed |= dict.fromkeys(unset, _UNKNOWN_VALUE)
    return evolve(
        plan.runs[0],
        step=step._replace(env=changed | dict(step.env)),
        program_file=None if step.wrappers else run.program,
        inherited=known,
        has_failed=run.exit_code != 0,
        follows_an_edit=run.tree_before != tree_left,
    )


def _spellings(check: Check, around: Whereabouts) -> list[tuple[CheckStep, ...]]:
    return spellings_of(check, around.root, around.home)


def _cues(run: CheckStep) -> Iterator[tuple[str, ...]]:
    """Words that a command must hold to be this one, or a part of it."""
    layers = layers_of(run.step.words)
    command = layers[0] if run.command.is_task else layers[-1]
    name, words = posixpath.basename(command.words[0]), command.words
    if command.is_direct:
        yield (name, *words[1 : len(command.name)])

    elif name in _PACKAGE_MANAGERS and command.jobs:
        yield from ((before, command.jobs[-1]) for before in (*_PACKAGE_MANAGERS, "run", "--run"))
        yield (name, *words[1:])
    elif command.jobs:
        yield (command.jobs[-1],)
    else:
        yield (name, *words[1:2])


def _programs(run: CheckStep, around: Whereabouts) -> Iterator[str]:
    launched = layers_of(run.step.words)[-1]
    tool, folder = posixpath.basename(launched.words[0]), relative(run.step.folder, around.root)
    yield from (run.step.program, tool)
    paths = [absolute(run.step.program, run.step.folder)] if "/" in run.step.program else []
    names = {*around.names("."), *around.names(folder)}
    if bare_name(run.step.program) == "python" or {"setup.py", "requirements.txt"} & names:
        names.add("pyproject.toml")
    for manifest, (launchers, places) in _MANIFESTS.items():
        if manifest in names:
            yield from launchers
            paths += [f"{run.step.folder}/{p}/{name}" for p in places for name in (tool, "python")]
    for path in paths:
        inside = posixpath.relpath(path, run.step.folder)
        yield from (path, f"./{inside}", inside if "/" in inside else tool)
