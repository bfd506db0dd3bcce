from itertools import pairwise, product

from upheld.domain.handoff.state import HandoffState, join


def test_the_order_is_the_protocols():
    ranking = map(HandoffState, ["INVALID", "UNKNOWN", "SETTLED", "BROKEN", "PARTIAL", "OPEN"])
    assert all(join(higher, lower) is higher for higher, lower in pairwise(ranking))


def test_the_laws_of_a_join():
    for a, b, c in product(HandoffState, repeat=3):
        assert join(a, a) is join(a, HandoffState.OPEN) is a
        assert join(a, b) is join(b, a)
        assert join(join(a, b), c) is join(a, join(b, c))
