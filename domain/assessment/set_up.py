"""Notes on the contract, the keys and the gate. They lower no verdict."""

from upheld.domain.contracts.model import CONTRACT_FILE, Contract
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import listed


def paused() -> Finding:
    return _note("paused", "The gate is paused, so nothing is verified. See `upheld resume`.")


def gate_has_no_contract() -> Finding:
    return _note(
        "no contract",
        f"{CONTRACT_FILE} has not been accepted, so nothing is run or verified. "
        "Read it, then run `upheld init`.",
    )


def gate_keeps_to_accepted_contract() -> Finding:
    return _note(
        "contract edited",
        f"{CONTRACT_FILE} differs from the contract that you accepted, which still applies. "
        "Read it, then run `upheld accept`.",
    )


def gate_goes_by_local_runs(contract: Contract) -> Finding:
    """That is all that an agent's word can rest on."""
    return _note(
        "signers",
        "The gate goes by the runs on this machine. `upheld verify` counts only those signed "
        f"by {listed(contract.signed_by)}.",
    )


def would_break_bound(bound: Finding) -> Finding:
    """For the agent, before its edit."""
    return _note(
        f"{bound.subject} {bound.file}",
        f"Upheld: a change to {listed(bound.names)} would break the contract's "
        f"`{bound.subject}`. Leave it, or say so when you stop.",
    )


def not_accepted(*, was_before: bool) -> Finding:
    state = "has changed since it was accepted" if was_before else "has not been accepted"
    return _note("not accepted", f"{CONTRACT_FILE} {state}. Read it, then run `upheld accept`.")


def first_contract(base: str) -> Finding:
    return _note(
        "first contract",
        f"{base} has no {CONTRACT_FILE}, so this branch was judged by its own, without its [keys].",
    )


def only_signers_count(contract: Contract) -> Finding:
    return _note(
        "signers",
        f"Only evidence signed by {listed(contract.signed_by)} counts. Fetch it with "
        "`upheld sync`, and believe that key through --base or `upheld trust add`. In CI, "
        "UPHELD_SIGNING_KEY must hold it: forks and Dependabot get no repository secret.",
    )


def no_claim() -> Finding:
    return _note("no claim", "The text makes no claim that Upheld can judge.")


def nothing_to_prove() -> Finding:
    reason = "No experiment was run: that takes a change, and a check that runs tests."
    return Finding(kind=FindingKind.EXPERIMENT_NOTE, reason=reason)


def _note(subject: str, reason: str) -> Finding:
    return Finding(kind=FindingKind.SET_UP, subject=subject, reason=reason)
