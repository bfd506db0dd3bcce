"""A check's own script, followed through make, package scripts and shell, and made to do less."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from upheld.domain.change.weakening.selection import Selection, narrowings
from upheld.domain.contracts.model import Check
from upheld.domain.evidence.record import Kind
from upheld.domain.files import TASK_FILES, text_of
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.tools.invocation import Invocation
from upheld.domain.tools.tasks import FinalCommand, Trace

_MOST_COMPARED = 100  # commands, each against each


def narrowed(
    before: Mapping[str, bytes], after: Mapping[str, bytes], checks: Sequence[Check]
) -> Iterator[Finding]:
    for check in checks:
        old, new = _trace(check.run, check.cwd, before), _trace(check.run, check.cwd, after)
        yield from _compare(check.run, old, new)
        if not old.lacks_file:
            continue
        # An unchanged script hides what it calls, so go by the names that such things have.
        for path in sorted((before.keys() & after.keys()) - set(old.files)):
            folder, name = posixpath.split(path)
            if run := _usual_line(name):
                yield from _compare(run, _trace(run, folder, before), _trace(run, folder, after))


def _usual_line(name: str) -> str | None:
    """The line by which a file of this name would run the tests."""
    if name in TASK_FILES:
        return f"{TASK_FILES[name].name} test"
    return f"./{name}" if re.fullmatch(r"(run[-_]?)?tests?\.sh", name) else None


def _trace(line: str, folder: str, files: Mapping[str, bytes]) -> Trace:
    return Trace(line, folder, lambda path: text_of(files[path]) if path in files else None)


def _compare(run: str, old: Trace, new: Trace) -> Iterator[Finding]:
    if not old.files:
        return
    if old.is_past_limit or new.is_past_limit:
        is_same = old.commands == new.commands and old.is_past_limit == new.is_past_limit
        details = [] if is_same else ["there is too much to follow, so read the change"]
    else:
        details = [
            *_lost_failures(old.commands, new.commands),
            *_shortened(old.commands, new.commands),
            *_narrowed_tools(old.commands, new.commands),
        ]
    for detail in details:
        yield Finding(
            kind=FindingKind.SCRIPT_NARROWED, file=old.files[-1], reason=f"in `{run}`, {detail}"
        )


def _lost_failures(old: Sequence[FinalCommand], new: Sequence[FinalCommand]) -> Iterator[str]:
    """Commands whose failure is now ignored, or that were dropped with nothing in their place."""
    names_before, names_after = set(map(_name, old)), set(map(_name, new))
    heeded = names_before - {_name(command) for command in old if command.is_masked}
    for command in new:
        if command.is_masked and _name(command) in heeded:
            yield f"a failure of `{_name(command)}` is now ignored"
    if names_after < names_before:
        for command in old:
            if _name(command) not in names_after and (_checker(command) or not new):
                yield f"`{_name(command)}` no longer runs"


def _narrowed_tools(old: Sequence[FinalCommand], new: Sequence[FinalCommand]) -> Iterator[str]:
    was, now = Selection(), Selection()
    for checker in filter(None, map(_checker, old)):
        was.add_command(checker)
    for command in new:
        # One that is new only adds to what is checked.
        if (added := _checker(command)) and _name(command) in was.included:
            now.add_command(added)
    return narrowings(was, now)


def _shortened(old: Sequence[FinalCommand], new: Sequence[FinalCommand]) -> Iterator[str]:
    """A project's own test runner, given only some of the operands that it had."""
    for was in old[:_MOST_COMPARED]:
        if _checker(was) or was in new:
            continue
        for now in new[:_MOST_COMPARED]:
            lost = set(was.words) - set(now.words)
            is_same_program = now.words[:2] == was.words[:2] and len(now.words) > 2
            is_shorter = set(now.words) < set(was.words) and "install" not in now.words
            if is_same_program and is_shorter and not any(word.startswith("-") for word in lost):
                yield f"`{' '.join(now.words)}` has fewer arguments"


def _checker(command: FinalCommand) -> Invocation | None:
    """The runner, linter or type checker that it starts. A build's arguments select no tests."""
    checker = command.checker
    return checker if checker and checker.tool and checker.tool.kind is not Kind.BUILD else None


def _name(command: FinalCommand) -> str:
    checker = _checker(command)
    return checker.tool.name if checker and checker.tool else " ".join(command.words)
