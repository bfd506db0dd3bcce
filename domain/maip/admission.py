"""What it takes to open a case, to appeal one, and to join one."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any

from attrs import asdict, evolve, frozen

from upheld.domain.errors import InputError
from upheld.domain.maip.kept_numbers import NUMBER
from upheld.domain.maip.pins import APPEAL_DAYS, ORCHESTRATOR, Opening, StepError
from upheld.domain.maip.reply import redacted
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.vocabulary import (
    CONTRACTS,
    DELEGATED_OFFICES,
    TIERS,
    VALUE_CLASSES,
    VERIFIERS,
    reserved_by,
)

_NAME = r"[\w][\w.@+-]{0,63}"
_BAITS_TO_LEAVE = 2
_OPEN_TO_JOIN = (CaseState.S1_OPEN, CaseState.S2_ROUND, CaseState.S4_REBUTTED)
AFTER_THE_VOTE = (CaseState.S5_CONVERGED, CaseState.S6_ADJUDICATED)


def admitted(opening: Opening) -> Opening:
    """The terms on which the case opens, if it may."""
    if not re.fullmatch(_NAME, opening.case):
        raise InputError("Name a case with up to 64 letters, digits and `._@+-`.")
    chain = (opening.recorder, opening.adjudicator, opening.bearer)
    if not all(part.strip() for part in chain):
        raise StepError("10.4", "Say who records, who rules and who bears the consequences.")
    if not opening.question.strip():
        raise StepError("4.2.1", "State the question.")
    if not all(re.fullmatch(NUMBER, number) for number in opening.kept_numbers):
        raise StepError("11.1", "Only a number of 11 to 19 digits can be kept from masking.")
    if proposed := opening.classification:
        if proposed not in VALUE_CLASSES:
            raise StepError("1.1", f"Propose one of the classes {', '.join(VALUE_CLASSES)}.")
        opening = evolve(
            opening, reserved=[*dict.fromkeys(opening.reserved + reserved_by(proposed))]
        )
    return evolve(opening, risk="high") if opening.reserved else opening  # §10.2


def dossier_of(
    evidence: Mapping[str, str],
    hashes: Mapping[str, str],
    conclusions: Mapping[str, str],
    mask: Callable[[str], str],
) -> str:
    """The evidence as one text, masked before it is hashed (§11.2).

    Evidence that is not shown stands as its hash, and what comparing it offline concluded.
    """
    if any(name not in hashes or not text.strip() for name, text in conclusions.items()):
        raise StepError("11.2", "A conclusion needs some text, and the hash of what was compared.")
    if len(evidence) == 1 and not hashes:
        [whole] = evidence.values()
    else:
        unseen = [(name, _unseen(digest, conclusions.get(name))) for name, digest in hashes.items()]
        parts = [*evidence.items(), *unseen]
        whole = "\n\n".join(f"=== {name} ===\n{text}" for name, text in parts)
    return str(redacted(whole, mask))


def _unseen(digest: str, conclusion: str | None) -> str:
    found = f"The recorder compared it offline: {conclusion}" if conclusion else None
    return f"Not shown. Its SHA-256 is {digest}. {found or 'No comparison is on record.'}"


def is_new_evidence(text: str, heard: Opening, dossier: str, mask: Callable[[str], str]) -> bool:
    """Whether the case did not have this text. Without its `dossier`, only hashes can tell."""
    masked = str(redacted(text, mask))
    known = " ".join([heard.ledger_sha256 or "", *heard.evidence_refs])
    if any(sha256(each.encode(errors="replace")).hexdigest() in known for each in (text, masked)):
        return False
    return " ".join(masked.split()) not in " ".join(dossier.split())


def check_appeal(messages: Sequence[Mapping[str, Any]], now: datetime, has_evidence: bool) -> None:
    rulings = [message for message in messages if message["msg_type"] == "ADJUDICATION"]
    if not rulings:
        raise StepError("12.2", "Only a ruling can be appealed, and this case has none.")
    ruled = datetime.fromisoformat(rulings[-1]["issued_at"])
    if now > ruled + timedelta(days=APPEAL_DAYS):
        raise StepError("12.2", f"The {APPEAL_DAYS} days for an appeal ran from {ruled:%Y-%m-%d}.")
    if not has_evidence:
        raise StepError("12.2", "An appeal needs new evidence, which the first case did not have.")


def check_seat(agent: str, role: str, tier: str, state: CaseState) -> None:
    """Refuse a seat that does not exist, or that cannot be taken at this stage."""
    roles = (*VERIFIERS, *DELEGATED_OFFICES)
    if role not in roles or tier not in TIERS or not re.fullmatch(_NAME, agent):
        raise InputError(
            f"Give a name of letters, digits and `._@+-`, a role from {', '.join(roles)}, "
            f"and a tier from {', '.join(TIERS)}."
        )
    if state in AFTER_THE_VOTE:
        if role in VERIFIERS and tier != "COLD":
            raise StepError(
                "5.2", "The vote is over. Only a COLD party may join, to give a receipt."
            )
    elif state not in _OPEN_TO_JOIN:
        raise StepError("5.2", f"Nobody can join a case that is at {state}.")


def check_independent(agent: str, opening: Opening, *, has_orchestrators_key: bool) -> None:
    if has_orchestrators_key or agent in (ORCHESTRATOR, opening.adjudicator):
        office = "adjudicator" if agent == opening.adjudicator else "orchestrator"
        raise StepError("2.2", f"{agent} is the {office}, and cannot take another seat.")
    if agent in (opening.appeal_of or {}).get("participants", ()):
        raise StepError("12.2", f"{agent} took part in the case under appeal.")


def check_same_seat(earlier: Mapping[str, Any], role: str, tier: str) -> None:
    """Refuse a change of role or tier within a case. Joining again as before is harmless."""
    if (earlier["role"], earlier["tier"]) != (role, tier):
        seat = f"{earlier['tier']} {earlier['role']}"
        raise StepError("2.2", f"{earlier['agent_id']} is already a {seat} here.")


def contract_of(role: str) -> dict[str, object]:
    """A role's behaviour contract, as its holder signs it.

    Every verifier has its turn as the challenger, so it accepts that contract with its own.
    """
    contract = CONTRACTS[role]
    terms = {"role": role, **asdict(contract), "must_include": contract.must_include}
    return terms | {"in_turn": contract_of("CHAL")} if role in VERIFIERS else terms


@frozen
class Standing:
    """Whether a key may sit, and as a cold party, after all its cases here (8.1 to 8.4)."""

    hot_in: str | None = None  # a case in which it sat as a hot party
    baits_taken: int = 0
    unrestored_in: str | None = None  # a case in which it took a bait, and was not restored

    @property
    def is_removed(self) -> bool:
        return self.baits_taken >= _BAITS_TO_LEAVE

    def obstacle(self, agent: str, tier: str) -> StepError | None:
        """Why the party cannot count in this tier, if it cannot."""
        if self.is_removed:
            return StepError("8.4", f"{agent} has taken two baits, and takes part in no case.")
        if tier == "COLD" and self.hot_in:
            sentence = (
                f"{agent} was HOT in case {self.hot_in}, so it is never COLD. Seat it as HOT."
            )
            return StepError("8.1", sentence)
        if tier == "COLD" and self.unrestored_in:
            return StepError(
                "8.2",
                f"{agent} took a bait, and is not cold until the adjudicator runs "
                f"`upheld maip restore {self.unrestored_in} {agent} REASON`.",
            )
        return None

    def require(self, agent: str, tier: str) -> None:
        if obstacle := self.obstacle(agent, tier):
            raise obstacle
