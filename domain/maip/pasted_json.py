"""JSON as chat assistants write it and as people paste it.

Between strings, a slip can mean only one thing: full-width punctuation, wide spaces, comments and
trailing commas. A string ends at the first quotation mark after which the JSON goes on, and its
text is left as it is. Whatever is still broken is refused, and never guessed at.
"""

import json
import re
from typing import Any

_INNER_QUOTE = "\ufdd0"  # a noncharacter, which stands for `"` and keeps the text's length
_NARROW = str.maketrans("｛｝［］：，", "{}[]:,")

GAP = r"[\s\u200b\ufeff]*+"
QUOTE = '["“”＂]'
_KEY = (
    rf"""(?:"(?:\\.|[^"\\\n])*+"|[“”＂](?:(?!{QUOTE}{GAP}[,，\]］]).){{1,200}}?{QUOTE}){GAP}[:：]"""
)
_AFTER_VALUE = rf"{GAP}(?:[,，]{GAP}(?:{_KEY}|[}}｝]|//)|[}}｝]|//)"
_AFTER_ITEM = rf"{GAP}(?:[,，]{GAP}(?:{QUOTE}|[-\d{{｛\[\]］]|null|true|false|//)|[\]］]|//)"


def _string(name: str, follows: str) -> str:
    """One that opens with a straight mark closes with one. None runs on over a field's name."""
    mark = rf'(?({name}_straight)"|{QUOTE})'
    body = rf"(?:\\.|(?!{mark}[A-Za-z_]+{mark}{GAP}[:：])[^\\])*?"
    return rf'(?P<{name}>(?:(?P<{name}_straight>")|[“”＂]){body}{mark})(?={follows})'


_TOKEN = (
    rf"(?P<key>{_KEY}{GAP})(?:{_string('value', _AFTER_VALUE)})?"
    rf"|{_string('item', _AFTER_ITEM)}"
    rf"|(?P<broken>{QUOTE}[\s\S]*)"
    rf"|(?P<blank>//.*|[,，](?=(?:{GAP}//.*+)*+{GAP}[}}\]｝］])|[^\S \n]|[\u200b\ufeff])"
    r"|[｛｝［］：，]"
)


def mended_value(decoder: json.JSONDecoder, text: str) -> tuple[Any, int]:
    """The value with which the text starts, and its length. Raises as `raw_decode` does."""
    value, length = decoder.raw_decode(re.sub(_TOKEN, _mended, text))
    restored = json.dumps(value, ensure_ascii=False).replace(_INNER_QUOTE, '\\"')
    return json.loads(restored), length


def _mended(token: re.Match[str]) -> str:
    if key := token["key"]:
        name = re.sub(rf"{GAP}[:：]{GAP}\Z", "", key)
        return f"{_straight(name)}:".ljust(len(key)) + _straight(token["value"])
    if token["blank"]:
        return " " * len(token[0])
    return _straight(token["item"]) or token["broken"] or token[0].translate(_NARROW)


def _straight(string: str | None) -> str:
    if not string:
        return ""
    body = re.sub(r'(\\.)|"', lambda found: found[1] or _INNER_QUOTE, string[1:-1])
    return f'"{body}"'
