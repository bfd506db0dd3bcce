"""Randomness that repeats."""

from random import Random


class FakeEntropy:
    """The same seed gives the same tokens, in the same order."""

    def __init__(self, seed: int = 0) -> None:
        self._random = Random(seed)

    def token(self, size: int) -> str:
        return self._random.randbytes(size).hex()
