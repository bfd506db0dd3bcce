"""The rules for claims need no port: a few looked-up facts settle each."""

import pytest
from attrs import Factory, define

from tests.domain.change.edits import change_of
from upheld.domain.change.model import Change
from upheld.domain.claims.judge import ClaimJudge
from upheld.domain.claims.model import Authorship
from upheld.domain.claims.reading import read_message
from upheld.domain.contracts.parsing import parse_contract

CONTRACT = parse_contract(b'[checks.tests]\nrun = "pytest"\n')
TEST = "def test_%s():\n    cart = Cart(2, 3)\n    assert cart.%s() == 5\n"


@define
class Known:
    change: Change
    left_uncommitted: dict = Factory(dict)

    def speakers_change(self):
        return self.change

    def changed_last(self):
        return list(self.change.files)

    def uncommitted(self):
        return self.left_uncommitted

    def head(self):
        return "new"

    def refs_containing(self, commit):
        return ["refs/heads/main"]


def judged(text, before, after, **uncommitted):
    change = change_of(before, after)
    author = Authorship(list(change.files), head="old", is_all_here=True)
    judge = ClaimJudge(read_message(text), author, CONTRACT, Known(change, uncommitted))
    (verdict,) = judge.judge(verdict_of=None)
    return verdict


@pytest.mark.parametrize(
    ("text", "lacks_change"),
    [("I added a test.", True), ("I fixed the bug.", True), ("Added a test.", False)],
)
def test_only_the_speakers_own_word_lacks_a_change(text, lacks_change):
    verdict = judged(text, {}, {})
    assert (verdict.verdict, verdict.lacks_change) == ("UNKNOWN", lacks_change)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("I added two tests.", "PASS"),
        ("I added three tests.", "FAIL"),
        ("On this branch, I added three tests.", "UNKNOWN"),
    ],
)
def test_a_test_that_took_anothers_place_may_be_called_new(text, verdict):
    after = TEST % ("sum", "sum") + "def test_empty():\n    assert not items()\n"
    found = judged(text, {"test_a.py": TEST % ("total", "total")}, {"test_a.py": after})
    assert found.verdict == verdict


@pytest.mark.parametrize(
    ("other", "more", "verdict"),
    [
        ("b.py", "", "FAIL"),
        ("b.py", "See b.py too.", "PASS"),
        ("NOTES.md", "", "UNKNOWN"),
        ("test_a.py", "", "FAIL"),
        ("test_a.py", "Then I adjusted its test.", "PASS"),
    ],
)
def test_only_code_that_is_not_spoken_of_refutes_only_changed(other, more, verdict):
    after = {"a.py": "A = 1\n", other: "B = 1\n"}
    assert judged(f"I only changed `a.py`. {more}", {}, after).verdict == verdict


@pytest.mark.parametrize(
    ("more", "verdict"),
    [("", "FAIL"), ("`notes` is left out.", "PASS"), ("Some is not committed.", "CONDITIONAL")],
)
def test_work_that_is_said_to_be_left_out_refutes_no_commit(more, verdict):
    found = judged(f"I committed it. {more}", {}, {"notes": "a"}, notes="added")
    assert found.verdict == verdict
