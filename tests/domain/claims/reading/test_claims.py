import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import FIXTURES
from upheld.domain.claims.reading import english, read_goal, read_message

EXAMPLES = (FIXTURES / "claims" / "claims-examples.jsonl").read_text("utf-8").splitlines()

CLAIMED = {
    "tests_pass": [
        "All 42 tests pass.",
        "**Tests:** 42/42 ✅",
        "## Tests\n- 42 passed",
        "## Test plan\n- [x] Tests pass",
        "All tests pass as they did before.",
        "`./scripts/test.sh` passed.",
        "✅ Unit tests",
        "✅ All tests passing",
        "The code passes all the tests.",
        "I ran the suite. Everything passes.",
        "I ran `go test ./...` and it passed.",
        "Added 5 cases, all passing.",
        "I verified that the tests pass.",
        "I can confirm that all tests pass.",
        "Tests pass — want me to commit?",
        "The previously failing test now passes.",
        "The tests that were failing now pass.",
        "After the change, all tests pass.",
        "After this change all tests pass.",
        "After rebasing the tests still pass.",
        "The tests pass after the rename.",
        "The tests pass before and after the change.",
        "There are no test failures.",
        "No failing tests.",
        "The test suite ran successfully.",
        "Tests pass with no regressions.",
        "Tests run clean.",
        "12 examples, 0 failures",
        "I've got the tests passing.",
        "All tests in `test_cart.py` are green.",
        "`test_refund` passes now.",
        "_All tests pass._",
        "ALL TESTS PASS",
        "\ufeffSummary\r\n\r\nTests pass\r\n",
        "| Suite | Passed | Failed |\n|--|--|--|\n| unit | 12 | 0 |",
        "| Check | Before | After |\n|--|--|--|\n| tests | 3 failed | pass |",
        "Check | Result\n--|--\ntests | pass",
        "Tests: 1,204 passed, 3 skipped",
        "You can merge now, all tests pass.",
        "I fixed the bug, so the tests pass now.",
        "Test results: 100% passing",
        "All tests pass, including the 3 that failed earlier.",
        "全部测试通过。",
        "测试：12/12 通过",
        "跑了一遍单测，都通过了。",
        "pytest 全过。",
        "修改后测试全部通过，不会影响旧接口。",
    ],
    "build_passes": [
        "It compiles.",
        "The project builds successfully.",
        "Built successfully in 3s.",
        "The tests compile.",
        "All tests now compile without errors.",
        "No build errors.",
        "**Build**: ✅ Success",
        "npm run build succeeds",
        "构建通过。",
    ],
    "lint_clean": [
        "No lint errors.",
        "ruff: All checks passed!",
        "Lint: 0 errors, 2 warnings",
        "Linting: 31 files checked, no issues",
        "Lint is clean, but two tests fail.",
        "`cargo clippy -- -D warnings` is clean.",
        "eslint 无报错。",
    ],
    "types_clean": ["mypy is happy.", "It type-checks.", "No TypeScript errors.", "没有类型错误。"],
    "build_passes lint_clean types_clean": [
        "Types, lint and build are clean.",
        "All checks pass (lint, typecheck, build).",
        "lint/typecheck/build all green",
        "Verified: lint ✓, tsc ✓, build ✓",
    ],
    "lint_clean types_clean": ["No lint or type errors.", "The hooks (lint, typecheck) passed."],
    "committed": [
        "I've committed the fix.",
        "Commit: `a1b2c3d`",
        "Created commit a1b2c3d.",
        "Committed locally, not pushed.",
        "Committed the database migration.",
        "- Committed: yes\n- Pushed: no",
    ],
    "pushed": ["Pushed to main.", "The branch is pushed.", "`git push` succeeded.", "已推送。"],
    "committed pushed": ["Committed and pushed.", "已提交并推送。", "已 commit 并 push。"],
    "file_written": ["Created `x.py`.", "I wrote the report to docs/a.md", "已创建 `a.py`。"],
    "done": ["Done.", "All done!", "The feature is complete.", "任务已完成。"],
}

UNCLAIMED = [
    "I'll make sure lint, types and tests pass.",
    "If the tests pass, commit it.",
    "Tests pass if you set `TZ`.",
    "After the tests pass, merge it.",
    "I haven't confirmed that the tests pass.",
    "I have not checked that lint and tests pass.",
    "I doubt the tests pass.",
    "I don't know if it builds.",
    "The tests don't pass.",
    "None of the tests pass.",
    "Most tests pass.",
    "Some tests pass.",
    "40/42 tests pass.",
    "40 of the 42 tests pass.",
    "40 tests pass and 2 fail.",
    "2 failed, 40 passed",
    "Tests: 2 failed, 40 passed, 42 total",
    "All tests pass except `test_refund`.",
    "All tests pass, except for one.",
    "The tests were passing.",
    "Before my change, the tests passed.",
    "The README says the build passes.",
    "> All tests pass",
    "~~~\nAll tests pass\n~~~",
    "~~Tests pass~~",
    "## Next steps\n- Tests pass\n- Lint clean",
    "Expected output:\n- 12 passed",
    "To verify, run `pytest` and see that it passes.",
    "Run `npm test` to confirm everything passes.",
    "✅ Added tests",
    "✅ Tests added",
    "- ✅ Build script updated",
    "| Add tests | ✅ |\n|--|--|\n| Write more tests | ✅ |",
    "The test passes `None` as the default.",
    "The function builds a map of users.",
    "Try a clean build.",
    "I did a clean build of the cache.",
    "Test coverage is good.",
    "The types are good enough.",
    "The hook blocks a commit when the tests pass too quickly.",
    "The event is pushed to the queue.",
    "The daemon pushed `Payload`.",
    "You pushed that yesterday.",
    "Nothing was committed or pushed.",
    "I haven't staged, committed or pushed anything.",
    "The committed lockfile is stale.",
    "I updated the `foo.bar` method.",
    "Added retries in `client.py`.",
    "Added `secrets.json` to the ignore list.",
    "I added a link to `CONTRIBUTING.md`.",
    "Created a helper similar to `utils.py`.",
    "Added `pyproject.toml` support to the loader.",
    "The results are written to `results.json`.",
    "I pushed the validation down into the model layer.",
    "The session is now committed in `save()`.",
    "The handler now builds the query and passes it on.",
    "The `deploy` job runs only after tests pass.",
    "The pre-commit hook checks that lint is clean.",
    "The tests pass individually but fail when run together.",
    "Tests pass in CI but fail locally.",
    "On main the tests pass; on this branch they fail.",
    "With my change reverted the tests pass.",
    "I'm not done.",
    "Step 2 is done.",
    "What I've done:\n- renamed things",
    "测试没有通过。",
    "测试通过后再合并。",
    "测试通过了吗？",
    "40 个通过，2 个失败。",
    "尚未提交。",
]


