"""What every runner's reader can rely on, shown on pytest's output."""

import json
import tracemalloc

import pytest

from upheld.domain.evidence.commands import Ending
from upheld.domain.evidence.outcome import outcome_of
from upheld.domain.evidence.output import MAX_ASSERTION_CHARS, Output
from upheld.domain.evidence.record import MAX_EXPLAINED, Counts, Evidence, Failure
from upheld.domain.evidence.summaries import Tally
from upheld.domain.masking.shapes import redact
from upheld.domain.tools import output_reader, read_output

BEGUN = b"=== test session starts ===\ncollected 9 items\n\ntest_a.py ..   [ 22%]\ntest_b.py ."


def evidence(counts, exit_code=0, **more):
    names = dict.fromkeys(("subject", "invocation", "inputs", "tree", "command"), "x")
    return Evidence(**names, ending=Ending(exit_code=exit_code), counts=counts, **more)


def failing_run(tests, *, log=""):
    blocks = (
        f"___ test_{n} ___\n\n>   assert total() == {n}\nE   assert 0 == {n}\n\n"
        f"t.py:{n}: AssertionError\n--- Captured stdout call ---\n{log}"
        for n in range(tests)
    )
    names = (f"FAILED t.py::test_{n} - asse...\n" for n in range(tests))
    parts = ["== FAILURES ==\n", *blocks, "== short test summary info ==\n", *names]
    return "".join([*parts, f"{tests} failed in 1.00s\n"]).encode()


@pytest.mark.parametrize(("exit_code", "verdict"), [(0, "UNKNOWN"), (1, "FAIL")])
def test_a_run_that_began_and_gave_no_summary_is_no_pass(exit_code, verdict):
    assert outcome_of(evidence(read_output(BEGUN).counts, exit_code)).verdict == verdict


def test_a_later_summary_does_not_finish_an_earlier_run():
    later = b"\n=== test session starts ===\n2 passed in 0.10s\n"
    assert read_output(BEGUN + later).counts.unfinished


def test_progress_that_reaches_the_last_test_needs_no_summary():
    counts = read_output(BEGUN + b"......  [100%]\n").counts
    assert (counts.passed, outcome_of(evidence(counts)).verdict) == (9, "PASS")


@pytest.mark.parametrize(
    "log", ["", "E   noise\nlog.py:1: Noise\n" * 20_000], ids=["quiet", "noisy"]
)
def test_noise_hides_no_assertion(log):
    assert read_output(failing_run(12, log=log)).counts.failures == tuple(
        Failure(f"t.py::test_{n}", f"assert 0 == {n}", f"t.py:{n}") for n in range(12)
    )


def test_only_the_first_failures_are_explained():
    counts = read_output(failing_run(500)).counts
    assert [each.id for each in counts.failures] == list(counts.failing[:MAX_EXPLAINED])


def test_details_may_come_before_or_after_the_name_and_are_masked():
    tally = Tally()
    tally.describe("early", assertion="password=abc123\n" + "x" * 900)
    tally.describe("never named", assertion="it passed on a retry")
    tally.name_failure("early", assertion="second", place="a.py:1")
    tally.name_failure("late")
    tally.name_failure("late", place="b.py:2")
    assert Output("", 0, "", tally.counts("any")).masked(redact).counts.failures == (
        Failure("early", "password=[secret] ".ljust(MAX_ASSERTION_CHARS, "x"), "a.py:1"),
        Failure("late", "", "b.py:2"),
    )


def test_an_endless_block_takes_no_more_memory():
    reader = output_reader()
    reader.feed(b"== FAILURES ==\n___ test_a ___\n")
    tracemalloc.start()
    for _ in range(100):
        reader.feed(b"E   more of the assertion\n" * 2500)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3_000_000


def test_failures_are_stored_in_two_parts_and_read_back():
    run = evidence(read_output(failing_run(2)).counts, 1, tail="the end")
    public, private = json.loads(json.dumps([run.to_payload(), run.private_text()]))
    assert ("assert 0" in str(public), "the end" in str(public)) == (False, False)
    assert Evidence.from_payload(public).with_text(private) == run


def test_a_reason_mentions_flaky_tests():
    outcome = outcome_of(evidence(Counts(runner="any", passed=3, flaky=1)))
    assert (outcome.verdict, outcome.reason) == ("PASS", "Exit 0: 3 passed (1 flaky, on a retry).")
