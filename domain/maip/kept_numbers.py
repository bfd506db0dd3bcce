"""What masking took from a case's texts, and the numbers that its opener keeps (11.1).

An amount can look like a telephone number, and only a person can tell which it is.
"""

import re
from collections.abc import Callable, Collection

from upheld.domain.masking.shapes import MASKS

NUMBER = r"(?<![0-9A-Za-z])[0-9]{11,19}(?![0-9A-Za-z])"
_MASKS_OF_NUMBERS = ("[phone]", "[id]", "[card]")

Mask = Callable[[str], str]


def sparing(kept: Collection[str], mask: Mask) -> Mask:
    """A mask that leaves the `kept` numbers as they stand."""

    def spared(text: str) -> str:
        pieces, start = [], 0
        for number in re.finditer(NUMBER, text):
            if number[0] in kept:
                pieces += [mask(text[start : number.start()]), number[0]]
                start = number.end()
        return "".join([*pieces, mask(text[start:])])

    return spared if kept else mask


def masked_in(text: str, mask: Mask) -> tuple[str, ...]:
    """The marks that masking puts into the text, and the numbers that could be kept."""
    masked = mask(text)
    marks = [
        mark
        for mark in dict.fromkeys(re.findall(MASKS, masked))
        if masked.count(mark) > text.count(mark)
    ]
    numbers = [
        f"{number} as {mark}"
        for number in dict.fromkeys(re.findall(NUMBER, text))
        if number not in masked and (mark := mask(number)) in _MASKS_OF_NUMBERS
    ]
    return (*numbers, *(mark for mark in marks if not any(mark in each for each in numbers)))
