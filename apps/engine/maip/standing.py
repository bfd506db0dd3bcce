"""A party's standing, which follows its key through every case in the ledger."""

from collections.abc import Iterable, Sequence

from upheld.domain.maip.admission import Standing
from upheld.domain.maip.pins import RESTORE, StepError
from upheld.engine.context import Context
from upheld.engine.maip.case_writer import identity_of
from upheld.engine.stored_case import StoredCase
from upheld.engine.track_record import TrackRecord


class Standings:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.record = TrackRecord(context)

    def of_agent(self, agent: str) -> Standing:
        """The standing of the key that this machine holds for the agent, if it holds one."""
        signer, identity = self._context.signer, identity_of(agent)
        return self.of(signer.public_key(identity)) if identity in signer.names() else Standing()

    def of(self, key: str, *, hot_until: str | None = None) -> Standing:
        """A hot seat in a case that was opened after `hot_until` is left out."""
        cases = self.record.cases
        names = [stored.id for stored in cases]
        earlier = cases[: names.index(hot_until)] if hot_until in names else cases
        hits = [(stored, hit) for stored in cases for hit in _hits(stored, key)]
        unrestored = (stored.id for stored, hit in hits if not stored.assent(RESTORE, hit))
        return Standing(_first_hot_seat(earlier, key), len(hits), next(unrestored, None))

    def obstacle_to_release(self, stored: StoredCase) -> StepError | None:
        """A release cannot rest on a party that another case shows not to be cold."""
        obstacles = {
            agent: obstacle
            for agent, seat in stored.enlisted().items()
            if agent in stored.case.probed_cold
            and (obstacle := self.of(seat["key"], hot_until=stored.id).obstacle(agent, "COLD"))
        }
        is_decisive = stored.case.release_blockers(obstacles) != stored.case.release_blockers()
        return next(iter(obstacles.values())) if is_decisive else None


def _first_hot_seat(cases: Sequence[StoredCase], key: str) -> str | None:
    for stored in cases:
        if any(each["key"] == key and each["tier"] == "HOT" for each in stored.enlisted().values()):
            return stored.id
    return None


def _hits(stored: StoredCase, key: str) -> Iterable[str]:
    """The id of each message that says that this key took a bait."""
    for agent, msg_id in stored.case.hits:
        if stored.enlisted().get(agent, {}).get("key") == key:
            yield msg_id
