"""What every ledger promises."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from attrs import evolve

from tests.support.pinning import OURS, THEIRS, audit_of, head_of
from upheld.adapters.sqlite.ledger import SqliteLedger
from upheld.domain.errors import InputError
from upheld.fakes.ledger import FakeLedger


@pytest.fixture(params=["fake", "sqlite"])
def ledger(request, tmp_path):
    if request.param == "fake":
        return FakeLedger()
    return SqliteLedger(lambda: str(tmp_path / "new" / "ledger.db"))


def fail(_):
    raise OSError("the caller's own")


def test_a_new_ledger_is_empty(ledger):
    assert [*ledger.find(), *ledger.heads(), *ledger.starting_with("")] == []
    assert ledger.recall("name") is None


def test_each_key_has_its_own_chain(ledger):
    first, other, second = OURS.append(ledger), THEIRS.append(ledger), OURS.append(ledger)
    assert (second.writer, second.seq, second.prev) == (first.writer, 2, first.id)
    assert set(ledger.heads()) == {head_of(second), head_of(other)}


def test_a_chain_is_read_from_any_place(ledger):
    pins = THEIRS.chain(5)
    ledger.merge([*pins[::-1], *OURS.chain(5), *THEIRS.chain(5, writer="other")])
    assert list(ledger.chain(THEIRS.key, "w")) == pins
    assert list(ledger.chain(THEIRS.key, "w", after=3)) == pins[3:]
    assert list(ledger.chain(THEIRS.key, "none")) == []


def test_order_follows_only_trusted_keys(ledger):
    ledger.merge(THEIRS.chain(5))
    assert OURS.append(ledger).order == 1
    assert OURS.append(ledger, trusted=[THEIRS.key]).order == 6
    assert OURS.append(ledger).order == 7


def test_an_absurd_order_does_not_stop_appends(ledger):
    ledger.merge([evolve(OURS.chain(1)[0], order=2**53 - 1)])
    assert OURS.append(ledger).order == 1


def test_a_pin_comes_back_as_it_went_in(ledger):
    pin = OURS.append(ledger, {"text": "测试 😀\0", "numbers": [1e21, 0.1, 2**53 - 1, None, True]})
    (found,) = ledger.find()
    assert found == pin
    found.payload.clear()
    assert next(ledger.find()).is_intact()


def test_a_failed_append_leaves_no_trace(ledger):
    first = OURS.append(ledger)
    with pytest.raises(OSError, match="caller's own"):
        ledger.append(OURS.key, (), fail)
    assert OURS.append(ledger).prev == first.id


def test_merge_counts_new_pins_keeps_forks_and_makes_no_heads(ledger):
    pins, fork = THEIRS.chain(2), THEIRS.chain(2, note="fork")
    assert ledger.merge(pins + pins) == 2
    assert ledger.merge([evolve(pins[0], payload={"a": 1}), *fork]) == 2
    assert list(ledger.find()) == sorted(pins + fork, key=lambda pin: (-pin.order, pin.id))
    assert not ledger.heads()


@pytest.mark.parametrize("change", [{"seq": "2"}, {"order": 2**70}, {"key": []}, {"id": "\ud800"}])
def test_merge_is_all_or_none(ledger, change):
    first, second = THEIRS.chain(2)
    with pytest.raises(InputError, match="wrong type"):
        ledger.merge([first, evolve(second, **change)])
    assert not list(ledger.find())


def test_a_prefix_is_plain_text(ledger):
    pins = THEIRS.chain(3)
    ledger.merge(pins)
    assert ledger.starting_with(pins[1].id[:8]) == ledger.starting_with(pins[1].id) == [pins[1]]
    for prefix in ("%", "_", "*", "\udcff"):
        assert not ledger.starting_with(prefix)


@pytest.mark.parametrize("field", ["subject", "unindexed", 'it\'s "odd".é'])
@pytest.mark.parametrize("text", ["1", "[]", "", "a", "a\0b", "é😀"])
def test_where_matches_exactly_that_text(ledger, field, text):
    for value in (1, [], None, "a\0c", {field: text}):
        OURS.append(ledger, {field: value})
    old, new = (OURS.append(ledger, {field: text}, path) for path in ("/old", "/new"))
    assert list(ledger.find(where=(field, text))) == [new, old]
    assert list(ledger.find("/old", (field, text))) == list(ledger.find("/old")) == [old]


def test_a_half_read_search_neither_blocks_nor_sees_appends(ledger):
    pins = [OURS.append(ledger) for _ in range(4)]
    search = ledger.find()
    assert next(search) == pins.pop()
    newest = OURS.append(ledger)
    assert next(ledger.find()) == newest
    assert list(search) == pins[::-1]


def test_threads_lose_nothing(ledger):
    def work(_):
        OURS.append(ledger)
        ledger.revise("tally", lambda old: (old or b"") + b".")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(18)))
    assert [pin.seq for pin in ledger.find()] == list(range(18, 0, -1))
    assert ledger.recall("tally") == b"." * 18
    assert audit_of(ledger).ok


def test_private_values_are_set_kept_on_failure_and_removed(ledger):
    ledger.revise("name\udcff", lambda _: b"")
    with pytest.raises(OSError, match="caller's own"):
        ledger.revise("name\udcff", fail)
    assert ledger.recall("name\udcff") == b""
    ledger.revise("name\udcff", lambda _: None)
    assert ledger.recall("name\udcff") is None


@pytest.mark.parametrize(
    ("keep", "left"), [(0, []), (2, ["a/1", "a/3"]), (4, ["a/1", "a/2", "a/3"])]
)
def test_forget_keeps_the_last_written(ledger, keep, left):
    names = ["A/1", "a/1", "a/2", "a/3"]
    for name in [*names, "a/1"]:
        ledger.revise(name, lambda _: b"value")
    ledger.forget("a/", keep)
    assert [name for name in names if ledger.recall(name)] == ["A/1", *left]


def test_a_lock_has_one_holder(ledger):
    with ledger.lock("a/b", 0) as first:
        for timeout in (0, 0.02):
            with ledger.lock("a/b", timeout) as second, ledger.lock("other", 0) as other:
                assert (first, second, other) == (True, False, True)
    with ledger.lock("a/b", 0) as again:
        assert again
