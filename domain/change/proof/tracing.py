"""Did tests run the change? The check's own run tells, or else a run with probes in a copy.

The likeliest tests are traced first, and more only while a changed function has not been entered.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from posixpath import basename

from attrs import evolve

from upheld.domain.canonical import escaped
from upheld.domain.change.proof.experiment import ExperimentRunner
from upheld.domain.change.proof.mentions import Mentions
from upheld.domain.change.proof.model import NoAnswerError, note, shown
from upheld.domain.change.proof.split import SplitChange
from upheld.domain.change.proof.variants import CheckVariants, PartOfCheck
from upheld.domain.change.trace.changed import ChangedCode, changed_code
from upheld.domain.change.trace.execution import (
    Execution,
    execution_of,
    tests_reaching,
    unentered,
)
from upheld.domain.change.trace.model import FileTrace, Trace, TracedTest, merged
from upheld.domain.change.trace.outline import (
    can_be_watched,
    has_statements,
    is_only_types,
    with_probes,
)
from upheld.domain.change.trace.subjects import MOST_WATCHED, is_to_be_opened, is_to_be_run
from upheld.domain.files import FileRole, is_product, is_program, role_of
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.tools import failing_tests
from upheld.domain.trees import Variant
from upheld.domain.wording import listed

_QUICK_SUITE_MS = 3000  # starting it twice would cost more than running it all
_STARTS_BY_ITSELF = rb"\A#!|__name__ *== *.__main__.|require\.main *=="


class Tracing:
    """What the test checks run of one change, as far as they have been asked."""

    def __init__(self, experiments: ExperimentRunner, change: SplitChange) -> None:
        self.trace: Trace = {}
        self._obstacles: list[Finding] = []  # why some tests were not traced
        self._experiments = experiments
        self._change = change
        self._is_partial = False
        self._followed: set[str] = set()  # files that some test check depends on
        self._may_be_cut_short: set[str] = set()  # files whose tests may not have loaded
        self._mentions = Mentions(experiments)

    @cached_property
    def subjects(self) -> list[str]:
        """The changed files that can be watched, and that tests should run or open."""
        return [*self._code, *filter(can_be_watched, self._to_be_opened)][:MOST_WATCHED]

    @property
    def execution(self) -> Execution:
        counted = {path: code for path, code in self._code.items() if not self._is_aside(path)}
        return execution_of(counted, self.trace, is_partial=self._is_partial)

    @property
    def counted(self) -> set[str]:
        """The files whose changed statements the execution counts."""
        return {path for path, code in self._code.items() if code.statements and path in self.trace}

    @property
    def unused_additions(self) -> list[str]:
        """If all that the change does is to add functions which only tests name, those."""
        codes = [self._code.get(path) for path in self._change.source]
        if not all(code and code.is_only_new_functions for code in codes):
            return []
        added = [each for code in filter(None, codes) for each in code.functions]
        # A method, or a function with a decorator, may be called without its name.
        is_unused = all(
            each.name.isidentifier()
            and not each.signature
            and self._mentions.in_source(each.name) == 1
            for each in added
        )
        return [each.name for each in added] if is_unused else []

    def follow(self, variants: CheckVariants) -> Trace:
        """Trace one more check, and give its own trace."""
        paths = [path for path in self.subjects if path in variants.change.files]
        self._followed.update(paths)
        if any(not test.name for test in failing_tests(variants.actual.counts)):
            self._may_be_cut_short.update(paths)
        own = self._experiments.own_trace(variants.check) if paths else {}
        trace = {path: own[path] for path in paths if path in own}
        unwatched = [path for path in paths if path not in own]
        self.trace = merged([self.trace, trace])
        # No run is needed to learn that nothing opens a file which nothing names.
        unnamed = [p for p in unwatched if not (is_program(p) or self._mentions.of_data(p))]
        self.trace = merged([self.trace, dict.fromkeys(unnamed, FileTrace())])
        if unwatched := [path for path in unwatched if path not in unnamed]:
            trace |= self._in_a_copy(variants, unwatched)
        return trace

    def tests_reaching(self, variants: CheckVariants, trace: Trace) -> frozenset[TracedTest] | None:
        """None unless the trace accounts for all the source that the check depends on."""
        tests: frozenset[TracedTest] = frozenset()
        for path in variants.change.source:
            some = tests_reaching(self._code.get(path), trace[path]) if path in trace else None
            if some is None:
                return None
            tests |= some
        return tests

    def findings(self) -> Iterator[Finding]:
        for path in sorted(self.trace.keys() - self._may_be_cut_short):
            if not self._is_aside(path):
                yield from self._on_file(path, self.trace[path])
        if aside := [*map(escaped, filter(self._is_aside, sorted(self.trace)))]:
            yield note(f"No test runs {listed(aside, 3)}, on which nothing depends.")
        execution = self.execution
        if any(each.ran for each in execution.statements):
            tests = "The likely tests" if execution.is_of_likely_tests else "Tests"
            yield shown(FindingKind.CODE_RUN, f"{tests} {execution.in_words}.")
        if untraced := [
            escaped(p) for p in self._code if p not in self.trace and self._is_asked(p)
        ]:
            why = self._obstacles[0] if self._obstacles else None
            is_only_unrun = why is not None and why.kind is FindingKind.NOT_RUN
            yield Finding(
                kind=FindingKind.NOT_RUN if is_only_unrun else FindingKind.NOT_TRACED,
                reason=f"It is not known which statements of {listed(untraced, 3)} the tests run. "
                + (why.reason if why else "They did not load the probes."),
                advice=why.advice if why else "",
                names=tuple(untraced),
            )

    def _is_asked(self, path: str) -> bool:
        return path in self._followed and is_product(path)

    def _on_file(self, path: str, file: FileTrace) -> Iterator[Finding]:
        place, no_test = escaped(path), "No likely test" if self._is_partial else "No test"
        if file.has_other_copy and not file.is_reached:
            yield Finding(
                kind=FindingKind.OTHER_COPY_TESTED,
                file=place,
                names=(place,),
                reason=f"The tests ran another copy of {place}, which lacks the change.",
                advice="Install the project as editable, or name its build in the check's `needs`.",
            )
        elif path in self._code and file.is_reached:
            for each in unentered(self._code[path], file):
                name = escaped(each.name) + ("" if each.name.endswith(")") else "()")
                yield Finding(
                    kind=FindingKind.CODE_UNRUN,
                    file=place,
                    line=each.line,
                    names=(name,),
                    reason=f"{no_test} runs {name}.",
                )
        elif path in self._code:
            reason = f"{no_test} loads {place}."
            yield Finding(kind=FindingKind.FILE_UNTESTED, file=place, names=(place,), reason=reason)
        elif not file.is_reached:
            reason = f"Not checked: {place} (opened by {no_test.lower()})"
            yield Finding(kind=FindingKind.NOT_CHECKED, file=place, names=(place,), reason=reason)

    def _in_a_copy(self, variants: CheckVariants, paths: Sequence[str]) -> Trace:
        trace: Trace = {}
        if not self._lacking(paths):
            return trace  # another check has run it all
        for selection in self._widening(variants, paths):
            try:
                trace = merged([trace, self._run(variants, selection, paths)])
            except NoAnswerError as error:
                if selection.is_whole:
                    self._obstacles.append(error.doubt)
                continue
            self.trace = merged([self.trace, trace])
            if selection.is_whole:
                return trace
            if not self._lacking(paths):
                break
        self._is_partial |= bool(trace)
        return trace

    def _widening(self, variants: CheckVariants, paths: Sequence[str]) -> Iterator[PartOfCheck]:
        """The changed tests, then those that name a changed file, then all."""
        if 0 < variants.actual.ending.duration_ms < _QUICK_SUITE_MS:
            yield variants.everything
            return
        changed = variants.change.changed_tests.new_files
        if changed and (first := variants.select(changed)) and not first.is_whole:
            yield first
        naming = sorted(self._mentions.tests_naming(self._lacking(paths)) - {*changed})
        if naming and (second := variants.select(naming)) and not second.is_whole:
            yield second
        yield variants.everything

    def _run(self, variants: CheckVariants, selection: PartOfCheck, paths: Sequence[str]) -> Trace:
        contents = {path: self._change.files[path].contents[1] for path in paths}
        probed = {path: text for path in paths if (text := with_probes(path, contents[path]))}
        plain = variants.experiment(selection, variants.change.whole, "with probes")
        variant = Variant(variants.change.tree, rewritten=probed)
        run = self._experiments.run(evolve(plain, variant=variant, watched=contents))
        variants.require_not_blocked(run, "with probes")
        variants.require_no_more_skips(run)
        if not variants.agrees(run.evidence, is_all=selection.is_whole):
            raise NoAnswerError(
                f"`{variants.check.name}` ends otherwise with probes. {run.outcome.reason}",
                f"See `upheld show {run.pin.id[:12]}`. If the check lints before it tests, make "
                "the linter a check of its own.",
            )
        trace = self._experiments.trace_of(run) or {}
        if any(trace[p].is_reached or trace[p].has_other_copy for p in probed if p in trace):
            return trace
        # Probes that are text cannot report from a browser. A canary tells if that is why.
        return {p: file for p, file in trace.items() if p not in probed or self._is_aside(p)}

    def _lacking(self, paths: Collection[str]) -> list[str]:
        """Those for which it is worth tracing more tests."""

        def lacks(path: str, file: FileTrace) -> bool:
            if file.is_reached:
                return path in self._code and bool(unentered(self._code[path], file))
            return not (file.has_other_copy or self._is_aside(path))

        return [path for path in paths if lacks(path, self.trace.get(path, FileTrace()))]

    def _is_aside(self, path: str) -> bool:
        """Whether it is an example or a script, which nobody expects a test to load."""
        if self.trace.get(path, FileTrace()).is_reached:
            return False
        if not is_product(path):
            return role_of(path) is FileRole.SOURCE
        is_script = re.search(_STARTS_BY_ITSELF, self._change.files[path].contents[1])
        return bool(is_script) and not self._mentions.of_module(path)

    @cached_property
    def _code(self) -> Mapping[str, ChangedCode]:
        change = self._change
        files = (change.files[path] for path in change.source if path not in change.inert)
        return {
            file.path: changed_code(file)
            for file in files
            if is_to_be_run(file.path) and has_statements(file.path) and file.is_handwritten
            if not is_only_types(file.path, file.contents[1])
        }

    @property
    def _to_be_opened(self) -> list[str]:
        """What a generated file names as its source is examined through that file."""
        files = self._change.files.values()
        headings = b"".join(file.contents[1][:500] for file in files if not file.is_handwritten)
        return [
            file.path
            for file in files
            if is_to_be_opened(file.path) and file.after and file.is_handwritten
            if basename(file.path).encode(errors="surrogateescape") not in headings
        ]
