"""Masking by value and by shape together."""

from collections.abc import Callable, Collection, Iterable
from functools import cache, partial

from upheld.domain.masking.occurrences import Finder, Occurrence
from upheld.domain.masking.secrets import Secret
from upheld.domain.masking.shapes import SECRET, redact, without_secrets


class Masker:
    """`is_committed` is slow, and is asked only about a doubtful value that a text shows."""

    def __init__(
        self, secrets: Iterable[Secret] = (), is_committed: Callable[[str], bool] = lambda _: False
    ) -> None:
        self._secrets = set(secrets)
        self._finder = Finder(sorted({each.value for each in self._secrets}))
        self._is_committed = cache(is_committed)

    @property
    def knows_values(self) -> bool:
        return bool(self._secrets)

    def mask(self, text: str, names: Collection[str] = ()) -> str:
        """For what is recorded or sent: without secrets, personal data and each of `names`."""
        return self._masked(text, partial(redact, names=names))

    def mask_secrets(self, text: str) -> str:
        """Personal data stays, such as the user's name in a path."""
        return self._masked(text, without_secrets)

    def mask_values(self, text: str) -> str:
        """Only what is known to be secret, for a text whose commands and paths must still work."""
        return _covered(text, self._occurrences(text))

    def finds_secret(self, text: str) -> bool:
        return self.mask_secrets(text) != text

    def _masked(self, text: str, by_shape: Callable[[str], str]) -> str:
        # A shape may take in only half of a value, and a part of one value may be the prefix by
        # which another's shape is known. So whole values go first, and parts last.
        occurrences = self._occurrences(text)
        masked = by_shape(_covered(text, [each for each in occurrences if each.is_whole]))
        return masked if all(each.is_whole for each in occurrences) else self.mask_values(masked)

    def _occurrences(self, text: str) -> list[Occurrence]:
        return [each for each in self._finder.occurrences(text) if self._is_secret(each)]

    def _is_secret(self, occurrence: Occurrence) -> bool:
        value = occurrence.value
        if Secret(value, is_certain=True) in self._secrets:
            return True
        is_part_of_a_path = value.startswith("/") and not occurrence.is_whole
        return not is_part_of_a_path and not self._is_committed(value)


def _covered(text: str, occurrences: Iterable[Occurrence]) -> str:
    parts, shown_from = list[str](), 0
    for start, end, *_ in sorted(occurrences):
        if start > shown_from or not parts:
            parts += text[shown_from:start], SECRET
        shown_from = max(shown_from, end)
    return "".join([*parts, text[shown_from:]])
