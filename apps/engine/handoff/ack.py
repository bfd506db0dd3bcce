"""Taking a handoff: each item is recomputed, and files and evidence are held against this tree."""

from collections.abc import Iterator
from typing import Any, Literal

from attrs import frozen

from upheld.domain.errors import IndexerError, InputError
from upheld.domain.evidence.record import EVIDENCE, Evidence
from upheld.domain.handoff.digests import Item, content_hash
from upheld.domain.handoff.fields import Mismatch
from upheld.domain.handoff.items import FILE
from upheld.domain.handoff.manifest import HANDOFF, Offer, ack_payload
from upheld.domain.handoff.reported_pins import hash_of, was_parsed_too_deeply
from upheld.domain.handoff.state import HandoffState
from upheld.domain.handoff.values import payload_value
from upheld.domain.ledger.pins import MALFORMED
from upheld.domain.wording import listed
from upheld.engine.check_status import CheckStatus
from upheld.engine.context import Context
from upheld.engine.handoff.offer import LocalFiles
from upheld.engine.handoff.sources import LedgerSource, PinSource, unreadable_handoffs
from upheld.engine.handoff.state import Chain, Handoff, chain_of, summary
from upheld.engine.masking import masker_of


@frozen(kw_only=True)
class Difference:
    """How an item differs here. Only `changed` and `absent` are mismatches."""

    pin_id: str
    name: str
    kind: Literal["changed", "absent", "unseen", "stale"]  # what is unseen could not be checked
    actual: str | None = None


@frozen(kw_only=True)
class Acknowledgement:
    handoff: Handoff
    differences: tuple[Difference, ...]
    acked: bool  # False if an earlier ack had ended the handoff (H-4), and in a dry run
    dry_run: bool = False
    applied: tuple[str, ...] = ()  # the files that `take` wrote

    @property
    def holds(self) -> bool:
        """Whether it is settled, and the work tree agrees now: an old ack says nothing of that."""
        agrees = all(difference.kind == "stale" for difference in self.differences)
        would_settle = self.dry_run and self.handoff.state is not HandoffState.BROKEN
        return agrees and (would_settle or self.handoff.state is HandoffState.SETTLED)

    def __bool__(self) -> bool:
        return self.holds


class Recomputation:
    """Compares an offer's items with their source and, given a context, with the work tree."""

    def __init__(self, source: PinSource, context: Context | None) -> None:
        self._source = source
        self._context = context
        self._local = LocalFiles(context) if context else None

    def differences(self, offer: Offer) -> list[Difference]:
        return [difference for item in offer.items for difference in self._compare(item)]

    @property
    def tree(self) -> str:
        assert self._local
        return self._local.tree

    def _compare(self, item: Item) -> Iterator[Difference]:
        reported = next(iter(self._source.pins(item.pin_id)), None)
        actual = reported and hash_of(reported)
        # The cHash does not cover the path, which says what to compare: only the signature does.
        if (
            reported is None
            or actual is None
            or (self._source.signed and not reported.confirmed)
            or (
                actual != item.c_hash
                and not self._source.signed
                and was_parsed_too_deeply(payload_value(reported.payload), item.c_hash)
            )
        ):
            yield Difference(pin_id=item.pin_id, name=item.pin_id, kind="unseen")
        elif actual != item.c_hash:
            yield Difference(pin_id=item.pin_id, name=item.pin_id, kind="changed", actual=actual)
        elif self._local and reported.path == FILE:
            yield from _compare_file(item, self._local.rebuilt(reported.payload))
        elif self._context and reported.path == EVIDENCE:
            for run in map(self._context.read_run, self._context.ledger.starting_with(item.pin_id)):
                if run and not _is_fresh(CheckStatus(self._context), run.evidence, self.tree):
                    yield Difference(pin_id=item.pin_id, name=run.evidence.command, kind="stale")


