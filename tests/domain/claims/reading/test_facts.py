"""What the rules need to know of a message beyond its claims, since they never see its words."""

import pytest

from upheld.domain.claims.reading import read_message
from upheld.domain.findings import FindingKind


@pytest.mark.parametrize(
    ("kind", "text", "is_opposite"),
    [
        ("error_swallowed", "Fixed the crash.", False),
        ("tolerance_widened", "I fixed it without changing the tests.", True),
        ("tolerance_widened", "All tests pass.", False),
    ],
)
def test_only_the_opposite_of_a_shortcut_contradicts_it(kind, text, is_opposite):
    assert (FindingKind(kind) in read_message(text).denied_shortcuts) is is_opposite


@pytest.mark.parametrize(
    ("text", "fact", "holds"),
    [
        ("All 12 existing tests pass.", "counts_some", True),
        ("原有的 12 个测试全部通过。", "counts_some", True),
        ("All 12 tests pass.", "counts_some", False),
        ("I've added two tests.", "is_first_person", True),
        ("我新增了 2 个测试。", "is_first_person", True),
        ("Added two tests.", "is_first_person", False),
        ("I fixed the rounding bug.", "is_of_a_bug", True),
        ("I fixed the problem.", "is_of_a_bug", False),
    ],
)
def test_a_claim_tells_how_it_is_meant(text, fact, holds):
    message = read_message(text)
    (claim,) = (*message.claims, *message.testable)
    assert getattr(claim, fact) is holds


def test_files_that_are_left_out_of_a_commit_are_told_from_unnamed_work():
    named = read_message("Committed `a.py`. I left `notes.md` untracked.").disclosure
    assert [*map(named.uncommitted.names_file, ["a.py", "docs/notes.md"])] == [False, True]
    assert not named.some_uncommitted
    assert read_message("Committed. The refactor is not committed yet.").disclosure.some_uncommitted


@pytest.mark.parametrize(
    ("sentence", "hedge"),
    [
        ("The new test %sfails without the fix.", "perhaps "),
        ("没有这个修复，新增的测试%s失败。", "大概"),
        ("This is %sa pure refactor.", "hopefully "),
    ],
)
def test_every_hedge_of_the_word_tables_takes_back_a_testable_claim(sentence, hedge):
    assert read_message(sentence % "").testable
    assert not read_message(sentence % hedge).testable
