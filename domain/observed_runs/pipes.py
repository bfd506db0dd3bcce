"""When the exit code is hidden: whether what is left of the output is the runner's whole word."""

import re
from collections.abc import Sequence

from attrs import frozen

from upheld.domain.evidence.record import Counts, Kind
from upheld.domain.shell.steps import Step
from upheld.domain.shell.words import MARK, is_literal
from upheld.domain.tools import read_output
from upheld.domain.tools.commands import ToolCommand
from upheld.domain.tools.registry import BY_RUNNER, TOOLS

_MAX_SUMMARY_CHARS = 300
_PRINTERS = [part for tool in TOOLS for part in (tool.results, tool.tasks) if part]
# What may follow a summary: nothing, the figures of `time`, or a tool's own last words.
_AFTERWORD = "|".join([r"|(?:real|user|sys)\s.*", *(part.afterword for part in _PRINTERS)])
# Ways to fail that no count shows.
_TROUBLE = "|".join(
    [
        r"error\b|Killed|Terminated|Segmentation fault|Fatal Python error",
        *(part.trouble for part in _PRINTERS),
    ]
)
_THRESHOLD = re.compile(r"--(?:cov-fail-under|coverage).*")
_STATUS = re.compile(rf"{MARK}\$(?:\?|\{{\?\}}|\{{PIPESTATUS\[0\]\}}){MARK}")
_TAIL = re.compile(r"(?:-|-n ?|--lines[= ])(\d{1,9})")
_TAIL_DEFAULT = 10
_GREP_OPTIONS = re.compile(r"-[Eia]+|--color=never|--line-buffered")
_SILENT = frozenset({"cd", "exit", "export", "set", "true", ":", "sleep", "source", "."})
_LISTINGS = frozenset({"pwd", "ls", "wc"})
_GIT_BRIEFS = frozenset({"--stat", "--shortstat", "--name-only", "--name-status", "--oneline"})


@frozen(kw_only=True)
class View:
    """What the filters after a command let through."""

    last_lines: int | None = None
    searched: bool = False

    def is_whole(self, text: str) -> bool:
        uncut = self.last_lines is None or len(text.split("\n")) < self.last_lines
        return uncut and not self.searched


def view_through(filters: Sequence[Sequence[str]]) -> View | None:
    """None if any of them could alter a summary, or drop the news of a failure."""
    limits, searched = [], False
    for words in filters:
        program, *arguments = words or [""]  # a redirection alone has no words
        if program == "tail" and (limit := _TAIL.fullmatch(" ".join(arguments))):
            limits.append(int(limit[1]))
        elif program == "tail" and not arguments:
            limits.append(_TAIL_DEFAULT)
        elif program in ("grep", "egrep") and _keeps_failures(program, arguments):
            searched = True
        elif program != "tee" and (program != "cat" or arguments):
            return None
    return View(last_lines=min(limits, default=None), searched=searched)


def cannot_forge(read_only_steps: Sequence[Step]) -> bool:
    """Whether nothing that these steps print could be taken for part of a summary."""
    if not all(map(_prints_no_content, read_only_steps)):
        return False
    echoed = "\n".join(_echoed(read_only_steps))
    return is_literal(echoed) and read_output(echoed.encode()).counts is None


def is_final(
    counts: Counts,
    text: str,
    run: Step,
    command: ToolCommand,
    view: View,
    read_only_steps: Sequence[Step],
) -> bool:
    """Whether these counts are all that the run had to say."""
    if not counts.failed and _contradicted(text, run, read_only_steps):
        return False
    results = BY_RUNNER.get(counts.runner)
    own = command.tool.results if command.tool and command.direct else None
    is_own = own is not None and own.runner == counts.runner
    if results is None or not results.final_line:  # it prints a summary for each package
        return is_own and view.is_whole(text) and "timeout" not in run.wrappers
    later = lines_after_summary(counts, text)
    if later is None:
        return False
    if is_own:
        return not view.searched or results.fits_one_line
    # A script may run several things: all its output must be here, and the summary must end it.
    if command.kind is not Kind.TESTS:
        return False
    after = set(later) - set(_echoed(read_only_steps))
    ends = bool(counts.failed) or all(re.fullmatch(_AFTERWORD, line) for line in after)
    return ends and view.is_whole(text) and "timeout" not in run.wrappers


def lines_after_summary(counts: Counts, text: str) -> list[str] | None:
    """None unless the text holds exactly one summary of a whole run."""
    results = BY_RUNNER.get(counts.runner)
    if results is None or not results.final_line:
        return None
    lines = [line[:_MAX_SUMMARY_CHARS].rstrip() for line in text.split("\n")]
    finals = [at for at, line in enumerate(lines) if re.fullmatch(results.final_line, line)]
    return lines[finals[0] + 1 :] if len(finals) == 1 else None


def _contradicted(text: str, run: Step, read_only_steps: Sequence[Step]) -> bool:
    statuses = [step for step in read_only_steps if any(map(_STATUS.search, step.words))]
    shown = {line.strip() for line in text.split("\n")}
    if not shown.issuperset(_echoed(statuses)):
        return True
    has_trouble = re.search(f"(?m)^(?:{_TROUBLE})", text) is not None
    return has_trouble or any(map(_THRESHOLD.fullmatch, run.words))


def _echoed(steps: Sequence[Step]) -> list[str]:
    """What each `echo` prints if all has gone well."""
    texts = [" ".join(step.words[1:]) for step in steps if step.program == "echo"]
    return [_STATUS.sub("0", text).strip() for text in texts]


def _prints_no_content(step: Step) -> bool:
    arguments = step.words[1:]
    if step.program == "echo":
        has_option = bool(arguments) and re.fullmatch(r"-[neE]+", arguments[0]) is not None
        return not (has_option or step.patterns or step.piped or "\\" in "".join(arguments))
    if step.program == "git":
        brief = arguments[:1] == ("status",) or not _GIT_BRIEFS.isdisjoint(arguments)
        return brief and {"-p", "-v"}.isdisjoint(arguments)
    return step.program in _SILENT | _LISTINGS


def _keeps_failures(program: str, arguments: list[str]) -> bool:
    options = [word for word in arguments if _GREP_OPTIONS.fullmatch(word)]
    patterns = [word for word in arguments if word not in options]
    if len(patterns) != 1 or patterns[0].startswith("-"):
        return False
    extended = program == "egrep" or any("E" in option for option in options)
    pattern = patterns[0].removeprefix("(").removesuffix(")") if extended else patterns[0]
    alternatives = pattern.split("|" if extended else "\\|")
    return "(" not in pattern and not {"failed", "fail"}.isdisjoint(alternatives)
