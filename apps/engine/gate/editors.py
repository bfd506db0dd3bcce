"""Which session last edited each file, so that sessions sharing a work tree are told apart."""

import json
from collections.abc import Collection

from upheld.engine.gate.session import Place, Speaker

_PATHS_KEPT = 1000


def note_edits(place: Place, speaker: Speaker, paths: Collection[str]) -> None:
    entry = [speaker.session, place.context.clock.now().timestamp()]

    def revised(stored: bytes | None) -> bytes:
        older = [item for item in json.loads(stored or b"{}").items() if item[0] not in paths]
        newest_last = [*older, *((path, entry) for path in paths)]
        return json.dumps(dict(newest_last[-_PATHS_KEPT:])).encode()

    place.context.ledger.revise(_name(place), revised)


def edited_by_others(place: Place, speaker: Speaker, since: float) -> set[str]:
    editors = json.loads(place.context.ledger.recall(_name(place)) or b"{}")
    now = place.context.clock.now().timestamp()  # an edit dated later was before a clock change
    return {
        path
        for path, (session, time) in editors.items()
        if session != speaker.session and since <= time <= now
    }


def _name(place: Place) -> str:
    return f"editors/1/{place.root}"
