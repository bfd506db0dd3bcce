"""Handoffs as a host sees them: `engine.handoff`."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

from attrs import evolve

from upheld.domain.canonical import escaped
from upheld.domain.errors import InputError
from upheld.domain.handoff import bundles, digests
from upheld.domain.handoff.carried import MAX_SYNCED_BYTES, carried_in, cover_payload, section_of
from upheld.domain.handoff.digests import Item, content_hash, items_in, proof_holds, set_digest
from upheld.domain.handoff.fields import id_field, normal_id, normal_identity
from upheld.domain.handoff.items import COVER, note_text
from upheld.domain.handoff.manifest import MAX_NOTE, offer_payload
from upheld.domain.handoff.reported_pins import as_reported, hash_of, reported_in
from upheld.domain.handoff.values import parse_json
from upheld.domain.pin_kinds import holds_private_text
from upheld.domain.wording import listed
from upheld.engine.context import Context
from upheld.engine.handoff.ack import Acknowledgement, ack_to_publish, acknowledge, offers_to_take
from upheld.engine.handoff.carrying import (
    Offered,
    files_in,
    offered_by,
    pack,
    uncommitted_among,
    unpack,
)
from upheld.engine.handoff.inbox import (
    OFFERS_SEARCHED,
    WaitingOffer,
    last_parts,
    only_waiting,
    take,
    waiting_offers,
)
from upheld.engine.handoff.offer import (
    LocalFiles,
    expect,
    gather,
    item_of,
    leave_note,
    record_offer,
)
from upheld.engine.handoff.sources import (
    IndexerSource,
    LedgerSource,
    ListSource,
    PinSource,
    bearing_on,
)
from upheld.engine.handoff.state import Handoff, audit_handoff, chain_of, name_of
from upheld.engine.log import first, is_between_sessions, pin_named
from upheld.engine.masking import masker_of
from upheld.engine.trust import resolve

_ID_LENGTH = 66


class Handoffs:
    """An `offer` is a pin's id, or its start. `pins` is the text of a bundle or of a pins file.

    States come from `pins` if it is given, else from the engine's indexer, else from the ledger.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._ledger = LedgerSource(context.ledger)

    def offer(
        self,
        to: str,
        *,
        files: Sequence[str] = (),
        pins: Sequence[str] = (),
        notes: Sequence[str] = (),
        evidence: bool = True,
        task: str | None = None,
        with_content: bool = False,
        allow: Sequence[str] = (),
    ) -> Handoff:
        """Offer files, pins, notes and the current evidence. Here `pins` are ids.

        With no file or pin, it offers the uncommitted changes. `with_content` lets `sync` carry
        those, under the guards of `export`.
        """
        context, successor = self._context, self._identity(to)
        task = None if task is None else id_field(self._id(task, self._ledger), "task")
        masker = masker_of(context)
        notes = [note_text(text, masker) for text in notes]
        with context.ledger.kept_open():
            named = [pin_named(context, prefix) for prefix in pins]
            local = LocalFiles(context)
            payloads = local.payloads(files if files or pins else local.changes)
            offered = offered_by(payloads)
            carried = pack(context, offered, allow, MAX_SYNCED_BYTES) if with_content else []
            found = gather(context, local, payloads, named=named, notes=notes, evidence=evidence)
            short = (text for text in notes if len(text) <= MAX_NOTE)
            items = [item_of(pin) for pin in found]
            offer = record_offer(context, successor, items, task, next(short, None))
            sender = masker.mask(escaped(context.workspace.user_name() or context.identity))
            context.record(COVER, cover_payload(offer.id, sender, carried))
            left = () if with_content else uncommitted_among(context, self._files_in(offer.id))
            uncommitted = map(escaped, left)
            return evolve(audit_handoff(self._ledger, offer.id), uncommitted=tuple(uncommitted))

    def ack(self, offer: str, *, dry_run: bool = False, note: str | None = None) -> Acknowledgement:
        """Recompute every item against this work tree, and record the result unless `dry_run`."""
        with self._context.ledger.kept_open():
            return acknowledge(
                self._context, self._id(offer, self._ledger), dry_run=dry_run, note=note
            )

    def waiting(self) -> Sequence[WaitingOffer]:
        """The open offers to this identity, newest first."""
        return waiting_offers(self._context)

    def take(
        self, offer: str | None = None, *, bundle: str | None = None, note: str | None = None
    ) -> Acknowledgement:
        """Check an offer, write the files that it carries, and acknowledge it.

        By default it is the one that waits. If the work tree would still differ, nothing is done.
        """
        context, carried = self._context, []
        if bundle is not None:
            offer = self.import_(bundle)[0].offer
            carried = carried_in(parse_json(bundle, "The bundle"))
        with context.ledger.kept_open():
            offer_id = only_waiting(context) if offer is None else self._id(offer, self._ledger)
            return take(context, offer_id, carried, note)

    def state(self, offer: str, *, pins: str | None = None) -> Handoff:
        with self._reading(pins) as source:
            return audit_handoff(source, self._id(offer, source))

    def list(self, *, limit: int = 20) -> Sequence[Handoff]:
        """The ledger's handoffs, newest first."""
        with self._context.ledger.kept_open():
            offers = first(limit, last_parts(self._context))
            return [audit_handoff(self._ledger, offer.id) for offer in offers]

    def note(self, text: str) -> str:
        """Leave a note for later sessions in this work tree. Returns its pin's id."""
        return leave_note(self._context, text).id

    def expect(
        self, *, files: Sequence[str] = (), checks: Sequence[str] = (), pins: Sequence[str] = ()
    ) -> str:
        """Pin what a handoff should deliver. Returns the id to give as its offer's `task`."""
        named = [pin_named(self._context, prefix) for prefix in pins]
        return expect(self._context, files, checks, named).id

    def export(
        self,
        offer: str,
        *,
        with_content: bool = False,
        allow: Sequence[str] = (),
        with_old_records: bool = False,
    ) -> str:
        """The text of a bundle: the offer, its items, its task and its acks.

        `with_content` adds the offered files that are not committed. One that seems to hold a
        secret is refused, unless `allow` names it. So is a record that holds output or a private
        note, unless `with_old_records`.
        """
        context = self._context
        with context.ledger.kept_open():
            chain = chain_of(self._ledger, pin_named(context, offer).id)
            offers = offers_to_take(chain)
            ids = {each.pin_id for part in chain for each in bearing_on(self._ledger, part)}
            ids |= {item.pin_id for each in offers for item in each.items}
            ids |= {each.task for each in offers if each.task}
            pins = [pin for pin_id in ids for pin in context.ledger.starting_with(pin_id)]
        if not with_old_records and (
            old := sorted(p.id[:12] for p in pins if holds_private_text(p))
        ):
            raise InputError(
                f"An earlier release kept output or a private note in {listed(old, 3)}, so nothing "
                "was exported. Run the checks again and make a new offer, or read that with "
                "`upheld show` and add --with-old-records."
            )
        sign, last = partial(context.signer.sign, context.identity), offers[-1].pin_id
        bundle = bundles.bundle(last, pins, context.user().key, sign)
        if with_content:
            files = pack(context, files_in(self._ledger, offers), allow)
            bundle["contents"] = section_of(last, files, sign)
        return json.dumps(bundle, indent=1) + "\n"

    def import_(self, bundle: str) -> tuple[Handoff, int]:
        """Add a bundle's pins to the ledger, all or none. Also says how many were new."""
        offer, pins = bundles.read_bundle(parse_json(bundle, "The bundle"))
        if altered := [pin.id for pin in pins if not pin.is_intact()]:
            raise InputError(
                f"Pin {altered[0][:12]} in the bundle was altered. Nothing was imported."
            )
        with self._context.ledger.kept_open():
            new = self._context.ledger.merge(pins)
            return audit_handoff(self._ledger, offer), new

    def apply(self, bundle: str) -> Sequence[str]:
        """Import a bundle, and write the files that it carries. Returns those that changed.

        It writes none if any would replace other content than the commit that they were made on.
        """
        handoff, _ = self.import_(bundle)
        if "contents" not in (parsed := parse_json(bundle, "The bundle")):
            raise InputError("This bundle carries no files. Ask for an export with --with-content.")
        return unpack(self._context, carried_in(parsed), self._files_in(handoff.offer))

    def prove(self, offer: str, item: str, *, pins: str | None = None) -> dict[str, Any]:
        """An inclusion proof for one item, named by its file's path or the start of its id."""
        with self._reading(pins) as source:
            offers = offers_to_take(chain_of(source, self._id(offer, source)))
            items = [(each, pin_id) for each in offers for pin_id, _ in each.items]
            # A path comes first, since a file's name can also be the start of an id.
            found = [(each, pin) for each, pin in items if name_of(source, pin) == escaped(item)]
        found = found or [(each, pin) for each, pin in items if pin.startswith(normal_id(item))]
        if len(found) != 1:
            raise InputError(f"{len(found)} items of this offer go by {item!r}. Name exactly one.")
        [(part, pin_id)] = found
        return digests.prove(part.items, pin_id) | {"offer": part.pin_id}

    def offer_payload(
        self,
        to: str,
        items: Sequence[str],
        *,
        sender: str | None = None,
        task: str | None = None,
        prev: str | None = None,
        pins: str | None = None,
        note: str | None = None,
    ) -> dict[str, Any]:
        """An offer of existing pins, for a wallet to publish. Nothing is recorded.

        Its `baselineHeight` is the greatest height that the source gave for any of them.
        """
        source = self._source(pins)
        predecessor = self._identity(sender or self._context.identity)
        ids = [self._id(item, source) for item in items]
        successor = self._identity(to)
        offered = [_published_item(source, pin_id) for pin_id in ids]
        nonce = self._context.entropy.token(16)
        heights = (each.height for pin_id in ids for each in source.pins(pin_id))
        height = max((each for each in heights if each is not None), default=None)
        return offer_payload(
            predecessor,
            successor,
            offered,
            nonce,
            task=task,
            prev=prev,
            note=note and masker_of(self._context).mask(note),
            baseline_height=height,
        )

    def ack_payload(
        self, offer: str, *, pins: str | None = None, note: str | None = None
    ) -> dict[str, Any]:
        """An ack, for a wallet to publish. Nothing is recorded."""
        source = self._source(pins)
        return ack_to_publish(self._context, source, self._id(offer, source), note)

    def digest(self, items: str) -> str:
        """The root of a JSON array of items, or of an offer's items."""
        return set_digest(items_in(parse_json(items, "The text")))

    def hash(self, payload: str) -> str:
        """The content address of a JSON payload."""
        return content_hash(parse_json(payload, "The payload"))

    def proof_holds(self, proof: str, *, root: str | None = None) -> bool:
        """Check the JSON of what `prove` gave. `root` is the setDigest that it must reach."""
        return proof_holds(parse_json(proof, "The proof"), root)

    def _files_in(self, offer: str) -> Offered:
        return files_in(self._ledger, offers_to_take(chain_of(self._ledger, offer)))

    @contextmanager
    def _reading(self, pins: str | None) -> Iterator[PinSource]:
        """The source, with the ledger kept open only if it is the source: there may be none."""
        source = self._source(pins)
        with self._context.ledger.kept_open() if source is self._ledger else nullcontext():
            yield source

    def _source(self, pins: str | None) -> PinSource:
        if pins is None:
            indexer = self._context.indexer
            return IndexerSource(indexer) if indexer else self._ledger
        try:  # first, since a pin's payload may look like a bundle
            return ListSource(reported_in(pins), signed=False)
        except InputError:
            if not bundles.looks_like_one(pins):
                raise
        _, signed = bundles.read_bundle(parse_json(pins, "The bundle"))
        return ListSource([as_reported(pin) for pin in signed], signed=True)

    def _id(self, text: str, source: PinSource) -> str:
        pin_id = normal_id(text)
        if len(pin_id) >= _ID_LENGTH:
            return pin_id
        if source is self._ledger:
            return pin_named(self._context, pin_id).id
        found = source.starting_with(pin_id) if isinstance(source, ListSource) else []
        if len(found) != 1:
            raise InputError(f"{text[:80]!r} is no pin's id. Give all {_ID_LENGTH} characters.")
        return found[0]

    def _identity(self, who: str) -> str:
        return normal_identity(who) or resolve(self._context, who).id


def _published_item(source: PinSource, pin_id: str) -> Item:
    standing = (each for each in source.pins(pin_id) if each.confirmed and not each.revoked)
    c_hash = next(map(hash_of, standing), None)
    if c_hash is None:
        raise InputError(f"Pin {pin_id} is unseen, unconfirmed, revoked or not JSON. Leave it out.")
    return Item(pin_id, c_hash)


def made_by_people(context: Context, limit: int) -> list[Handoff]:
    """The newest handoffs, less those by which the hooks pass one session's state to the next."""
    offers = first(OFFERS_SEARCHED, last_parts(context))
    by_people = (pin.id for pin in offers if not is_between_sessions(context, pin))
    with context.ledger.kept_open():
        return [
            audit_handoff(LedgerSource(context.ledger), each) for each in first(limit, by_people)
        ]
