"""Which checks a finished line ran, and how each of them ended."""

import re
import shlex
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from upheld.domain.contracts.model import Check
from upheld.domain.evidence.commands import Ending
from upheld.domain.evidence.output import Output
from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.terminal import visible_text
from upheld.domain.observed_runs.plan import (
    FIRST_CODE_OF_THE_SHELL,
    CheckStep,
    LinePlan,
    partial_check,
    plan_of,
    spellings_of,
    steps_of_check,
)
from upheld.domain.observed_runs.sameness import Surroundings, is_same
from upheld.domain.shell.line import Line
from upheld.domain.shell.result import CommandResult
from upheld.domain.shell.steps import Step
from upheld.domain.shell.words import absolute, is_literal, is_within
from upheld.domain.tools import counts_of, read_output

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
    partial: bool  # it is no check of the contract


@frozen
class _Match:
    check: Check
    runs: tuple[CheckStep, ...]
    partial: bool = False


def observe_runs(
    line: Line,
    result: CommandResult,
    checks: Sequence[Check],
    around: Surroundings,
) -> tuple[ObservedRun, ...]:
    """What a line proves of the `checks`, and of other runs."""
    if line.detached or result.exit_code is None or result.exit_code >= FIRST_CODE_OF_THE_SHELL:
        return ()
    seen = _verbatim(line, result, checks, around) or _understood(line, result, checks, around)
    return tuple(one for one in seen if _has_failed(one) or not result.suspect)


def _verbatim(
    line: Line, result: CommandResult, checks: Sequence[Check], around: Surroundings
) -> list[ObservedRun]:
    """A check's own text needs no understanding, whatever its shape."""
    if any("upheld" in step.words[:1] for step in line.steps):
        return []
    output = read_output(result.output)
    output = output if result.complete else output._replace(counts=None)
    ending = Ending(exit_code=result.exit_code, duration_ms=result.duration_ms)
    seen = [
        ObservedRun(check, ending, output, partial=False)
        for check in checks
        if line.text.strip() in (check.run, *check.also)
        and absolute(check.cwd, around.root) == line.cwd
        and not check.env
    ]
    return [_by_its_silence(one, line.text.strip()) for one in seen] if result.complete else seen


def _understood(
    line: Line, result: CommandResult, checks: Sequence[Check], around: Surroundings
) -> Iterator[ObservedRun]:
    root = around.root
    steps = (step._replace(folder=around.real_path(step.folder)) for step in line.steps)
    line = line._replace(steps=tuple(steps))
    plan = plan_of(line, root)
    if plan is None or not plan.runs:
        return
    text = visible_text(result.output)
    all_went_well = result.exit_code == 0 and all(step.vouched for step in line.steps)
    if not all_went_well and _SHELL_COMPLAINT.search(text):  # a `cd` or a redirect may have failed
        return
    output = read_output(result.output)
    if plan.commits and not _passed_before_committing(plan, result, output):
        return
    for match in _matches(plan, checks, around):
        seen = _result(match, plan, result, output)
        if seen and _has_failed(seen) and _stopped_early(match, root, line.home):
            seen = evolve(seen, check=partial_check(match.runs[0], root), partial=True)
        if seen and not (seen.partial and seen.check.invocation in {c.invocation for c in checks}):
            yield seen


def _passed_before_committing(plan: LinePlan, result: CommandResult, output: Output) -> bool:
    """A second summary would be that of a hook of git's, and would be counted with the first."""
    if result.exit_code != 0 or not all(run.step.vouched and run.is_heard for run in plan.runs):
        return False
    return output.counts is None or output.summaries == 1


def _matches(plan: LinePlan, checks: Sequence[Check], around: Surroundings) -> list[_Match]:
    root = around.root
    matches: list[_Match] = []
    for check in checks:
        for wanted in spellings_of(check, root, around.home):
            for start in range(len(plan.runs) - len(wanted) + 1):
                match = _Match(check, plan.runs[start : start + len(wanted)])
                pairs = zip(match.runs, wanted, strict=True)
                if match not in matches and all(is_same(*pair, around) for pair in pairs):
                    matches.append(match)
    others = [run for run in plan.runs if not any(run in match.runs for match in matches)]
    for run in others:
        command = run.command
        if command.kind is None or command.idle or not is_within(run.step.folder, root):
            return []
        if len(plan.runs) > 1 and (
            command.rewrites or command.kind is Kind.BUILD or not command.direct
        ):
            return []  # it may have changed what the others saw
    matches += [_Match(partial_check(run, root), (run,), partial=True) for run in others]
    return sorted(matches, key=lambda match: plan.runs.index(match.runs[0]))


def _stopped_early(match: _Match, root: str, home: str) -> bool:
    """`pytest -x` is the whole suite only when it passes."""
    if not any(run.command.stops_early for run in match.runs):
        return False
    return not any(run.command.stops_early for run in steps_of_check(match.check, root, home))


def _result(
    match: _Match, plan: LinePlan, result: CommandResult, output: Output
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
    seen = ObservedRun(match.check, ending, output._replace(counts=counts), match.partial)
    is_all_seen = is_whole and len(plan.runs) == 1 and not output.counts
    return _by_its_silence(seen, shlex.join(plan.runs[0].step.words)) if is_all_seen else seen


def _by_its_silence(seen: ObservedRun, command: str) -> ObservedRun:
    """A known runner whose whole output has no summary shows no more here than under `verify`."""
    counts = counts_of(command, seen.check.kind, seen.ending, seen.output)
    return evolve(seen, output=seen.output._replace(counts=counts))


def _owns_exit_code(match: _Match, plan: LinePlan, exit_code: int | None) -> bool:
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


def _owns_summary(match: _Match, plan: LinePlan) -> bool:
    others = [run.command for run in plan.runs if run not in match.runs]
    if not all(command.direct and command.kind in (Kind.LINT, Kind.TYPES) for command in others):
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


def _is_belied(match: _Match, output: Output) -> bool:
    """Counts that are not surely this run's can still speak against it."""
    counts = output.counts
    if counts is None or match.check.kind is not Kind.TESTS:
        return False
    return bool(counts.failed) or not counts.executed


def _has_failed(seen: ObservedRun) -> bool:
    counts = seen.output.counts
    return bool(seen.ending.exit_code or (counts and counts.failed))
