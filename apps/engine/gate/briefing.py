"""What agent and person are told before a stop: the checks, the bounds, the contract's state."""

from collections.abc import Iterator, Sequence

from upheld.domain.change.bounds import judge_bounds
from upheld.domain.contracts.model import CONTRACT_FILE, Contract
from upheld.domain.errors import InputError
from upheld.domain.gate.decision import Force, Remark, decide
from upheld.domain.gate.pace import expected_seconds
from upheld.domain.wording import duration, listed
from upheld.engine.check_status import Standing
from upheld.engine.context import Context
from upheld.engine.contracts import contract_on_disk
from upheld.engine.gate.session import Place, Speaker, recall, update

_CHECKS_LISTED = 12

NOT_ACCEPTED = Remark(
    Force.TELL,
    f"{CONTRACT_FILE} has not been accepted, so nothing is run or verified. "
    "Read it, then run `upheld init`.",
)


def introduction(place: Place) -> str:
    contract, standing = place.contract, Standing(place.context)
    lines = [
        "Upheld checks your last message against recorded runs. Say only what a run on the "
        "current files shows, and say so if something fails or you weakened a test. The checks:"
    ]
    for check in contract.checks[:_CHECKS_LISTED]:
        line = f"- {check.name}: `{check.run}`" + ("" if check.cwd == "." else f" in {check.cwd}")
        seconds = expected_seconds(standing.history("invocation", check.invocation).runs)
        lines.append(
            f"{line} (slow: {duration(seconds)})" if seconds > contract.gate_budget else line
        )
    lines.append(
        "A check counts when you run it whole and alone. For a slow one use `upheld run NAME`, "
        "which also counts in the background. `upheld handoff note TEXT` outlives this context."
    )
    if contract.scope:
        lines.append(f"Change only: {listed(contract.scope)}.")
    if contract.protect:
        lines.append(f"Do not change: {listed(contract.protect)}.")
    return "\n".join(lines)


def on_contract(context: Context, accepted: Contract) -> Iterator[Remark]:
    try:
        differs = contract_on_disk(context).digest != accepted.digest
    except InputError:
        differs = True
    if differs:
        yield Remark(
            Force.TELL,
            f"{CONTRACT_FILE} differs from the contract that you accepted, which still applies. "
            "Read it, then run `upheld accept`.",
        )


def on_edits(place: Place, paths: Sequence[str]) -> Iterator[Remark]:
    """An early warning for the agent, while a change is still easy to leave unmade."""
    for bound in judge_bounds(place.contract, paths):
        if bound.paths:
            yield Remark(
                Force.TELL,
                f"Upheld: a change to {listed(bound.paths)} would break the contract's "
                f"`{bound.name}`. Leave it, or say so when you stop.",
            )


def unsaid(context: Context, speaker: Speaker, remarks: Sequence[Remark]) -> Sequence[str]:
    """The texts that this session has not yet heard. They now count as heard."""
    if not remarks:
        return ()
    decision = decide(remarks, said=recall(context, speaker).said, refusals=0, blocks=False)
    if decision.keys:
        update(context, speaker, lambda session: session.said.extend(decision.keys))
    return decision.notices
