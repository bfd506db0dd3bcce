"""Which records fall because their creator used the nonce twice (F-12, F-21)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from upheld.domain.handoff.accounts import Account
from upheld.domain.handoff.records import is_record


def fallen(accounts: Iterable[Account]) -> set[str]:
    """Confirmed pins that share kind, creator and nonce, but for one shown to have come first."""
    users: dict[tuple[str, str, str], dict[str, Account]] = defaultdict(dict)
    for account in accounts:
        for version in account.versions if account.confirmed else ():
            if version.creator and (is_record(version, "offer") or is_record(version, "ack")):
                kind, nonce = version.value["kind"], version.value.get("nonce")
                if isinstance(nonce, str):
                    users[kind, version.creator, nonce][account.pin_id] = account
    losers: set[str] = set()
    for twins in users.values():
        losers |= twins.keys() - {_first(list(twins.values()))}
    return losers


def _first(twins: Sequence[Account]) -> str | None:
    """The pin that precedes all the others. There is at most one, so one pass finds it."""
    earliest = twins[0]
    for twin in twins:
        if _precedes(twin, earliest):
            earliest = twin
    stands = all(twin is earliest or _precedes(earliest, twin) for twin in twins)
    return earliest.pin_id if stands else None


def _precedes(a: Account, b: Account) -> bool:
    if a.height is not None and b.height is not None and a.height != b.height:
        return a.height < b.height
    if a.link is None or b.link is None:
        return False
    (writer, seq), (other_writer, other_seq) = a.link, b.link
    return writer == other_writer and seq < other_seq
