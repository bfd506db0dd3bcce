"""Runs and claims as a report shows them, each with whether it counts."""

from contextlib import suppress
from enum import StrEnum

from attrs import evolve, frozen

from upheld.domain.change.proof.experiment import EXPERIMENT
from upheld.domain.evidence.history import read_run
from upheld.domain.evidence.record import EVIDENCE, Evidence
from upheld.domain.ledger.pins import MALFORMED, Pin, text_in
from upheld.domain.trust.keys import Purpose, Trust
from upheld.domain.verdicts import Verdict
from upheld.ports import Ledger

_MOST_CITED = 32
_RUNS = (EVIDENCE, EXPERIMENT)


class Credit(StrEnum):
    """Whether a record counts. Only the first does; of the last three, only the id is shown."""

    TRUSTED = "trusted"
    UNTRUSTED = "untrusted"
    ALTERED = "altered"
    UNREADABLE = "unreadable"
    MISSING = "missing"


@frozen(kw_only=True)
class PinEntry:
    pin: str
    credit: Credit
    signer: str = ""
    time: str = ""
    verdict: Verdict = Verdict.UNKNOWN  # as the pin has it, whether or not it counts
    reason: str = ""


@frozen(kw_only=True)
class RunEntry(PinEntry):
    evidence: Evidence | None = None
    purpose: str = ""  # of a run in a copy, such as "on the base"


@frozen(kw_only=True)
class ClaimEntry(PinEntry):
    text: str = ""
    agent: str = ""
    tree: str = ""
    runs: tuple[RunEntry, ...] = ()


@frozen
class Records:
    ledger: Ledger
    trust: Trust
    signers: frozenset[str]  # if any, no other key's evidence counts

    def run(self, pin: Pin) -> RunEntry:
        run = read_run(pin, self.ledger.recall)
        if run is None:
            credit = Credit.UNREADABLE if pin.is_intact() else Credit.ALTERED
            return RunEntry(pin=str(pin.id), credit=credit)
        return RunEntry(
            pin=pin.id,
            credit=self.credit(pin.key, Purpose.EVIDENCE),
            signer=self._signer(pin),
            time=pin.time,
            verdict=run.outcome.verdict,
            reason=run.outcome.reason,
            evidence=run.evidence,
            purpose=text_in(pin.payload, "purpose"),
        )

    def cited(self, pin_id: str) -> RunEntry:
        found = self.ledger.starting_with(pin_id) if pin_id.isalnum() else ()
        pin = next((pin for pin in found if pin.id == pin_id and pin.path in _RUNS), None)
        return self.run(pin) if pin else RunEntry(pin=pin_id, credit=Credit.MISSING)

    def claim(self, pin: Pin) -> ClaimEntry:
        if not pin.is_intact():
            return ClaimEntry(pin=str(pin.id), credit=Credit.ALTERED)
        unreadable = ClaimEntry(pin=pin.id, credit=Credit.UNREADABLE)
        with suppress(*MALFORMED):
            payload = pin.payload
            speaker = filter(None, (text_in(payload, "agent"), text_in(payload, "model")))
            return evolve(
                unreadable,
                credit=self.credit(pin.key, Purpose.CLAIMS),
                signer=self._signer(pin),
                time=pin.time,
                verdict=Verdict(payload["verdict"]),
                reason=text_in(payload, "reason"),
                text=text_in(payload, "text"),
                agent=":".join(speaker),
                tree=text_in(payload, "tree"),
                runs=tuple(map(self.cited, payload["evidence"][:_MOST_CITED])),
            )
        return unreadable

    def credit(self, key: str, purpose: Purpose) -> Credit:
        if purpose is Purpose.EVIDENCE and self.signers and key not in self.signers:
            return Credit.UNTRUSTED
        return Credit.TRUSTED if key in self.trust.believed(purpose) else Credit.UNTRUSTED

    def _signer(self, pin: Pin) -> str:
        return self.trust.name_of(pin.key) or pin.creator
