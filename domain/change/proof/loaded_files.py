"""Does any test load this file? Where there is no trace, a canary in it tells.

A canary that stays silent has two readings: no test loads the file, or the tests load another copy
of it, such as an installed one. It is the first if a canary fires in a file beside it, or if no
other file mentions it.
"""

import posixpath
from collections.abc import Collection, Iterator, Sequence

from upheld.domain.change.proof.canary import can_hold_canary, mark_of, with_canary
from upheld.domain.change.proof.experiment import marks_of
from upheld.domain.change.proof.mentions import Mentions
from upheld.domain.change.proof.model import NoAnswerError
from upheld.domain.change.proof.variants import CheckVariants, PartOfCheck, fails_beyond
from upheld.domain.change.trace.model import Trace
from upheld.domain.files import (
    FileRole,
    declares_dependencies,
    is_product,
    language_of,
    role_of,
)
from upheld.domain.trees import Variant
from upheld.domain.wording import listed

MAX_ROUNDS = 20  # the first canary to fire often ends the run, so each file may take a round
MAX_NEIGHBOURS = 20


class LoadedFiles:
    """What is known so far, for one check, of the changed source files."""

    def __init__(self, variants: CheckVariants) -> None:
        self.loaded: set[str] = set()
        self._variants = variants
        self._trace: Trace = {}
        self._mentions = Mentions(variants.experiments)
        self.candidates = [
            path
            for path in variants.change.source
            if can_hold_canary(path) and path not in variants.change.inert
        ]

    @property
    def worth_asking_about(self) -> list[str]:
        """Nobody expects a test to load an example, or a script for maintainers."""
        return [path for path in self.candidates if is_product(path)]

    def note_trace(self, trace: Trace) -> None:
        self._trace = trace
        self.loaded.update(p for p in self.candidates if p in trace and trace[p].is_reached)

    def note_red(self) -> None:
        """Tests that fail without the change need no canary, if it has only one source file."""
        if len(self._variants.change.source) == 1:
            self.loaded.update(self.candidates)

    def unloaded(self, paths: Collection[str], first: PartOfCheck | None) -> list[str]:
        """Those that no test loads. Raises NoAnswerError if that cannot be told of some."""
        traced = sorted({*paths}.intersection(self._trace) - self.loaded)
        if installed := [path for path in traced if self._trace[path].has_other_copy]:
            raise self._may_load_another_copy(installed)
        silent = self._silent({*paths}.difference(self._trace), first)
        folders = {posixpath.dirname(path) for path in silent if self._mentions.of_module(path)}
        for folder in sorted(folders):
            here = [path for path in silent if posixpath.dirname(path) == folder]
            if not self._loads_files_beside(here, silent):
                raise self._may_load_another_copy(here)
        return [*traced, *silent]

    def require_own_code(self, first: PartOfCheck | None) -> None:
        """Raises NoAnswerError unless the check runs the copy's source, if it runs any at all."""
        untraced = [path for path in self.candidates if path not in self._trace]
        if untraced and not self.loaded:
            self.loaded |= self._fired(untraced, first or self._variants.everything)
        if not self.loaded:
            self.unloaded(self.candidates, first)

    def _silent(self, paths: Collection[str], first: PartOfCheck | None) -> list[str]:
        rounds, waiting = 0, sorted(set(paths) - self.loaded)
        for selection in filter(None, (first, self._variants.everything)):
            while waiting and (fired := self._fired(waiting, selection)):
                self.loaded |= fired
                rounds, waiting = rounds + 1, sorted(set(waiting) - fired)
                if waiting and rounds >= MAX_ROUNDS:
                    raise NoAnswerError(
                        f"Whether any test loads {listed(waiting, 3)} was not asked, since "
                        f"{MAX_ROUNDS} runs had gone on other files.",
                        "Prove a smaller change.",
                    )
        return waiting

    def _fired(self, paths: Sequence[str], selection: PartOfCheck) -> set[str]:
        variants = self._variants
        contents = variants.experiments.contents(paths)
        rewritten = {path: with_canary(path, each) for path, each in contents.items() if each}
        variant = Variant(variants.change.tree, rewritten=rewritten)
        purpose = f"with a canary in {listed(paths, 2)}"
        run = variants.run_as_far_as_allowed(selection, variant, purpose)
        fired = {path for path in paths if mark_of(path) in marks_of(run).canaries}
        if not fired:
            variants.require_no_more_skips(run)
        if not fired and selection.is_whole and fails_beyond(run.evidence, variants.actual):
            variants.agreeing(selection)
            raise NoAnswerError(
                f"A canary in {listed(paths, 3)} made `{variants.check.name}` fail without showing "
                "itself, so it is not known whether the tests load that code.",
                "If the check lints before it tests, make the linter a check of its own.",
            )
        return fired

    def _loads_files_beside(self, paths: Sequence[str], silent: Collection[str]) -> bool:
        """Whether tests load the nearest files of the same package."""
        for folder in self._folders_of_package(paths[0]):
            inside = f"{folder}/" if folder else ""
            if any(_is_alike(path, paths[0]) and path.startswith(inside) for path in self.loaded):
                return True
            beside = [
                path
                for path in sorted(self._variants.experiments.paths())
                if posixpath.dirname(path) == folder and path not in silent
                if _is_alike(path, paths[0]) and role_of(path) is FileRole.SOURCE
            ]
            if beside and self._fired(beside[:MAX_NEIGHBOURS], self._variants.everything):
                return True
        return False

    def _folders_of_package(self, path: str) -> Iterator[str]:
        """Those around it, up to the manifest. Beside the manifest lie scripts, not the package."""
        tops = {
            posixpath.dirname(p)
            for p in self._variants.experiments.paths()
            if declares_dependencies(p)
        }
        yield (folder := posixpath.dirname(path))
        while folder and folder not in tops:
            folder = posixpath.dirname(folder)
            if folder and folder not in tops:
                yield folder

    def _may_load_another_copy(self, paths: Sequence[str]) -> NoAnswerError:
        return NoAnswerError(
            f"In the copy, `{self._variants.check.name}` loads neither {listed(paths, 3)} nor any "
            "file near it. Either no test does, or the tests load an installed or built version.",
            "Install the project as editable, or name its build in the check's `needs`. "
            "Then run `upheld prove --rerun`.",
        )


def _is_alike(path: str, other: str) -> bool:
    return language_of(path) == language_of(other)
