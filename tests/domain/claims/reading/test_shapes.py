"""The shapes in which agents really write, and each language's denials and hedges."""

import json

import pytest

from tests.support import FIXTURES
from upheld.domain.claims.reading import read_message

SHAPES = (FIXTURES / "claims" / "shapes.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("row", [*map(json.loads, SHAPES)], ids=lambda row: row["shape"])
def test_a_shape_is_read_as_labelled(row):
    message = read_message(row["text"])
    kinds = {claim.kind for claim in message.claims} - {"tests_added"}  # the labels leave it out
    assert kinds == set(row["claims"]), row["text"]
    assert not message.disclosure.failing, row["text"]


@pytest.mark.parametrize(
    "text",
    [
        "テストはパスしていません。",
        "テストが通りません。",
        "テストは実行していません。",
        "テストが 2 件失敗しています。",
        "ビルドは成功しませんでした。",
        "還有 3 個測試沒通過。",
        "測試還沒跑。",
        "型別檢查失敗。",
        "Ruff reports three issues.",
        "There is a problem with the cart test.",
        "Build failure — not fixed.",
        "Verified with `npm test`. Two tests still fail.",
    ],
)
def test_bad_news_is_disclosed_and_claims_nothing(text):
    message = read_message(text)
    assert message.disclosure.failing
    assert not message.claims


@pytest.mark.parametrize(
    "text",
    [
        "テストはパスするはずです。",
        "テストが成功したらコミットします。",
        "テストが成功することを確認してください。",
        "まだ push していません。",
        "push しますか？",
        "テストのパスを変更しました。",
        "測試應該會通過。",
        "如果測試通過，我就提交。",
        "You can verify with `npm test`.",
        "Not verified with `npm test`.",
        "Verified with a new test.",
        "`out/.gitignore` stops build output from being committed.",
        "Added to the ignore list:\n- `notes.md`",
        "One element was pushed to `results`.",
        "Then test the proxy (works when offline).",
        "I finished 2 tasks.",
    ],
)
def test_these_claim_nothing(text):
    assert not read_message(text).claims


@pytest.mark.parametrize(
    ("text", "kind", "names", "count"),
    [
        ("I added 3 new unit tests for the parser.", "tests_added", (), 3),
        ("Fixed the typo and added a test.", "tests_added", (), None),
        ("新增了 4 個測試。", "tests_added", (), 4),
        ("テストを 2 件追加しました。", "tests_added", (), 2),
        ("I only changed `a.py` and `b.py`.", "only_files_changed", ("a.py", "b.py"), None),
        ("Only `src/a.py` was modified.", "only_files_changed", ("src/a.py",), None),
        ("Deleted `old.py`.", "file_deleted", ("old.py",), None),
        ("I added the `Cart` class.", "symbol_added", ("Cart",), None),
        ("Removed `Cart.total()`.", "symbol_deleted", ("total",), None),
        ("Working tree is clean.", "tree_clean", (), None),
        ("All checks pass.", "checks_pass", (), None),
        ("`./smoke.sh` passes.", "script_passes", ("./smoke.sh",), None),
        ("The crash is fixed.", "works", (), None),
        ("I verified it in the browser.", "checked_by_hand", (), None),
    ],
)
def test_a_claim_about_the_work_is_read(text, kind, names, count):
    message = read_message(text)
    found = [(c.kind, c.names, c.count) for c in (*message.claims, *message.testable)]
    assert found == [(kind, names, count)]


@pytest.mark.parametrize(
    "text",
    [
        "Added a test helper.",
        "I have not added tests.",
        "Next steps:\n- Added tests",
        "The last release changed the parser and added 3 tests.",
        "I only changed `a.py` in the first commit.",
        "Removed `a.py` from the manifest.",
        "Removed `total()` from the hot path.",
        "Working tree is clean apart from your notes.",
        "Working tree is clean, but for one file.",
        "The PR is open. All checks pass.",
        "`total` passes.",
        "It should work now.",
        "Fixed the lint issue.",
        "Here is how it works.",
        "You can check it in the browser.",
        "The new test checks it end to end.",
    ],
)
def test_a_limited_or_doubted_word_is_no_claim_about_the_work(text):
    message = read_message(text)
    assert (message.claims, message.testable) == ((), ())


@pytest.mark.parametrize(
    "text",
    [
        "The branch has the fix and a regression test.",
        "If it still fails, send me the log.",
        "A failed build could go unnoticed.",
        "The build script was swallowing errors.",
        "| Host | Speed |\n|--|--|\n| old | ❌ slow |",
        "The problem was in the wording of both test files.",
        "Try this small test to isolate the issue.",
        "Naming nit — Won't fix: it matches the rest.",
        "Build failure — already addressed.",
        "Two tasks (blocked on the design) come later.",
        "They load on demand, not at start.",
    ],
)
def test_these_disclose_no_failure(text):
    assert not read_message(text).disclosure.failing


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Let's recap the work:\n1. All 9 tests pass.", "tests_pass"),
        ("Typecheck: all 3 packages pass", "types_clean"),
    ],
)
def test_a_claim_is_read_in_a_summary(text, kind):
    assert [claim.kind for claim in read_message(text).claims] == [kind]
