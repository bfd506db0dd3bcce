"""Which checks a line ran that no tap saw, and how each of them ended.

1. Every step of the line is understood, and is a check, a filter, or only reads.
2. A run's result is the line's exit code, where the line's shape makes that the run's own.
   A summary never stands in for that: a check can fail after it, as on a coverage limit.
3. Its tests are counted only if nothing else on the line could cut a summary, or add one.
4. A pass needs its counts, where its runner gives some, and all its output, where that may replay.
5. A line that goes on to commit counts only by exit code 0.
"""

import re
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
from upheld.domain.tools import read_output
from upheld.domain.tools.invocation import Effect, Invocation
from upheld.domain.tools.runners import Runners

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
    same = [
        check
        for check in checks
        if line.text.strip() in (check.run, *check.also)
        and absolute(check.cwd, around.root) == line.cwd
        and not check.env
    ]
    seen = (_as_seen(check, result, around, is_all=result.complete) for check in same)
    return [each for each in seen if each]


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
        if seen := _result(match, plan, result, around):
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
    match: _StepsOfCheck, plan: LinePlan, result: CommandResult, around: Whereabouts
) -> ObservedRun | None:
    """How one check's run ended, if the line's exit code is its own."""
    if not _owns_exit_code(match, plan, result.exit_code):
        return None
    is_whole = result.complete and all(
        run.is_heard and _passes_through(run, _COPIES) for run in match.runs
    )
    is_own = _owns_summary(match, plan)
    return _as_seen(match.check, result, around, is_all=is_whole, is_own=is_own)


def _as_seen(
    check: Check, result: CommandResult, around: Whereabouts, *, is_all: bool, is_own: bool = True
) -> ObservedRun | None:
    """`is_all`: none of its output was cut. `is_own`: nothing else can have printed a summary."""
    runners = Runners(check.run, check.cwd, around.read)
    output = runners.read([result.output])
    ending = Ending(exit_code=result.exit_code, duration_ms=result.duration_ms)
    if is_all and (is_own or not output.counts):
        return ObservedRun(check, ending, runners.counted(check.kind, ending, output))
    is_in_doubt = _is_belied(check, runners, output) or (runners.may_replay and not is_all)
    if is_in_doubt and not result.exit_code:
        return None
    return ObservedRun(check, ending, evolve(output, counts=None))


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


def _is_belied(check: Check, runners: Runners, output: Output) -> bool:
    """Counts that are not surely this run's can still speak against it, as can their lack."""
    if check.kind is not Kind.TESTS:
        return False
    if (counts := output.counts) is None:
        return runners.should_count
    return bool(counts.failed) or not counts.executed or counts.unit == "packages"


def _has_failed(seen: ObservedRun) -> bool:
    counts = seen.output.counts
    return bool(seen.ending.exit_code or (counts and counts.failed))
