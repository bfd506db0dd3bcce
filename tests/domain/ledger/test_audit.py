import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from tests.support.pinning import OURS, THEIRS, head_of
from upheld.domain.ledger.audit import Audit, audit
from upheld.domain.ledger.pins import Tip

PINS = OURS.chain(6)
HEADS = [head_of(PINS[-1])]
CHANGES = [
    {"payload": {"verdict": "PASS"}},
    {"payload": float("nan")},
    {"id": "other"},
    {"key": THEIRS.key},
    {"key": []},
    {"writer": "other"},
    {"seq": 99},
    {"seq": "two"},
    {"prev": "other"},
    {"order": None},
    {"sig": "00"},
]


def findings(pins, heads=HEADS):
    return [(problem.kind, problem.seq, problem.pin) for problem in audit(pins, heads).problems]


@given(st.permutations(PINS))
def test_a_whole_chain_holds_in_any_order(pins):
    assert audit(iter(pins), HEADS) == Audit(6, (), ())
    assert audit(pins, HEADS).ok


@pytest.mark.parametrize("change", CHANGES, ids=str)
@pytest.mark.parametrize("seqs", [[1], [3], [6], [1, 2], [2, 3, 4], [1, 2, 3, 4, 5, 6]], ids=str)
def test_altered_pins_are_named_and_their_neighbours_are_not(change, seqs):
    pins = [evolve(pin, **change) if pin.seq in seqs else pin for pin in PINS]
    assert findings(pins) == [("altered", seq, pins[seq - 1].id) for seq in seqs]
    assert audit(pins, HEADS).partial == ()


@given(st.sets(st.integers(1, 6)))
def test_each_missing_pin_is_reported_with_its_id_if_anything_names_it(gone):
    assert findings(pin for pin in PINS if pin.seq not in gone) == [
        ("missing", seq, None if seq + 1 in gone else PINS[seq - 1].id) for seq in sorted(gone)
    ]


def test_an_altered_pin_cannot_stand_in_for_a_missing_one():
    pins = [PINS[0], evolve(PINS[2], seq=2), *PINS[3:]]
    assert [found[:2] for found in findings(pins)] == [("missing", 2), ("altered", 3)]


@pytest.mark.parametrize("fields", [["seq"], ["order"], ["seq", "order"]])
@pytest.mark.parametrize(("a", "b"), [(0, 1), (1, 4), (0, 5)])
def test_swapped_pins_are_reordered(fields, a, b):
    pins = list(PINS)
    for here, there in ((a, b), (b, a)):
        pins[here] = evolve(PINS[here], **{name: getattr(PINS[there], name) for name in fields})
    assert findings(pins) == [("reordered", at + 1, PINS[at].id) for at in (a, b)]


def test_a_pin_signed_with_a_falling_order_is_reordered():
    late = OURS.seal(Tip(HEADS[0], 2))
    assert findings([*PINS, late]) == [("reordered", 7, late.id)]


def test_a_fork_is_reported_once_where_it_starts():
    branch = OURS.chain(3, after=PINS[1], note="branch")
    ((kind, seq, _),) = findings(PINS + branch)
    assert (kind, seq) == ("forked", 3)
    assert branch[0].id in audit(PINS + branch, HEADS).problems[0].message


def test_a_pin_replaced_and_signed_again_is_caught():
    (forged,) = OURS.chain(1, after=PINS[4], note="forged")
    assert findings([*PINS[:5], forged]) == [("forked", 6, forged.id)]


def test_an_imported_subset_is_partial_and_no_problem():
    assert audit([PINS[1], PINS[4]], []) == Audit(2, (), ("w",))
    assert audit([*PINS[:2], PINS[4]], [head_of(PINS[1])]) == Audit(3, (), ("w",))


def test_another_key_with_our_writer_id_neither_disturbs_nor_fills_our_chain():
    impostors = THEIRS.chain(8)
    assert findings(impostors + PINS) == []
    assert findings(impostors + PINS[:-1]) == [("missing", 6, PINS[-1].id)]


def test_an_absurd_head_is_one_problem():
    assert findings(PINS, [evolve(HEADS[0], seq=10**15, id="x")]) == [("missing", 10**15, "x")]
