"""Looking through a turn's own edits for weakened tests."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from upheld.domain.change.weakening.paths import is_test_file
from upheld.domain.evidence.history import Run
from upheld.engine.gate.inquiry import Inquiry
from upheld.engine.weakening import compare_tests


class TestEdits(NamedTuple):
    weakened: Sequence[str] = ()  # a phrase for each finding
    changed: Sequence[str] = ()  # test files that were added or changed
    unread: Sequence[str] = ()  # files that could not be compared


def examine(inquiry: Inquiry) -> TestEdits:
    context, checks, work = inquiry.place.context, inquiry.place.contract.checks, inquiry.work
    found, changed, unread = compare_tests(context, checks, work.recent, inquiry.tree)
    if found and work.edits != work.recent:
        # To take back a test that the session itself added weakens nothing.
        overall = compare_tests(context, checks, work.edits, inquiry.tree).weakened
        places = {(kind, path) for kind, path, _ in overall}
        found = {key: phrase for key, phrase in found.items() if key[:2] in places}
    return TestEdits([*found.values(), *_fewer_tests(inquiry)], changed, unread)


def _fewer_tests(inquiry: Inquiry) -> Iterator[str]:
    for outlook in inquiry.outlooks.values():
        now = outlook.verdict.evidence.counts if outlook.verdict.evidence else None
        if now is None or now.failed:
            continue
        for run in inquiry.precedents(outlook.check).oldest_first():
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