def acknowledge(
    context: Context, offer_id: str, *, dry_run: bool = False, note: str | None = None
) -> Acknowledgement:
    """Recompute every part of a handoff, and ack each part for which that is news."""
    source = LedgerSource(context.ledger)
    chain = chain_of(source, offer_id)
    offers, user = offers_to_take(chain), context.user()
    if offers[0].successor != user.id:
        raise InputError(
            f"This offer is to {offers[0].successor}, and you are {user.name} ({user.id}). "
            "Only its successor can acknowledge it; see `--as`."
        )
    recomputation = Recomputation(source, context)
    found = {offer.pin_id: recomputation.differences(offer) for offer in offers}
    acked = False
    for offer in offers:
        part, payload = chain[offer.pin_id], _ack_of(context, offer, found[offer.pin_id], note)
        is_news = all(payload["checked"] > ack.checked for ack in part.acks) or payload["mismatch"]
        if (
            part.state not in (HandoffState.SETTLED, HandoffState.BROKEN)
            and is_news
            and not dry_run
        ):
            context.record(HANDOFF, payload)
            acked = True
    return Acknowledgement(
        handoff=summary(source, chain_of(source, offer_id) if acked else chain),
        differences=tuple(each for differences in found.values() for each in differences),
        acked=acked,
        dry_run=dry_run,
    )


def offers_to_take(chain: Chain) -> list[Offer]:
    for part in chain.values():
        if part.offer is None or part.state is HandoffState.INVALID:
            raise InputError(f"This offer is {part.state}, so it cannot be taken. {part.reason}")
    return [part.offer for part in chain.values() if part.offer]


def _ack_of(
    context: Context, offer: Offer, differences: list[Difference], note: str | None
) -> dict[str, Any]:
    """An ack's payload. Its `mismatch` is the first among the sorted items (F-20)."""
    actual = {each.pin_id: each.actual for each in differences if each.actual}
    mismatches = (
        Mismatch(index, item.c_hash, actual[item.pin_id])
        for index, item in enumerate(offer.items)
        if item.pin_id in actual
    )
    checked = len(offer.items) - sum(each.kind == "unseen" for each in differences)
    nonce = context.entropy.token(16)
    return ack_payload(
        offer.pin_id,
        offer.successor,
        offer.set_digest,
        checked,
        next(mismatches, None),
        nonce,
        note=note and masker_of(context).mask(note),
        other_mismatches=list(mismatches),
    )


def _is_fresh(status: CheckStatus, evidence: Evidence, tree: str) -> bool:
    try:
        return status.is_fresh(evidence, tree)
    except MALFORMED:  # its patterns are the predecessor's word
        return False


def _compare_file(item: Item, rebuilt: dict[str, Any]) -> Iterator[Difference]:
    if (actual := content_hash(rebuilt)) != item.c_hash:
        kind: Literal["changed", "absent"] = "changed" if rebuilt["sha256"] else "absent"
        yield Difference(pin_id=item.pin_id, name=rebuilt["file"], kind=kind, actual=actual)


def ack_to_publish(
    context: Context, source: PinSource, offer_id: str, note: str | None
) -> dict[str, Any]:
    """An ack's payload for a wallet to put on a chain. Upheld holds no wallet."""
    chain = chain_of(source, offer_id)
    [offer] = offers_to_take({offer_id: chain[offer_id]})
    if gaps := unreadable_handoffs(source):
        raise IndexerError(f"The indexer lacks the body of {listed(gaps, 3)}, which may be an ack.")
    if not any(each.confirmed for each in source.pins(offer_id)):
        raise InputError("The offer is not confirmed yet, so an ack would be ignored (F-16). Wait.")
    if (state := chain[offer_id].state) in (HandoffState.SETTLED, HandoffState.BROKEN):
        raise InputError(f"The offer is already {state}, and one ack ends a handoff (H-4).")
    recomputation = Recomputation(source, context if isinstance(source, LedgerSource) else None)
    differences = recomputation.differences(offer)
    if unseen := [each.pin_id for each in differences if each.kind == "unseen"]:
        raise InputError(
            f"Some items cannot be read yet, or not as they were written: {listed(unseen, 3)}. "
            "Try again later, or with another source."
        )
    return _ack_of(context, offer, differences, note)
