import json

import pytest

from upheld.domain.contracts.model import Check
from upheld.domain.contracts.tests_alone import tests_alone as without_linters

LINT = "eslint . && prettier -c src"


@pytest.mark.parametrize(
    ("run", "script", "alone"),
    [
        ("ruff check . && mypy . && pytest -q", "", "pytest -q"),
        ("pnpm test", "pnpm lint && vitest run", "pnpm exec vitest run"),
        ("npm test", "tsc --noEmit && TZ=UTC mocha", "TZ=UTC npx --no-install mocha"),
        ("npm test", "tsc && node --test dist", "npm test"),
        ("npm test", "cd web && eslint . && jest", "npm test"),
        ("npm test", "jest", "npm test"),
        ("./prepare && pytest", "", "./prepare && pytest"),
    ],
)
def test_only_what_merely_reads_the_code_is_left_out(run, script, alone):
    files = {"package.json": json.dumps({"scripts": {"test": script, "lint": LINT}})}
    assert without_linters(Check(name="tests", run=run), files.get).run == alone
