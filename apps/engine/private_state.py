"""Reading and writing the ledger's private store, by the table in `domain/private_state.py`."""

from typing import TYPE_CHECKING, Generic

from attrs import frozen

from upheld.domain.private_state import StateKey, Value

if TYPE_CHECKING:
    from upheld.ports.ledger import Ledger


@frozen
class PrivateValue(Generic[Value]):
    """One place in the store. It may be empty."""

    _ledger: "Ledger"
    _key: StateKey[Value]
    name: str

    def get(self) -> Value | None:
        stored = self._ledger.recall(self.name)
        return None if stored is None else self._key.encoding.decode(stored)

    def put(self, value: Value | None) -> None:
        """None empties it. The oldest values of its key may be forgotten."""
        stored = None if value is None else self._key.encoding.encode(value)
        self._ledger.revise(self.name, lambda _: stored)
        if self._key.kept is not None:
            self._ledger.forget(self._key.prefix, keep=self._key.kept)

    def replace(self, old: Value, new: Value) -> None:
        """Put `new`, unless someone else has put another value than `old` meanwhile."""
        expected, stored = map(self._key.encoding.encode, (old, new))
        self._ledger.revise(self.name, lambda now: stored if now == expected else now)
