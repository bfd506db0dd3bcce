"""Which checks a line ran that no tap saw, and how each of them ended.

1. Every step of the line is understood, and is a check, a filter, or only reads.
2. A run's result is the line's exit code, where the line's shape makes that the run's own.
   A summary never stands in for that: a check can fail after it, as on a coverage limit.
3. Its tests are counted only if nothing else on the line could cut a summary, or add one.
4. A line that goes on to commit counts only by exit code 0.
"""

import re
import shlex
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from upheld.domain.contracts.model import Check
from upheld.domain.evidence.commands import Ending
from upheld.domain.evidence.output import Output
from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.terminal import visible_text
from upheld.domain.observed_runs.matching import Whereabouts, matched_checks
from upheld.domain.observed_runs.steps import (
    FIRST_CODE_OF_THE_SHELL,
    CheckStep,
    LinePlan,
    plan_of,
)
from upheld.domain.shell.line import Line
from upheld.domain.shell.result import CommandResult
from upheld.domain.shell.steps import Step
from upheld.domain.shell.words import absolute, is_literal
from upheld.domain.tools import counts_of, read_output
from upheld.domain.tools.invocation import Effect, Invocation

_INFALLIBLE = frozenset({":", "cd", "echo", "exit", "export", "pwd", "set", "true"})
_SILENT = frozenset({"cd", "exit", "export", "set", "true", ":", "sleep", "source", "."})
_LISTINGS = frozenset({"pwd", "ls", "wc"})
_GIT_BRIEFS = frozenset({"--stat", "--shortstat", "--name-only", "--name-status", "--oneline"})
_COPIES = r"cat|tee(?: .*)?"
_KEEPS_THE_END = r"tail(?: (?:-|-n ?|--lines[= ])\d+)?"
_SHELL_COMPLAINT = re.compile(
    r"^(?:\S*sh|\(eval\)):.{0,40}\bcd:"
    r"|^(?:\S*sh|tee): .{0,500}(?:No such file|Permission denied|not found)",
    re.MULTILINE,
)


@frozen
class ObservedRun:
    check: Check
    ending: Ending
    output: Output

    @property
    def is_partial(self) -> bool:
        """Whether it is no check of the contract."""
        return not self.check.name


@frozen
class _StepsOfCheck:
    check: Check
    runs: tuple[CheckStep, ...]


def observe_runs(
    line: Line,
    result: CommandResult,
    checks: Sequence[Check],
    around: Whereabouts,
) -> tuple[ObservedRun, ...]:
    """What a line proves of the `checks`, and of other runs."""
    if line.detached or result.exit_code is None or result.exit_code >= FIRST_CODE_OF_THE_SHELL:
        return ()
    seen = _verbatim(line, result, checks, around) or _understood(line, result, checks, around)
    return tuple(one for one in seen if _has_failed(one) or not result.suspect)


def _verbatim(
    line: Line, result: CommandResult, checks: Sequence[Check], around: Whereabouts
) -> list[ObservedRun]:
    """A check's own text needs no understanding, whatever its shape."""
    if any("upheld" in step.words[:1] for step in line.steps):
        return []
    output = read_output(result.output)
    output = output if result.complete else evolve(output, counts=None)
    ending = Ending(exit_code=result.exit_code, duration_ms=result.duration_ms)
    seen = [
        ObservedRun(check, ending, output)
        for check in checks
        if line.text.strip() in (check.run, *check.also)
        and absolute(check.cwd, around.root) == line.cwd
        and not check.env
    ]
    return [_by_its_silence(one, line.text.strip()) for one in seen] if result.complete else seen


def _understood(
    line: Line, result: CommandResult, checks: Sequence[Check], around: Whereabouts
) -> Iterator[ObservedRun]:
    root = around.root
    steps = (step._replace(folder=around.real_path(step.folder)) for step in line.steps)
    line = line._replace(steps=tuple(steps))
    plan = plan_of(line, root)
    if plan is None or not plan.runs:
        return
    all_went_well = result.exit_code == 0 and all(step.vouched for step in line.steps)
    if not all_went_well and _SHELL_COMPLAINT.search(visible_text(result.output)):
        return  # a `cd` or a redirect may have failed
    output = read_output(result.output)
    if plan.commits and not _passed_before_committing(plan, result, output):
        return
    for match in _matches(plan, result, checks, around):
        if seen := _result(match, plan, result, output):
            yield seen


