"""The state of a handoff, as a pure function of a set of pins (H-8 to H-11)."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from upheld.domain.errors import InputError
from upheld.domain.handoff.accounts import Account, account_of, by_pin
from upheld.domain.handoff.digests import content_hash
from upheld.domain.handoff.fields import normal_id
from upheld.domain.handoff.nonces import fallen
from upheld.domain.handoff.records import Ack, Offer, is_record, read_ack, read_offer
from upheld.domain.handoff.sightings import Sighting
from upheld.domain.handoff.states import State, join
from upheld.domain.handoff.writing import HANDOFF
from upheld.domain.wording import counted

_REUSED = "Its creator used the nonce in another {}, and nothing shows that this one came first."


class Ignored(NamedTuple):
    pin_id: str
    reason: str


class Derivation(NamedTuple):
    """A state, and the audit behind it. Every tuple is sorted by pin id."""

    state: State
    reason: str
    offer: Offer | None = None  # set when it is well-formed, even if it does not stand
    acks: tuple[Ack, ...] = ()  # the valid ones
    ignored: tuple[Ignored, ...] = ()
    contradictions: tuple[str, ...] = ()  # acks that report a mismatch in a settled handoff
    unseen: tuple[str, ...] = ()
    unhashable: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()


class _Finding(NamedTuple):
    state: State
    reason: str


def derive(offer_id: str, sightings: Iterable[Sighting]) -> Derivation:
    """The state of one offer. No payload makes this raise, and no order of sightings changes it."""
    offer_id = normal_id(offer_id)
    seen = by_pin(sightings)
    records = {
        pin_id: account_of(pin_id, group)
        for pin_id, group in seen.items()
        if pin_id == offer_id or any(each.path == HANDOFF for each in group)
    }
    reused = fallen(records.values())
    offer, findings = _judge_offer(records.get(offer_id), reused)
    answers = [records[pin_id] for pin_id in sorted(_answers(offer_id, records.values()))]
    unseen, unhashable, changed = _audit_items(offer, seen)

    if offer is None or findings:
        acks: list[Ack] = []
        state, reason = _joined(findings)
        ignored = [Ignored(each.pin_id, f"Its offer is {state}.") for each in answers]
    else:
        acks, ignored = _judge_acks(answers, offer, reused)
        findings = [_finding_of(ack, offer) for ack in acks] or [_unanswered(unhashable)]
        state, reason = _joined(findings)

    contradictions = tuple(ack.pin_id for ack in acks if ack.mismatch and state is State.SETTLED)
    return Derivation(
        state=state,
        reason=reason,
        offer=offer,
        acks=tuple(acks),
        ignored=tuple(ignored),
        contradictions=contradictions,
        unseen=unseen,
        unhashable=unhashable,
        changed=changed,
    )


def _joined(findings: Sequence[_Finding]) -> _Finding:
    state = reduce(join, (finding.state for finding in findings))
    return next(finding for finding in findings if finding.state is state)


def _judge_offer(
    account: Account | None, reused: Container[str]
) -> tuple[Offer | None, list[_Finding]]:
    """The offer, if it is well-formed, and all that keeps it from standing."""
    if account is None:
        return None, [_Finding(State.UNKNOWN, "The offer has not been seen.")]
    offer, flaws = None, list(_flaws(account, reused, "offer"))
    if account.paths and HANDOFF not in account.paths:
        flaws.append(f"It is not on the path {HANDOFF}.")
    if version := account.version:
        try:
            offer = read_offer(account.pin_id, version.value)
        except InputError as error:
            flaws.append(str(error))
        if offer and version.creator not in (None, offer.predecessor):
            flaws.append(f"Its creator is {version.creator}, not {offer.predecessor} as it says.")
    findings = [_Finding(State.INVALID, flaw) for flaw in flaws]
    return offer, findings + [_Finding(State.UNKNOWN, doubt) for doubt in _doubts(account)]


def _flaws(account: Account, reused: Container[str], kind: str) -> Iterator[str]:
    """What voids a record whatever it says."""
    if account.revoked:
        yield "It was revoked."
    if account.modified:
        yield "It was modified after it was published."
    if account.version and account.pin_id in reused:
        yield _REUSED.format(kind)


def _doubts(account: Account) -> Iterator[str]:
    """What keeps a record from being believed, though another source might settle it."""
    if not account.confirmed:
        yield "It is not confirmed."
    if not account.versions:
        yield "Its payload is not available, or cannot be read as JSON."
    elif account.version is None:
        yield "Its sightings disagree on its creator, path or payload."
    elif account.version.creator is None:
        yield "Its creator is not an `idq1` identity."
    if not account.paths:
        yield "Its path is not known."


def _answers(offer_id: str, accounts: Iterable[Account]) -> set[str]:
    """The pins that present themselves as acks of this offer."""
    return {
        account.pin_id
        for account in accounts
        for version in account.versions
        if is_record(version, "ack")
        and isinstance(named := version.value.get("offer"), str)
        and normal_id(named) == offer_id
    }


def _judge_acks(
    answers: Iterable[Account], offer: Offer, reused: Container[str]
) -> tuple[list[Ack], list[Ignored]]:
    acks, ignored = [], []
    for account in answers:
        try:
            acks.append(_valid_ack(account, offer, reused))
        except InputError as error:
            ignored.append(Ignored(account.pin_id, str(error)))
    return acks, ignored


def _valid_ack(account: Account, offer: Offer, reused: Container[str]) -> Ack:
    if objections := [*_doubts(account), *_flaws(account, reused, "ack")]:
        raise InputError(objections[0])
    (version,) = account.versions
    if version.creator != offer.successor:
        raise InputError(f"Its creator is {version.creator}, not the successor {offer.successor}.")
    return read_ack(account.pin_id, version.value, offer)


def _finding_of(ack: Ack, offer: Offer) -> _Finding:
    if ack.mismatch:
        item = offer.items[ack.mismatch.index]
        place = f"index {ack.mismatch.index}, item {item.pin_id}"
        return _Finding(State.BROKEN, f"The successor found a mismatch at {place}.")
    state = State.SETTLED if ack.checked == len(offer.items) else State.PARTIAL
    share = f"{ack.checked} of {counted(len(offer.items), 'offered item')}"
    return _Finding(state, f"The successor checked {share} and found no mismatch.")


def _unanswered(unhashable: Sequence[str]) -> _Finding:
    if unhashable:
        items = counted(len(unhashable), "item")
        return _Finding(State.UNKNOWN, f"There is no valid ack, and {items} cannot be hashed.")
    return _Finding(State.OPEN, "The offer stands, and has no valid ack.")


def _audit_items(
    offer: Offer | None, seen: Mapping[str, Sequence[Sighting]]
) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """The items that are unseen, unhashable, and different from what was declared."""
    unseen, unhashable, changed = [], [], []
    for pin_id, declared in offer.items if offer else ():
        if pin_id not in seen:
            unseen.append(pin_id)
            continue
        hashes = _hashes(account_of(pin_id, seen[pin_id]))
        if not hashes:
            unhashable.append(pin_id)
        elif hashes != {declared}:
            changed.append(pin_id)
    return tuple(unseen), tuple(unhashable), tuple(changed)


def _hashes(account: Account) -> set[str]:
    """The cHash of each version of a pin, or none if any of them has none."""
    try:
        return {content_hash(version.value) for version in account.versions}
    except InputError:
        return set()
