"""Random changes to an input. Most keep its form, so that they get past the first parser."""

import json
import re
from functools import cache

_ODD = [
    None, True, 0, -1, 0.5, 1e308, 2**53, 10**400, "", " ", "\ud800", "\0", "²", "9" * 5000,
    "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00", [], {}, [[]], [{}], [None], {"": {}},
]  # fmt: skip
_ODD_TOKENS = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"#$%&'()*+,-./:;<=>?@[\\]^`{|}~\xff"),
    *(text.encode() for text in ("²", "٣", "İ", "\u2028", "\ufeff", "\x1b[", "\\ud800", "\\u0000")),
    *b"$( ${ {{ }} << .. -1 0 1e999 NaN null &a *a".split(),
]  # fmt: skip
_LONG_NUMBER = b"9" * 4400  # Python refuses to read it


def mutated(corpus, random):
    """One of the corpus, with a few values or tokens changed."""
    data = random.choice(corpus)
    if data[:1] in b"{[" and random.random() < 0.5:
        for _ in range(random.randint(1, 3)):
            data = with_one_value_changed(data, random) or data
        return data
    tokens = list(_tokens(data))
    for _ in range(random.choice([1, 1, 2, 3, 5])):
        start = random.randint(0, len(tokens))
        span = slice(start, start + random.choice([0, 1, 1, 1, 2, 6]))
        tokens[span] = _replacement(tokens[span], random.choice(corpus), random)
    return b"".join(tokens)


def _replacement(old, other, random):
    chance = random.random()
    if chance < 0.0002:  # these two are rare, since they are costly to read
        return [*old, *random.choices(_ODD_TOKENS, k=1)] * 1200
    if chance < 0.003:
        return [_LONG_NUMBER]
    if chance < 0.35:
        return [random.choice(_ODD_TOKENS)]
    if chance < 0.55:
        return old * random.choice([0, 0, 2, 5])
    start = random.randint(0, len(_tokens(other)))
    return _tokens(other)[start : start + random.choice([1, 1, 3, 12])]


@cache
def _tokens(data):
    return re.findall(rb"(?s)\w+|.", data)


def with_one_value_changed(data, random):
    """None if `data` is no JSON object or array with something in it."""
    try:
        document = json.loads(data)
        places = list(_places(document))
    except (ValueError, RecursionError):
        return None
    if not places:
        return None
    parent, key = random.choice(places)
    other_parent, other_key = random.choice(places)
    match random.choice(["odd", "odd", "borrowed", "removed"]):
        case "odd":
            parent[key] = random.choice(_ODD)
        case "borrowed":
            parent[key] = json.loads(json.dumps(other_parent[other_key]))
        case "removed":
            del parent[key]
    return json.dumps(document).encode()


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])
