"""The part of a slow check that is likeliest to fail: its changed and last-failing test files."""

import posixpath
from collections.abc import Collection

from attrs import evolve

from upheld.domain.contracts.model import Check
from upheld.domain.contracts.narrowing import narrowed
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.history import newest_settled
from upheld.domain.files import can_be_run_alone
from upheld.domain.tools import failing_tests
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed
from upheld.engine.check_status import CheckStatus
from upheld.engine.contents import ProjectFiles
from upheld.engine.context import Context


class FirstFiles:
    """`part` is the check for those files alone. It is None if there is no such thing."""

    def __init__(
        self,
        context: Context,
        status: CheckStatus,
        check: Check,
        tree: str,
        changed: Collection[str],
    ) -> None:
        paths = {entry.path for entry in status.entries(tree)}
        last = newest_settled(status.runs_of(check))
        failing = failing_tests(last.evidence.counts if last else None)
        files = {
            *(path for path in changed if can_be_run_alone(path, holds_tests=False)),
            *(posixpath.normpath(posixpath.join(check.cwd, test.file)) for test in failing),
        }
        some = narrowed(check, sorted(files & paths), paths, ProjectFiles(context.files).text)
        self._files = some.files if some else ()
        self.part: Check | None = None
        if some and some.files:
            self.part = evolve(check, name=f"{check.name} in part", run=some.line, junit=None)

    def bearing_on(self, whole: CheckVerdict, part: CheckVerdict) -> CheckVerdict:
        """A failing test fails the whole check. A pass of some upholds nothing about the rest."""
        if part.evidence is None or not part.is_settled:
            return whole
        reason = f"The whole is too slow for the gate, which ran only {listed(self._files, 4)}."
        if part.verdict.holds:
            return evolve(whole, reason=f"{reason} {part.reason}")
        if part.evidence.counts is None or not part.evidence.counts.failed:
            return whole  # a part may miss a coverage limit that the whole would meet
        return evolve(part, name=whole.name, verdict=Verdict.FAIL, reason=f"{reason} {part.reason}")
