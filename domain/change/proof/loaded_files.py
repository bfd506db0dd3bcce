"""Does any test load this file? Where there is no trace, a canary in it tells.

A canary that stays silent has two readings: no test loads the file, or the tests load another copy
of it, such as an installed one. Only if no other file mentions it is it surely the first.
"""

from collections.abc import Collection, Sequence

from upheld.domain.change.proof.canary import can_hold_canary, mark_of, with_canary
from upheld.domain.change.proof.experiment import marks_of
from upheld.domain.change.proof.mentions import Mentions
from upheld.domain.change.proof.model import NoAnswerError
from upheld.domain.change.proof.variants import CheckVariants, PartOfCheck, fails_beyond
from upheld.domain.change.trace.model import Trace
from upheld.domain.files import is_product
from upheld.domain.trees import Variant
from upheld.domain.wording import listed

MAX_ROUNDS = 20  # the first canary to fire often ends the run, so each file may take a round


class LoadedFiles:
    """What is known so far, for one check, of the changed source files."""

    def __init__(self, variants: CheckVariants) -> None:
        self.loaded: set[str] = set()
        self._variants = variants
        self._trace: Trace = {}
        self._has_canary_fired = False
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
        silent = self.silent(paths, first)
        doubtful = [*filter(self._may_have_another_copy, silent)]
        if doubtful and not self.loaded:
            raise self._may_load_another_copy(doubtful)
        return silent

    def require_own_code(self, first: PartOfCheck | None) -> None:
        """Raises NoAnswerError unless the check runs the copy's source, if it runs any at all."""
        untraced = [path for path in self.candidates if path not in self._trace]
        if untraced and not self.loaded:
            self.loaded |= self._fired(untraced, first or self._variants.everything)
        if not self.loaded:
            self.unloaded(self.candidates, first)

    def require_no_equal_copy(self, first: PartOfCheck) -> None:
        """A trace takes an installed copy with the same content for the file. A canary does not."""
        traced = sorted(self.loaded & self._trace.keys())
        if traced and not self._has_canary_fired:
            selections = (first, self._variants.everything)
            self._has_canary_fired = any(self._fired(traced, each) for each in selections)
            if not self._has_canary_fired:
                raise self._may_load_another_copy(traced)

    def silent(self, paths: Collection[str], first: PartOfCheck | None) -> list[str]:
        """Those that the tests do not load, though they may load a copy."""
        rounds, waiting = 0, sorted(set(paths) - self.loaded - self._trace.keys())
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
        return sorted(set(paths) - self.loaded)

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

    def _may_have_another_copy(self, path: str) -> bool:
        if path in self._trace:
            return self._trace[path].has_other_copy
        return self._mentions.of_module(path)

    def _may_load_another_copy(self, paths: Sequence[str]) -> NoAnswerError:
        return NoAnswerError(
            f"In the copy, `{self._variants.check.name}` does not load {listed(paths, 3)}. "
            "Either no test uses that, or the tests load an installed or built version.",
            "Install the project as editable, or name its build in the check's `needs`. "
            "Then run `upheld prove --rerun`.",
        )
