"""Changes that keep a JSON text JSON, so that fuzzing gets past the parser to what reads it."""

import json

_ODD = [
    None, True, 0, -1, 0.5, 1e308, 2**53, 10**400, "", " ", "\ud800", "\0", "²", "9" * 5000,
    "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00", [], {}, [[]], [{}], [None], {"": {}},
]  # fmt: skip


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
