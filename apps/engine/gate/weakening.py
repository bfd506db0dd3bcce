"""Looking through a turn's own edits for weakened tests."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from upheld.domain.errors import TreeGoneError
from upheld.domain.evidence.history import Run
from upheld.domain.weakening.paths import bears_on_tests, is_test_file
from upheld.engine.gate.inquiry import Inquiry


class TestEdits(NamedTuple):
    weakened: Sequence[str] = ()  # a phrase for each finding
    changed: Sequence[str] = ()  # test files that were added or changed


def examine(inquiry: Inquiry) -> TestEdits:
    checks, work = inquiry.place.contract.checks, inquiry.work
    fewer = list(_fewer_tests(inquiry))
    if not any(bears_on_tests(path, checks) for path in inquiry.turn_changes):
        return TestEdits(fewer)
    from upheld.domain.weakening.finding import changed_tests, find_weakening

    def versions(origins: Mapping[str, str]) -> tuple[dict[str, bytes], dict[str, bytes]]:
        relevant = {path: tree for path, tree in origins.items() if bears_on_tests(path, checks)}
        return _before_and_after(inquiry, relevant)

    this_turn = versions(work.recent)
    found = find_weakening(*this_turn, checks)
    if found and work.edits != work.recent:
        # To take back a test that the session itself added weakens nothing.
        overall = {(each.kind, each.path) for each in find_weakening(*versions(work.edits), checks)}
        found = tuple(each for each in found if (each.kind, each.path) in overall)
    phrases = [f"{each.path}: {each.detail.rstrip('.')}" for each in found]
    return TestEdits([*phrases, *fewer], changed_tests(*this_turn))


def _before_and_after(
    inquiry: Inquiry, origins: Mapping[str, str]
) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The content of each path in its own earlier tree and now, where they differ."""
    workspace, tree = inquiry.place.context.workspace, inquiry.tree
    before, after = {}, {}
    for path, origin in origins.items():
        with suppress(TreeGoneError):
            old, new = workspace.read(origin, path), workspace.read(tree, path)
            if old is not None and old != new:
                before[path] = old
            if new is not None and old != new:
                after[path] = new
    return before, after


def _fewer_tests(inquiry: Inquiry) -> Iterator[str]:
    for outlook in inquiry.outlooks.values():
        now = outlook.verdict.evidence.counts if outlook.verdict.evidence else None
        if now is None or now.failed:
            continue
        for run in inquiry.earlier_runs(outlook.check):
            then = run.evidence.counts
            if then and then.unit == now.unit and then.executed > now.executed:
                if _is_comparable(inquiry, run):
                    ran = f"{now.executed} {now.unit}, down from {then.executed}"
                    yield f"`{outlook.check.name}` ran {ran}"
                break


def _is_comparable(inquiry: Inquiry, run: Run) -> bool:
    """Only the session has changed anything since, and it is not taking back tests of its own."""
    since = inquiry.since(run.evidence.tree, {})
    if not since or not since <= {*inquiry.work.edits}:
        return False
    return run.pin.order <= inquiry.work.mark or not any(map(is_test_file, since))