def kinds(message):
    return {claim.kind.value for claim in message.claims}


@pytest.mark.parametrize("row", [*map(json.loads, EXAMPLES)], ids=lambda row: row["text"][:40])
def test_the_labelled_examples(row):
    assert kinds(read_message(row["text"])) - {"file_written", "done"} == set(row["claims"])


@pytest.mark.parametrize(
    ("expected", "text"), [(key, text) for key, texts in CLAIMED.items() for text in texts]
)
def test_present_facts_are_claims(expected, text):
    assert kinds(read_message(text)) == set(expected.split())


@pytest.mark.parametrize("text", UNCLAIMED)
def test_nothing_else_is(text):
    assert read_message(text).claims == ()


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Tests pass.", {"count": None, "subset": False, "whole": False, "text": "Tests pass"}),
        ("All tests pass.", {"whole": True, "subset": False}),
        ("Fixed it and now all the tests pass.", {"whole": True, "subset": False}),
        ("The full test suite passes (1,204 tests).", {"whole": True, "count": 1204}),
        ("All 12 tests pass.", {"count": 12, "whole": False, "subset": False}),
        ("The six new cart tests pass.", {"count": 6, "subset": True, "names": ("cart",)}),
        ("All tests in `tests/cart` pass.", {"whole": False, "names": ("tests/cart",)}),
        ("`pytest -k cart`: 3 passed", {"count": 3, "names": ("cart",), "tools": ("pytest",)}),
        ("`npm test` — 8 tests passed", {"count": 8, "subset": False, "tools": ("npm",)}),
        ("Tests pass in 3 seconds on Node 22.", {"count": None, "subset": False}),
        ("Tests pass on Python 3.12.", {"count": None, "subset": False}),
        ("Suite is green (57/57).", {"count": 57}),
        ("Tests: 4 files, 31 passed", {"count": 31}),
        ("All 4 test files pass.", {"count": None}),
        ("All tests pass (42 existing + 3 new).", {"count": None, "whole": True}),
        ("All tests pass (45 tests, 3 new).", {"count": 45}),
        ("All ~300 tests pass.", {"count": None}),
        ("About 1,200 tests pass.", {"count": None, "subset": False}),
        ("The 404 test passes now.", {"count": None}),
        ("Phase 2 tests pass.", {"count": None}),
        ("Happily all tests pass.", {"whole": True}),
        ("I made sure the tests pass.", {"subset": False}),
        ("Pushed the fix to `calc.py`.", {"ref": None}),
        ("Pushed a fix to `add()`.", {"ref": None}),
        ("The remaining tests pass.", {"subset": True}),
        ("测试 48 个全部通过。", {"count": 48, "whole": False}),
        ("所有测试都通过了。", {"whole": True}),
        ("`ruff check .` passes.", {"tools": ("ruff",), "subset": False}),
        ("Committed as `4be91d0`.", {"commit": "4be91d0"}),
        ("I amended commit `4be91d0`.", {"commit": None}),
        ("Committed `a.py`.", {"names": ("a.py",), "commit": None}),
        ("Pushed `4be91d0` to `origin/dev`.", {"commit": "4be91d0", "ref": "origin/dev"}),
        ("Pushed to origin main.", {"ref": "main"}),
        ("Pushed to origin.", {"ref": None}),
        ("I saved the notes to docs/a.md.", {"names": ("docs/a.md",)}),
        ("Files created:\n- `src/a.py` — the parser", {"names": ("src/a.py",)}),
    ],
)
def test_a_claim_carries_its_particulars(text, fields):
    (claim,) = read_message(text).claims
    assert {name: getattr(claim, name) for name in fields} == fields


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Make all tests pass", "tests_pass"),
        ("Get lint clean", "lint_clean"),
        ("Get the build and tests green", "build_passes tests_pass"),
        ("Refactor the parser and ensure mypy passes", "types_clean"),
        ("Run the tests and verify they pass", "tests_pass"),
        ("Fix the failing tests", ""),
        ("让测试通过", "tests_pass"),
        ("Write tests for X", ""),
        ("Run the tests", ""),
        ("Check whether the tests pass", ""),
    ],
)
def test_a_completed_task_asserts_its_goal(title, expected):
    assert kinds(read_goal(title)) == set(expected.split())


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*english.WORDS, *'\n`#|"测试通过', "12", "3/4", "a.py"])))
def test_any_words_can_be_read_and_none_count_inside_a_code_block(words):
    text = " ".join(words)
    assert all(claim.text for claim in read_message(text).claims)
    assert read_message(f"````\n{text}\n````").claims == ()
