"""A ledger in memory."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from threading import RLock

from upheld.domain.errors import InputError
from upheld.domain.ledger.pins import ORDER_CEILING, Head, Pin, Tip


class FakeLedger:
    """To tamper with the record, change `pins`, which holds each pin under its id."""

    def __init__(self) -> None:
        self.pins: dict[str, Pin] = {}
        self._tips: dict[str, Tip] = {}  # by key
        self._heads: dict[tuple[str, str], Head] = {}  # by key and writer
        self._private: dict[str, bytes] = {}  # last written last
        self._held: set[str] = set()
        self._turn = RLock()

    def append(self, key: str, trusted: Collection[str], seal: Callable[[Tip], Pin]) -> Pin:
        with self._turn:
            own = self._tips.get(key, Tip(None, 0))
            orders = [
                _order_of(pin) for pin in self.pins.values() if pin.key == key or pin.key in trusted
            ]
            greatest = max([own.order, *(order for order in orders if order <= ORDER_CEILING)])
            pin = seal(Tip(own.head, greatest))
            self.merge([pin])
            head = self._heads[key, pin.writer] = Head(pin.writer, pin.seq, pin.id, key)
            self._tips[key] = Tip(head, pin.order)
            return pin

    def merge(self, pins: Iterable[Pin]) -> int:
        incoming = deepcopy(list(pins))
        for pin in incoming:
            if not pin.is_well_formed():
                raise InputError(f"Pin {pin.id!r} has a field of the wrong type. Export it again.")
        with self._turn:
            before = len(self.pins)
            for pin in incoming:
                self.pins.setdefault(pin.id, pin)
            return len(self.pins) - before

    def starting_with(self, prefix: str) -> Sequence[Pin]:
        found = [pin for pin in list(self.pins.values()) if str(pin.id).startswith(prefix)]
        return deepcopy(sorted(found, key=lambda pin: str(pin.id)))

    def find(self, path: str | None = None, where: tuple[str, str] | None = None) -> Iterator[Pin]:
        for pin in sorted(self.pins.values(), key=lambda pin: (-_order_of(pin), str(pin.id))):
            if path in (None, pin.path) and (where is None or pin.says(*where)):
                yield deepcopy(pin)

    def chain(self, key: str, writer: str, after: int = 0) -> Iterator[Pin]:
        own = [pin for pin in list(self.pins.values()) if (pin.key, pin.writer) == (key, writer)]
        later = [pin for pin in own if pin.seq > after]
        return map(deepcopy, sorted(later, key=lambda pin: (pin.seq, pin.id)))

    def heads(self) -> Sequence[Head]:
        return sorted(self._heads.values(), key=lambda head: head.id)

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        yield

    def recall(self, name: str) -> bytes | None:
        with self._turn:
            return self._private.get(name)

    def revise(self, name: str, change: Callable[[bytes | None], bytes | None]) -> None:
        with self._turn:
            value = change(self._private.get(name))
            self._private.pop(name, None)
            if value is not None:
                self._private[name] = value

    def forget(self, prefix: str, keep: int) -> None:
        with self._turn:
            for name in [name for name in reversed(self._private) if name.startswith(prefix)][
                keep:
            ]:
                del self._private[name]

    @contextmanager
    def lock(self, name: str, timeout: float) -> Iterator[bool]:
        """As if `timeout` passed at once: a held lock is refused without waiting."""
        with self._turn:
            had = name not in self._held
            self._held.add(name)
        try:
            yield had
        finally:
            if had:
                self._held.remove(name)


def _order_of(pin: Pin) -> int:
    return pin.order if isinstance(pin.order, int) else 0
