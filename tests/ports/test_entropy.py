import re

import pytest

from upheld.adapters.system import SystemEntropy
from upheld.fakes.entropy import FakeEntropy


@pytest.fixture(params=[SystemEntropy, FakeEntropy])
def entropy(request):
    return request.param()


@pytest.mark.parametrize("size", [0, 1, 16, 100])
def test_a_token_is_that_many_bytes_in_hex(entropy, size):
    assert re.fullmatch("[0-9a-f]{2}" * size, entropy.token(size))


def test_tokens_do_not_repeat(entropy):
    assert len({entropy.token(16) for _ in range(100)}) == 100


def test_the_fake_follows_its_seed():
    assert FakeEntropy(1).token(16) == FakeEntropy(1).token(16) != FakeEntropy(2).token(16)
