"""The languages in which a party can be asked."""

import re
from enum import StrEnum

from upheld.domain.errors import InputError


class Language(StrEnum):
    ENGLISH = "en"
    CHINESE = "zh"


def language_of(question: str, chosen: str | None = None) -> Language:
    """The `chosen` one, or else Chinese for a question with its characters and no kana."""
    if chosen is None:
        has_han, has_kana = re.search("[一-鿿]", question), re.search("[ぁ-ヺ]", question)
        return Language.CHINESE if has_han and not has_kana else Language.ENGLISH
    try:
        return Language(chosen)
    except ValueError:
        raise InputError(f"Choose a language from {', '.join(Language)}.") from None
