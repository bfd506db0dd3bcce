"""The names by which tools are known, in a command and in a message."""

import pytest

from upheld.domain.claims.model import CHECK_KINDS
from upheld.domain.claims.reading import read_message
from upheld.domain.tools.registry import BY_SPELLING, BY_SPOKEN_NAME, TOOLS


def claims(text):
    return read_message(text).claims


def test_no_two_tools_share_a_name():
    assert len(BY_SPELLING) == sum(len(tool.spellings) for tool in TOOLS)
    assert len(BY_SPOKEN_NAME) == sum(len(tool.spoken) for tool in TOOLS)


@pytest.mark.parametrize("word", BY_SPOKEN_NAME)
def test_a_spoken_name_makes_a_claim(word):
    (claim,) = claims(f"{word} passes.")
    assert CHECK_KINDS[claim.kind] is BY_SPOKEN_NAME[word].kind


@pytest.mark.parametrize(
    ("command", "kind", "names"),
    [
        ("black . --check", "lint_clean", ("black",)),
        ("ruff format --check .", "lint_clean", ("ruff format",)),
        ("pytest && prettier --check .", "tests_pass", ()),
        ("nox -s lint", "lint_clean", ()),
        ("tox -e py311", "tests_pass", ("py311",)),
        ("cd web && CI=1 timeout 60 npm test 2>&1 | tail -3", "tests_pass", ()),
        ("pytest -k 'cart and tax' -c ci/pytest.ini", "tests_pass", ("cart and tax",)),
        ("cargo test -p cart", "tests_pass", ("cart",)),
        ("tsc -p web/tsconfig.json", "types_clean", ()),
    ],
)
def test_a_command_claims_no_more_than_it_checks(command, kind, names):
    (claim,) = claims(f"`{command}` passes.")
    assert (claim.kind, claim.names) == (kind, names)


@pytest.mark.parametrize(
    "text",
    [
        "The background stays black and looks fine.",
        "The prettier layout is good.",
        "Ava passed.",
        "`black .` succeeded.",
        "`ruff format .` succeeded.",
        "`node server.js` works.",
    ],
)
def test_an_everyday_word_or_a_rewrite_claims_nothing(text):
    assert claims(text) == ()
