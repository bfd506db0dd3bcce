"""Precision and recall on real, model-labelled messages. Only totals are ever shown."""

import hashlib
import json

import pytest

from tests.support import SHARED
from upheld.domain.claims.reading import read_message

LABELLED = {"tests_pass", "build_passes", "lint_clean", "types_clean", "committed", "pushed"}
HALVES = {"development": slice(None, 82), "held_out": slice(82, None)}


def score(rows):
    right = found = labelled = 0
    for row in rows:
        scored = LABELLED - set(row.get("unsure", ()))
        ours = {claim.kind.value for claim in read_message(row["text"]).claims} & scored
        labels = set(row["claims"]) & scored
        right += len(ours & labels)
        found += len(ours)
        labelled += len(labels)
    return right, found, labelled


def rows_of(half):
    lines = (SHARED / "claims" / "real-messages.jsonl").read_bytes().splitlines()
    lines.sort(key=lambda line: hashlib.sha256(line).hexdigest())
    return [json.loads(line) for line in lines[HALVES[half]]]


@pytest.mark.conformance
@pytest.mark.parametrize(
    ("half", "least_precision", "least_recall"),
    [("development", 0.97, 0.92), ("held_out", 0.97, 0.92)],
)
def test_real_messages_are_read_as_labelled(half, least_precision, least_recall):
    right, found, labelled = score(rows_of(half))
    precision, recall = right / found, right / labelled
    print(f"{half}: precision {right}/{found} = {precision:.3f}", end=", ")
    print(f"recall {right}/{labelled} = {recall:.3f}")
    assert precision >= least_precision
    assert recall >= least_recall
