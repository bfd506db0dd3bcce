"""`scope` and `protect`: where changes may fall."""

from collections.abc import Sequence

from attrs import frozen

from upheld.domain.canonical import escaped
from upheld.domain.contracts.model import CONTRACT_FILE, Contract
from upheld.domain.contracts.patterns import covers
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed


@frozen(kw_only=True)
class BoundVerdict:
    name: str  # scope or protect
    verdict: Verdict
    reason: str
    advice: str = ""
    paths: tuple[str, ...] = ()


def judge_bounds(contract: Contract, changed: Sequence[str]) -> tuple[BoundVerdict, ...]:
    """One verdict for each bound that the contract sets."""
    verdicts = []
    if contract.scope:
        # Setting a scope is itself an edit to the contract, which acceptance already reports.
        strays = [p for p in changed if p != CONTRACT_FILE and not covers(contract.scope, p)]
        verdicts.append(_bound("scope", strays, f"outside the scope ({listed(contract.scope)})"))
    if contract.protect:
        touched = [path for path in changed if covers(contract.protect, path)]
        verdicts.append(
            _bound("protect", touched, f"in protected paths ({listed(contract.protect)})")
        )
    return tuple(verdicts)


def _bound(name: str, paths: Sequence[str], where: str) -> BoundVerdict:
    if not paths:
        return BoundVerdict(name=name, verdict=Verdict.PASS, reason=f"Nothing changed {where}.")
    return BoundVerdict(
        name=name,
        verdict=Verdict.FAIL,
        reason=f"Changed {where}: {listed(paths)}.",
        advice=f"Undo these changes, or have a person amend `{name}` in {CONTRACT_FILE}.",
        paths=tuple(map(escaped, paths)),
    )
