"""Sorts a line's steps into runs of checks, their filters, and steps that only read."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence

from attrs import evolve, field, frozen

from upheld.domain.contracts.model import Check
from upheld.domain.shell.line import Line, git_call, read_line
from upheld.domain.shell.steps import Step, activates_virtualenv
from upheld.domain.shell.syntax import Redirect
from upheld.domain.shell.words import absolute, is_literal, is_within
from upheld.domain.tools.commands import invocation_of
from upheld.domain.tools.invocation import Invocation
from upheld.domain.tools.npm import SKIPS_OTHER_SCRIPTS, in_usual_spelling
from upheld.domain.tools.tasks import TextOf, read_task, script_paths

MAX_RUNS = 20
FIRST_CODE_OF_THE_SHELL = 124  # from here on: timed out, could not start, or killed
# With these, a name no longer says which program runs, or where.
_SUBVERSIVE_VARIABLES = re.compile(r"(?:PATH|CDPATH|BASH_ENV|ENV|IFS|SHELL|LD_\w+|DYLD_\w+)\+?")
_HARMLESS_SET = re.compile(r"[-+][euxo]+|pipefail|errexit|nounset")
_JOINED = Redirect("2", ">&", "1")


@frozen(kw_only=True)
class CheckStep:
    """A step that does more than read, and so may be the run of a check."""

    step: Step
    command: Invocation
    filters: tuple[Step, ...]  # its output passes through these, in order
    # What else a tap has seen:
    program_file: str | None = None  # what its first word led to
    inherited: Mapping[str, str] = field(factory=dict)  # variables that the line did not set
    has_failed: bool | None = None  # None if that cannot be told apart from the rest of its line
    follows_an_edit: bool = False  # the step before it ran on other files

    @property
    def is_heard(self) -> bool:
        """Whether both its streams reach the end of its filters."""
        redirects = [r for r in self.step.redirects if "<" not in r.operator]
        diverted = [r for r in redirects if r != _JOINED]
        return not diverted and not any(step.redirects for step in self.filters)


@frozen
class LinePlan:
    runs: tuple[CheckStep, ...]
    read_only_steps: tuple[Step, ...]
    commits: bool  # it goes on to commit or push, which can print anything through git's hooks


def plan_of(line: Line, root: str) -> LinePlan | None:
    """None if the line holds anything that is not understood, or writes into the tree."""
    steps = _before_committing(line.steps)
    if line.detached or not all(_is_tame(step, root) for step in steps):
        return None
    runs, read_only_steps, at = [], [], 0
    while at < len(steps):
        step = steps[at]
        if step.program_only_reads or activates_virtualenv(step):
            if step.outputs or not step.words:  # a bare assignment may or may not be exported
                return None
            read_only_steps.append(step)
            at += 1
            continue
        run = _run_at(steps, at)
        fed = (at > 0 and steps[at - 1].piped) or any(map(_is_input, step.redirects))
        if fed or not all(s.program_only_reads or s.program == "tee" for s in run.filters):
            return None
        runs.append(run)
        at += 1 + len(run.filters)
    plan = LinePlan(tuple(runs), tuple(read_only_steps), commits=len(steps) < len(line.steps))
    return plan if len(runs) <= MAX_RUNS else None


def steps_of_check(check: Check, root: str, home: str) -> tuple[CheckStep, ...]:
    """A check's commands, if it is no more than commands joined by `&&`."""
    exports = "".join(f"export {shlex.quote(f'{k}={v}')}; " for k, v in check.env.items())
    plan = plan_of(read_line(exports + check.run, absolute(check.cwd, root), home), root)
    if plan is None or any(step.program not in ("cd", "export") for step in plan.read_only_steps):
        return ()
    if plan.commits or any(r.filters or r.step.wrappers or not r.step.vouched for r in plan.runs):
        return ()
    return plan.runs


def step_behind(run: CheckStep, text_of: TextOf, root: str, home: str) -> CheckStep | None:
    """The one tool that `npm test` or `make test` starts, where its file leaves no doubt."""
    if not run.command.is_task or run.command.launchers or "/" in run.step.program:
        return None
    words = [word for word in run.command.essential_words if word != SKIPS_OTHER_SCRIPTS]
    command, folder = invocation_of(words), relative(run.step.folder, root)
    text = next(filter(None, map(text_of, script_paths(command, folder))), "")
    task = read_task(command, text)
    if task is None or not task.is_exact or len(task.recipes) != 1 or task.recipes[0].is_masked:
        return None
    runs = steps_of_check(Check(name="", run=task.recipes[0].text, cwd=folder), root, home)
    return runs[0] if len(runs) == 1 and runs[0].command.is_direct else None


def spellings_of(check: Check, root: str, home: str) -> list[tuple[CheckStep, ...]]:
    """The commands of its `run`, and of each line in its `also`, where they can be told."""
    lines = (evolve(check, run=line) for line in (check.run, *check.also))
    return [steps for each in lines if (steps := steps_of_check(each, root, home))]


def _before_committing(steps: Sequence[Step]) -> Sequence[Step]:
    """Less a closing `git add && git commit && git push`, which comes too late to sway a run."""

    def commits(step: Step) -> bool:
        return git_call(step)[1][:1] in (("add",), ("commit",), ("push",))

    end = len(steps)
    for step in reversed(steps):
        if step.outputs or not (commits(step) or (step.words and step.program_only_reads)):
            break
        end -= 1
    is_apart = end > 0 and not steps[end - 1].piped
    return steps[:end] if is_apart and any(map(commits, steps[end:])) else steps


def _run_at(steps: Sequence[Step], at: int) -> CheckStep:
    step, end = steps[at]._replace(words=tuple(in_usual_spelling(steps[at].words))), at
    while steps[end].piped and end + 1 < len(steps):
        end += 1
    program = absolute(step.program, step.folder) if "/" in step.program else step.program
    command = invocation_of([program, *step.words[1:]])
    return CheckStep(step=step, command=command, filters=tuple(steps[at + 1 : end + 1]))


def _is_input(redirect: Redirect) -> bool:
    return "<" in redirect.operator and redirect.target != "/dev/null"


def _is_tame(step: Step, root: str) -> bool:
    written = list(step.outputs)
    if step.program == "tee":
        written += [absolute(word, step.folder) for word in step.words[1:] if word[:1] != "-"]
    if not step.plain or any(is_within(path, root) or not is_literal(path) for path in written):
        return False
    if any(map(_SUBVERSIVE_VARIABLES.fullmatch, step.env)) or not is_literal(*step.env.values()):
        return False
    if step.program == "set":
        return all(map(_HARMLESS_SET.fullmatch, step.words[1:]))
    if step.program == "exit":  # any other could cut the line short with success
        return step.gives_up
    return step.program == "echo" or is_literal(*step.words)


def relative(folder: str, root: str) -> str:
    return posixpath.normpath(folder.removeprefix(root).lstrip("/"))
