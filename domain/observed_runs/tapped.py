"""What a contract wants tapped, and which of its checks the tapped runs were."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import evolve

from upheld.domain.contracts.model import Check, Contract
from upheld.domain.observed_runs.plan import (
    FIRST_CODE_OF_THE_SHELL,
    CheckStep,
    partial_check,
    plan_of,
    relative,
    spellings_of,
    step_behind,
)
from upheld.domain.observed_runs.sameness import Surroundings, is_same
from upheld.domain.shell.line import read_line
from upheld.domain.shell.steps import Step
from upheld.domain.shell.words import absolute, is_within
from upheld.domain.shell.wrappers import bare_name
from upheld.domain.tap import TappedRun, TapPlan, value_digest
from upheld.domain.tools.commands import launched_commands, leading_tool

_UNKNOWN_VALUE = "…"
_WRAPPERS = ("timeout", "env", "nice")  # a program behind one of these passes by its function
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_NODE_LAUNCHERS = (*_PACKAGE_MANAGERS, "npx", "bunx", "corepack", "node")
_PYTHON_LAUNCHERS = ("python", "python3", "uv", "poetry", "pdm")
_MANIFESTS = {
    "package.json": (_NODE_LAUNCHERS, ("node_modules/.bin",)),
    "pyproject.toml": (_PYTHON_LAUNCHERS, (".venv/bin", "venv/bin")),
}


class TappedCheck(NamedTuple):
    check: Check  # with no name, it is none of the contract's
    runs: Sequence[TappedRun]  # one for each of its commands, as far as they got


def tap_plan(contract: Contract, around: Surroundings) -> TapPlan:
    """Only what the contract leads to is tapped: its programs, and the launchers of those."""
    steps = [run for check in contract.checks for each in _spellings(check, around) for run in each]
    steps += filter(
        None, [step_behind(run, around.read, around.root, around.home) for run in steps]
    )
    cues = sorted({cue for run in steps for cue in _cues(run)})
    programs = {name for run in steps for name in _programs(run, around)}
    return TapPlan(
        programs=sorted({*programs, *_WRAPPERS}) if programs else [],
        folders=sorted({relative(run.step.folder, around.root) for run in steps}),
        cues=cues,
        reports=sorted(contract.reports),
        variables=sorted({name for run in steps for name in run.step.env}),
        drain_seconds=contract.gate_budget,
    )


def checks_among(
    tapped: Sequence[TappedRun], checks: Sequence[Check], around: Surroundings
) -> Iterator[TappedCheck]:
    """Each run is part of some of the checks, or a partial run, or nothing. Oldest first."""
    steps = [_step_of(run, around) for run in tapped]
    spellings = [(check, wanted) for check in checks for wanted in _spellings(check, around)]
    invocations = {check.invocation for check in checks}
    used: set[int] = set()
    for start, (run, step) in enumerate(zip(tapped, steps, strict=True)):
        matched = set()
        for check, wanted in spellings:
            length = _length_of_match(tapped[start:], steps[start:], wanted, around)
            if length and check.invocation not in matched:
                matched.add(check.invocation)
                used.update(range(start, start + length))
                yield TappedCheck(check, tapped[start : start + length])
        partial = _partial(step, run, around) if step and start not in used else None
        if partial and partial.invocation not in invocations:
            yield TappedCheck(partial, [run])


def _partial(step: CheckStep, run: TappedRun, around: Surroundings) -> Check | None:
    """A script whose name tells nothing, such as `check`, is of the kind of the tool behind it."""
    told = step if step.command.kind else step_behind(step, around.read, around.root, around.home)
    if told is None or told.command.kind is None or step.command.idle or told.command.idle:
        return None
    return evolve(partial_check(_with_variables(step, run), around.root), kind=told.command.kind)


def _length_of_match(
    tapped: Sequence[TappedRun],
    steps: Sequence[CheckStep | None],
    wanted: Sequence[CheckStep],
    around: Surroundings,
) -> int:
    """How many runs make up the check: all of its commands, or those up to a failure. Else 0."""
    for length, (run, step, want) in enumerate(zip(tapped, steps, wanted, strict=False), start=1):
        if step is None or not is_same(_with_variables(step, run, want.step), want, around):
            return 0
        if length > 1 and run.tree_before != tapped[length - 2].tree_after:
            return 0
        if run.exit_code and step.command.stops_early and not want.command.stops_early:
            return 0  # `pytest -x` is the whole suite only when it passes
        if run.exit_code or length == len(wanted):
            return length
    return 0


def _step_of(run: TappedRun, around: Surroundings) -> CheckStep | None:
    """None for a run that tells nothing: it timed out, say, or its line changed the PATH."""
    assignments = [f"{name}=" for name in run.changed]
    line = read_line(" ".join([*assignments, shlex.join(run.words)]), run.folder, around.home)
    plan = plan_of(line, around.root)
    if plan is None or len(plan.runs) != 1 or run.exit_code >= FIRST_CODE_OF_THE_SHELL:
        return None
    step = plan.runs[0]
    if not is_within(step.step.folder, around.root):
        return None
    return step if step.step.wrappers else evolve(step, program_file=run.program)


def _with_variables(step: CheckStep, run: TappedRun, wanted: Step | None = None) -> CheckStep:
    """The spool holds digests, so a value is known only if it is the one that a check wants."""
    known = {
        name: value
        for name, value in (wanted.env if wanted else {}).items()
        if run.digests.get(name) == value_digest(run.salt, value)
    }
    unknown = dict.fromkeys(run.changed, _UNKNOWN_VALUE)
    by_wrapper = {name: v for name, v in step.step.env.items() if v or name not in run.changed}
    return evolve(step, step=step.step._replace(env=unknown | known | by_wrapper))


def _spellings(check: Check, around: Surroundings) -> list[tuple[CheckStep, ...]]:
    return spellings_of(check, around.root, around.home)


def _cues(run: CheckStep) -> Iterator[tuple[str, ...]]:
    """Words that a command must hold to be this one, or a part of it."""
    *_, launched = launched_commands(run.step.words)
    words = launched if run.command.direct or not run.command.tool else run.step.words
    name, found = posixpath.basename(words[0]), leading_tool(words)
    operands = [word for word in words[1:] if not word.startswith("-")]
    if found and found.tool.kind and not found.tool.tasks:
        yield (name, *words[1 : len(words) - len(found.arguments)])
    elif name in _PACKAGE_MANAGERS and (scripts := [w for w in operands if w != "run"]):
        yield from ((before, scripts[-1]) for before in (*_PACKAGE_MANAGERS, "run", "--run"))
        yield (name, *words[1:])
    elif found and found.tool.tasks and operands:
        yield (operands[-1],)
    else:
        yield (name, *words[1:2])


def _programs(run: CheckStep, around: Surroundings) -> Iterator[str]:
    *_, launched = launched_commands(run.step.words)
    tool, folder = posixpath.basename(launched[0]), relative(run.step.folder, around.root)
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
