"""Stamping runs with their surroundings, and telling what has changed around one since."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property
from math import inf
from posixpath import basename
from typing import Any

from attrs import frozen

from upheld.domain.canonical import digest
from upheld.domain.contracts.inputs import undeclared
from upheld.domain.contracts.model import Check
from upheld.domain.evidence.history import Run
from upheld.domain.files import FileRole, role_of
from upheld.domain.private_state import STAMP, WRITTEN_BY_CHECKS
from upheld.domain.surroundings.relevance import bears_on, programs_of
from upheld.domain.surroundings.stamp import (
    Part,
    PartKind,
    Span,
    Stamp,
    digests_at,
    in_words,
    split_key,
)
from upheld.domain.surroundings.variables import Variables
from upheld.domain.surroundings.written import Written
from upheld.domain.verdicts import Grade
from upheld.engine.contents import ProjectFiles
from upheld.engine.context import Context
from upheld.engine.private_state import PrivateValue

_UNRECORDED = "surroundings that were not recorded"
_DISTURBED = "files that were written while it ran"


@frozen
class Shell:
    """The PATH and the variables of an agent's run, which may not be this process's."""

    search_path: str
    variables: Variables


class Stamps:
    """It looks at the disk once. Make a new one after anything has been run."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._disk = context.surroundings
        self._values = context.environment.variables() if context.environment else {}
        self._programs: dict[tuple[str, str], Sequence[Part]] = {}
        self._stamp_of: Callable[[str], Stamp | None] = cache(self._recall)
        self.files_naming: Callable[[str], Sequence[str]] = cache(self._search)
        self._has_changed = cache(self._disk.has_changed) if self._disk else lambda *_: False
        self._touched = cache(self._disk.touched) if self._disk else lambda _: ()

    # Making one

    @cached_property
    def place(self) -> str:
        """What a run's record holds in place of its stamp: a name for this clone."""
        return digest(["place", self._context.workspace.checkout().repository])[-12:]

    def take(self, check: Check, span: Span, shell: Shell | None, last: Run | None) -> Stamp:
        """For a run that has just ended. `last` is the check's run before it, on any tree."""
        trusted_until = span.ended if shell else inf  # nothing follows a run of our own
        shell = shell or self._own_shell()
        parts = self._parts(check, shell.search_path, ())
        written = (p.name for p in parts if p.kind is PartKind.BYTES and span.holds(p))
        touched = undeclared(check, sorted(written))
        before = last and self._stamp_of(last.pin.id)
        return Stamp(
            ended=span.ended,
            search_path=shell.search_path,
            variables=shell.variables,
            digests=digests_at(trusted_until, parts),
            touched=touched,
            is_disturbed=not {*touched} <= {*(before.touched if before else ())},
        )

    def of_the_present(self, check: Check) -> Stamp:
        """For a run in a copy, which takes its surroundings from the work tree."""
        shell, now = self._own_shell(), self._context.clock.now().timestamp()
        parts = self._parts(check, shell.search_path, ())
        return Stamp(
            ended=now,
            search_path=shell.search_path,
            variables=shell.variables,
            digests=digests_at(now, parts),
        )

    def keep(self, run: Run, stamp: Stamp) -> None:
        self._context.private(STAMP, run.pin.id).put(stamp.to_json())

    def note_what_it_wrote(self, check: Check, span: Span) -> None:
        written = self._written.after(check, span, self.ignored)
        if written != self._written:
            self._stored_written.put(written.to_json())
            self._written = written

    # Comparing one

    def is_from_elsewhere(self, run: Run) -> bool:
        """Such a run speaks of its maker's surroundings, and is believed as far as its key is."""
        if self._stamp_of(run.pin.id):
            return False
        if run.evidence.place:
            return run.evidence.place != self.place
        return run.pin.key != self._context.user().key

    def changes_since(self, run: Run, check: Check) -> list[str]:
        """What makes a run stale, in words. At the gate, the agent's own run keeps its shell."""
        return self._differences(run, check, in_its_shell=self._is_the_agents(run))

    def differences(self, run: Run, check: Check) -> list[str]:
        """The same, from what a run by this process would have."""
        return self._differences(run, check, in_its_shell=False)

    def changes_around(self, run: Run, check: Check) -> list[str]:
        """The same, for a run on other files than the work tree's."""
        return self._differences(run, check, in_its_shell=False, on_any_files=True)

    def are_alike(self, run: Run, fresh: Run, check: Check) -> bool:
        """Whether a run, perhaps on other files, had the surroundings of one that is not stale.

        Every stop asks this of earlier runs, so no folder of packages is walked for it.
        """
        if self._disk is None:
            return True
        if self.is_from_elsewhere(run) or self.is_from_elsewhere(fresh):
            return run.evidence.place == fresh.evidence.place

        def unlike(each: Run, *, in_its_shell: bool) -> list[str]:
            return self._differences(
                each, check, in_its_shell=in_its_shell, on_any_files=True, is_deep=False
            )

        is_same_shell = unlike(run, in_its_shell=False) == unlike(fresh, in_its_shell=False)
        return is_same_shell and not unlike(run, in_its_shell=True)

    def was_disturbed(self, run: Run) -> bool:
        stamp = self._stamp_of(run.pin.id)
        return bool(stamp and stamp.is_disturbed)

    def is_output_intact(self, check: Check) -> bool:
        """Whether the ignored files that a build wrote are as the checks left them."""
        return self._written.is_intact(check, self.ignored)

    @cached_property
    def ignored(self) -> Sequence[Part]:
        return self._disk.ignored() if self._disk else ()

    def _is_the_agents(self, run: Run) -> bool:
        agent = self._context.agent
        return bool(agent and run.evidence.grade is Grade.E2 and agent.was_there(run.time))

    def _differences(
        self,
        run: Run,
        check: Check,
        *,
        in_its_shell: bool,
        on_any_files: bool = False,
        is_deep: bool = True,
    ) -> list[str]:
        if self._disk is None or self.is_from_elsewhere(run):
            return []
        if (stamp := self._stamp_of(run.pin.id)) is None:
            return [_UNRECORDED]
        search_path = stamp.search_path if in_its_shell else self._values.get("PATH", "")
        parts = self._parts(check, search_path, stamp.names_of(PartKind.BYTES))
        keys = [
            key
            for key in stamp.differing(parts)
            if self._matters(check, key) and not (on_any_files and key.startswith(PartKind.BYTES))
        ]
        names = [] if in_its_shell else self._variables_unlike(stamp, check)
        found = [*in_words(keys), *(f"the variable {name}" for name in names)]
        found += [_DISTURBED] if stamp.is_disturbed and not on_any_files else []
        if is_deep and not found:
            found += in_words(self._edited_deep_down(check, stamp, parts))
        return [*dict.fromkeys(found)]

    def _matters(self, check: Check, key: str) -> bool:
        """Another check's output does only if tests reach for it."""
        kind, name = split_key(key)
        if kind is PartKind.TOP_FOLDER:  # a host's sandbox puts placeholders there for each command
            return self._context.sandbox is None
        if kind is PartKind.PACKAGES or not (writers := self._written.writers_of(key)):
            return True
        if not writers.isdisjoint(each.invocation for each in (check, *check.needs)):
            return False
        readers = self.files_naming(basename(name.rstrip("/"))) if check.name else ()
        return kind is PartKind.IGNORED_CODE and FileRole.TESTS in map(role_of, readers)

    def _variables_unlike(self, stamp: Stamp, check: Check) -> list[str]:
        def is_read(name: str) -> bool:
            is_in_line = re.search(rf"\$\{{?{re.escape(name)}\b", check.run)
            return bool(is_in_line) or not all(map(_reads_no_variable, self.files_naming(name)))

        differing = stamp.variables.differing(self._values, is_read)
        return [name for name in differing if name not in check.env]

    def _edited_deep_down(self, check: Check, stamp: Stamp, parts: Sequence[Part]) -> Iterator[str]:
        agent = self._context.agent
        if agent and not agent.may_have_written_since(stamp.ended):
            return
        for part in parts:
            since = max(stamp.ended, self._written.last_at(part.key))
            if (
                part.is_deep
                and self._matters(check, part.key)
                and self._has_changed(part.name, since)
            ):
                yield part.key
                return

    def _parts(self, check: Check, search_path: str, also: Collection[str]) -> list[Part]:
        if self._disk is None:
            return []
        if (check.invocation, search_path) not in self._programs:
            names = dict.fromkeys(programs_of(check, ProjectFiles(self._context.files).names))
            found = self._disk.programs(names, check.cwd, check.env.get("PATH", search_path))
            self._programs[check.invocation, search_path] = found
        around = (*self.ignored, *self._touched(tuple(also)))
        return [
            *self._programs[check.invocation, search_path],
            *(part for part in around if bears_on(check, part.kind, part.name)),
        ]

    def _own_shell(self) -> Shell:
        variables = Variables.of_values(self._context.entropy.token(16), self._values)
        return Shell(self._values.get("PATH", ""), variables)

    def _recall(self, pin: str) -> Stamp | None:
        stored = self._context.private(STAMP, pin).get()
        return Stamp.from_json(stored) if stored else None

    def _search(self, word: str) -> Sequence[str]:
        return self._disk.files_naming(word) if self._disk else ()

    @cached_property
    def _written(self) -> Written:
        return Written.from_json(self._stored_written.get() or {})

    @property
    def _stored_written(self) -> PrivateValue[Mapping[str, Any]]:
        return self._context.private(WRITTEN_BY_CHECKS, self._context.workspace.checkout().worktree)


def _reads_no_variable(path: str) -> bool:
    """Prose, or a hidden file such as CI's settings, which a check here does not run."""
    return role_of(path) is FileRole.PROSE or path.startswith(".")