def _passed_before_committing(plan: LinePlan, result: CommandResult, output: Output) -> bool:
    """A second summary would be that of a hook of git's, and would be counted with the first."""
    if result.exit_code != 0 or not all(run.step.vouched and run.is_heard for run in plan.runs):
        return False
    return output.counts is None or output.summaries == 1


def _matches(
    plan: LinePlan, result: CommandResult, checks: Sequence[Check], around: Whereabouts
) -> list[_StepsOfCheck]:
    """None at all if a step is not known, or may have changed what the others saw."""
    steps = [evolve(run, has_failed=None if result.exit_code else False) for run in plan.runs]
    found = matched_checks(steps, checks, around)
    matches = [_StepsOfCheck(each.check, plan.runs[each.span]) for each in found]
    if not all(any(run in match.runs for match in matches) for run in plan.runs):
        return []
    partials = [match.runs[0].command for match in matches if not match.check.name]
    return [] if len(plan.runs) > 1 and any(map(_may_change_files, partials)) else matches


def _may_change_files(command: Invocation) -> bool:
    rewrites = bool(command.having(Effect.REWRITES))
    return rewrites or command.kind is Kind.BUILD or not command.is_direct


def _result(
    match: _StepsOfCheck, plan: LinePlan, result: CommandResult, output: Output
) -> ObservedRun | None:
    """How one check's run ended, if the line's exit code is its own."""
    if not _owns_exit_code(match, plan, result.exit_code):
        return None
    is_whole = result.complete and all(
        run.is_heard and _passes_through(run, _COPIES) for run in match.runs
    )
    counts = output.counts if is_whole and _owns_summary(match, plan) else None
    if not counts and not result.exit_code and _is_belied(match, output):
        return None
    ending = Ending(exit_code=result.exit_code, duration_ms=result.duration_ms)
    seen = ObservedRun(match.check, ending, evolve(output, counts=counts))
    is_all_seen = is_whole and len(plan.runs) == 1 and not output.counts
    return _by_its_silence(seen, shlex.join(plan.runs[0].step.words)) if is_all_seen else seen


def _by_its_silence(seen: ObservedRun, command: str) -> ObservedRun:
    """A known runner whose whole output has no summary shows no more here than under `verify`."""
    counts = counts_of(command, seen.check.kind, seen.ending, seen.output)
    return evolve(seen, output=evolve(seen.output, counts=counts))


def _owns_exit_code(match: _StepsOfCheck, plan: LinePlan, exit_code: int | None) -> bool:
    if exit_code == 0:
        return all(run.step.vouched for run in match.runs)
    return (
        match.runs == plan.runs
        and all(run.step.decisive for run in match.runs)
        and all(step.program in _INFALLIBLE for step in plan.read_only_steps)
        and all(_passes_through(run, f"{_COPIES}|{_KEEPS_THE_END}") for run in match.runs)
    )


def _passes_through(run: CheckStep, filters: str) -> bool:
    return all(re.fullmatch(filters, " ".join(step.words)) for step in run.filters)


def _owns_summary(match: _StepsOfCheck, plan: LinePlan) -> bool:
    others = [run.command for run in plan.runs if run not in match.runs]
    if not all(command.is_direct and command.kind in (Kind.LINT, Kind.TYPES) for command in others):
        return False
    tests = match.check.kind is Kind.TESTS or any(r.command.kind is Kind.TESTS for r in match.runs)
    return (tests or not others) and all(map(_prints_no_summary, plan.read_only_steps))


def _prints_no_summary(step: Step) -> bool:
    arguments = step.words[1:]
    if step.program == "echo":
        text = " ".join(arguments)
        is_plain = is_literal(text) and not (step.patterns or re.match(r"-[neE]+|.*\\", text))
        return is_plain and not step.piped and read_output(text.encode()).counts is None
    if step.program == "git":
        is_brief = arguments[:1] == ("status",) or not _GIT_BRIEFS.isdisjoint(arguments)
        return is_brief and {"-p", "-v"}.isdisjoint(arguments)
    return step.program in _SILENT | _LISTINGS


def _is_belied(match: _StepsOfCheck, output: Output) -> bool:
    """Counts that are not surely this run's can still speak against it."""
    counts = output.counts
    if counts is None or match.check.kind is not Kind.TESTS:
        return False
    return bool(counts.failed) or not counts.executed


def _has_failed(seen: ObservedRun) -> bool:
    counts = seen.output.counts
    return bool(seen.ending.exit_code or (counts and counts.failed))
