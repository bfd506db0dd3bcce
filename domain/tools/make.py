"""make, and the one reader of Makefiles. It follows rules and plain variables, and no more."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from attrs import evolve

from upheld.domain.evidence.record import Kind
from upheld.domain.tools.invocation import Invocation
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.task_files import job_proposals
from upheld.domain.tools.tool import Options, Recipe, Task, Tasks, Tool

_FILES = ("GNUmakefile", "makefile", "Makefile")
_VARIABLE = r" *(?:export |override )?([\w.]+)\s*([:?+]*)=(.*)"
_RULE = r" *([^\s:#=][^:#=]*)::?([^;#]*)(?:;(.*))?"
_USE = r"\$\$|\$[({]([^(){}]*)[)}]"
# With these, a makefile's text no longer says what a target does.
_INDIRECT = (
    r"(?m)^[ \t]*(?:-?include|sinclude|if\w*|define|\.IGNORE|(?:export )?(?:MAKEFLAGS|SHELL))\b"
)
_LONGEST_LINE = 20_000
_MOST_EXPANSIONS = 3
_MOST_EXPANDED_CHARS = 2 << 20  # after so many, variables are left unknown


class _Makefile:
    def __init__(self, text: str) -> None:
        self.variables = {"MAKE": "make"}
        self.needs: dict[str, list[str]] = defaultdict(list)  # every target's prerequisites
        self.lines: dict[str, list[str]] = defaultdict(list)  # every target's recipe
        self.is_indirect = bool(re.search(_INDIRECT, text))
        self.with_own_variables: set[str] = set()
        self._expanded_chars = 0
        targets: list[str] = []
        for line in text.replace("\\\n", " ").splitlines():
            if line.startswith("\t"):
                for target in targets:
                    self.lines[target].append(line)
            elif variable := re.match(_VARIABLE, line):
                self._assign(*variable.groups())
            elif rule := re.match(_RULE, line):
                targets = self._expanded(rule[1]).split()
                self._add_rule(targets, rule[2], rule[3])

    def task(self, targets: Sequence[str]) -> Task:
        default = [name for name in self.needs if not name.startswith(".")][:1]
        reached = list(dict.fromkeys(targets or default))
        seen = set(reached)
        for target in reached:  # grows as it goes
            new = [name for name in dict.fromkeys(self.needs.get(target, ())) if name not in seen]
            reached += new
            seen.update(new)
        # A rule for `%` serves each target that has no rule of its own.
        if "%" in self.needs and not self.needs.keys() >= set(targets):
            reached.append("%")
        lines = [line for target in reached for line in self.lines.get(target, ())]
        lines = [line for line in lines if line.partition("#")[0].strip()]
        is_plain = len(reached) == 1 and seen.isdisjoint(self.with_own_variables)
        is_exact = is_plain and not self.is_indirect and "$" not in "".join(lines)
        return Task([self._recipe(line) for line in lines], is_exact)

    def _assign(self, name: str, operator: str, value: str) -> None:
        earlier = self.variables.get(name, "") if operator == "+" else ""
        self.variables[name] = f"{earlier} {value.partition('#')[0]}".strip()[:_LONGEST_LINE]

    def _add_rule(self, targets: list[str], needs: str, recipe: str | None) -> None:
        if "=" in needs:  # `test: CI = 1`
            self.with_own_variables.update(targets)
            return
        prerequisites = self._expanded(needs).split()
        for target in targets:
            self.needs[target] += prerequisites
            self.lines[target] += [recipe] if recipe else []

    def _recipe(self, line: str) -> Recipe:
        command = line.lstrip("\t @+-")
        is_masked = "-" in line.removesuffix(command) or ".IGNORE" in self.needs
        # What is left is not known here, and is passed on as a variable that the shell lacks.
        text = re.sub(_USE, _for_the_shell, self._expanded(command))
        shell = self.variables.get("SHELL", "") + self.variables.get(".SHELLFLAGS", "")
        return Recipe(f"set -o pipefail; {text}" if "pipefail" in shell else text, is_masked)

    def _expanded(self, text: str) -> str:
        def value(use: re.Match[str]) -> str:
            known = self.variables.get(use[1] or "", use[0])
            self._expanded_chars += len(known)
            return known if self._expanded_chars <= _MOST_EXPANDED_CHARS else use[0]

        for _ in range(_MOST_EXPANSIONS):
            text = re.sub(_USE, value, text[:_LONGEST_LINE])
        return text[:_LONGEST_LINE]


def _for_the_shell(use: re.Match[str]) -> str:
    return "$" if use[0] == "$$" else "${" + re.sub(r"\W", "_", use[1]) + "}"


def _read(text: str, command: Invocation) -> Task:
    task = _Makefile(text).task(command.jobs)
    return evolve(task, is_exact=task.is_exact and len(command.words) == 2 and bool(command.jobs))


def _propose(folder: Folder) -> Iterator[Proposal]:
    file = next(filter(folder.has, _FILES), "")
    targets = _Makefile(folder.text(file)).needs if file else {}
    yield from job_proposals(folder, "make", file, targets)
    if "check" in targets:  # GNU's name for the tests
        source = f"`check` in {folder.path_of(file)}"
        yield Proposal("make", Kind.TESTS, "make check", fills_gap=True, source=source)


TOOLS = (
    Tool(
        "make",
        tasks=Tasks(
            _FILES,
            file_option="-f",
            folder_option="-C",
            read=_read,
            nothing_done=r"g?make\S*: (?:\S+ is up to date|Nothing to be done for \S+)\.",
        ),
        options=Options(
            cosmetic="-s|--silent|--no-print-directory",
            idle="-[a-z]*[intqv][a-z]*|--just-print|--ignore-errors",
        ),
        propose=_propose,
    ),
)
