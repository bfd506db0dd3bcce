"""A test check without the linters that its line runs first. They would object to a probe."""

import posixpath
import re

from attrs import evolve

from upheld.domain.contracts.model import Check
from upheld.domain.evidence.record import Kind
from upheld.domain.shell.steps import sole_step
from upheld.domain.tools.commands import invocation_of
from upheld.domain.tools.invocation import Invocation
from upheld.domain.tools.npm import outside_a_script
from upheld.domain.tools.tasks import TextOf, read_task, trace_in_project

_NOT_A_PLAIN_CHAIN = r"[;|<>$`(#\n]|(?<!&)&(?!&)|\bcd "


def tests_alone(check: Check, text_of: TextOf) -> Check:
    """The check itself, unless it is a plain chain, or a package's script that is one."""
    steps = _steps(check, text_of)
    kept = [step for step in steps if not _only_reads_the_code(step, check.cwd, text_of)]
    return evolve(check, run=" && ".join(kept)) if 0 < len(kept) < len(steps) else check


def _steps(check: Check, text_of: TextOf) -> list[str]:
    if (step := sole_step(check.run)) is None:
        return _links(check.run)
    task = invocation_of(step.words)
    match task.essential_words:
        case ["npm" | "pnpm" | "yarn" | "bun" as manager, "run", _] if not step.env:
            script = read_task(task, text_of(posixpath.normpath(f"{check.cwd}/package.json")) or "")
            line = " && ".join(recipe.text for recipe in script.recipes) if script else ""
            return [outside_a_script(manager, link) for link in _links(line)]
    return []


def _links(line: str) -> list[str]:
    links = [each.strip() for each in line.split("&&")]
    is_plain = not re.search(_NOT_A_PLAIN_CHAIN, line) and all(map(sole_step, links))
    return links if is_plain else []


def _only_reads_the_code(step: str, folder: str, text_of: TextOf) -> bool:
    checkers = [each.checker for each in trace_in_project(step, folder, text_of).commands]
    return bool(checkers) and all(each and _emits_nothing(each) for each in checkers)


def _emits_nothing(checker: Invocation) -> bool:
    may_compile = checker.name[0].endswith(("tsc", "tsgo"))
    if checker.kind is Kind.TYPES:
        return not may_compile or "--noEmit" in checker.words
    return checker.kind is Kind.LINT
