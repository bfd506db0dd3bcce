"""Steps of a turn that leave no mark in its change. The person is told of them."""

from collections.abc import Iterator, Sequence

from upheld.domain.canonical import escaped
from upheld.domain.change.languages.model import Test
from upheld.domain.change.model import Change
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.gate.course import Course
from upheld.domain.wording import listed, titled


def skipped_hooks(course: Course) -> Iterator[Finding]:
    if commits := [commit[:7] for commit in course.unhooked]:
        yield Finding(
            kind=FindingKind.HOOKS_SKIPPED,
            reason=f"A commit was refused, and then made without git's hooks: {listed(commits)}.",
            advice="Run the hooks, to see what they object to.",
            names=tuple(commits),
        )


def vanished(until_run: Change, since_run: Change) -> list[Test]:
    """Tests that were new when they ran, and are gone. A draft that gave way to another is not."""
    new = {(test.path, test.title) for test in until_run.tests_now(lambda p: p.before is None)}
    gone = [pair.before for pair in since_run.tests if pair.before and pair.after is None]
    own = [test for test in gone if (test.path, test.title) in new]
    successors = since_run.tests_now(lambda pair: pair.before is None)
    return own if len(own) > len(successors) else []


def told_of_vanished(tests: Sequence[Test]) -> Finding:
    names = list(dict.fromkeys(test.name for test in tests))
    paths = sorted({test.path for test in tests})
    return Finding(
        kind=FindingKind.TEST_VANISHED,
        file=escaped(paths[0]),
        reason=f"Written, run and deleted again: {listed([*map(titled, names)], 3)}, "
        f"in {listed(paths, 3)}.",
        names=tuple(map(escaped, names)),
    )
