"""`verify`: does the work tree meet the contract?"""

from attrs import evolve, frozen

from upheld.domain.change.bounds import BoundVerdict, judge_bounds
from upheld.domain.claims.model import ClaimKind, Message
from upheld.domain.claims.reading import read_message
from upheld.domain.claims.verdict import ClaimVerdict, verdict_on
from upheld.domain.contracts.judging import CheckVerdict
from upheld.domain.contracts.model import CONTRACT_FILE, Check, Contract
from upheld.domain.contracts.pitfalls import hidden_failures, idle_inputs
from upheld.domain.errors import InputError
from upheld.domain.trust.identities import DEFAULT_IDENTITY
from upheld.domain.verdicts import Verdict, worst
from upheld.domain.wording import listed
from upheld.engine.claims import Authorship, ClaimJudge
from upheld.engine.context import Context
from upheld.engine.contracts import accepted, contract_at, contract_on_disk
from upheld.engine.refreshing import Refresher
from upheld.engine.watcher import Watcher
from upheld.engine.weakening import compare_tests


@frozen(kw_only=True)
class Report:
    """The worst of its parts' verdicts, and each part with its reason."""

    verdict: Verdict
    tree: str
    checks: tuple[CheckVerdict, ...]
    bounds: tuple[BoundVerdict, ...]
    claims: tuple[ClaimVerdict, ...]
    weakened: tuple[str, ...]  # tests that were weakened since `base`
    accepted: bool  # whether the user has accepted the contract that was applied
    notes: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.verdict.holds


@frozen
class _Branch:
    """What a branch did to the means of checking it."""

    verdict: Verdict = Verdict.PASS
    weakened: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def verify(
    context: Context,
    *,
    run: bool,
    rerun: bool,
    base: str | None,
    claim: str | None,
    watcher: Watcher,
) -> Report:
    if rerun and not run:
        raise InputError("A rerun cannot be had without running. Choose --rerun or --no-run.")
    contract = contract_on_disk(context) if base is None else contract_at(context, base)
    signers = contract.signers
    context = evolve(context, team=contract.keys if base else {}, signers=signers)
    if base is not None:
        context.workspace.fork_point(base)  # a shallow clone is refused before any run
        if context.identity == DEFAULT_IDENTITY:
            context.signer.create(context.identity)  # a CI machine starts with no key
    may_sign = not signers or context.user().key in signers
    acceptance = accepted(context)
    refresher = Refresher(
        context, contract, context.workspace.fingerprint(contract.reports), watcher
    )
    message = Message() if claim is None else read_message(claim)
    changed = changes_since(context, base or "HEAD", refresher.tree) if message.claims else []
    judge = ClaimJudge(context, contract, refresher, message, Authorship(changed))
    if run and may_sign:
        wanted = {check.name: check for check in (*contract.required, *judge.lacking())}
        refresher.refresh(list(wanted.values()), rerun=rerun)
    checks = tuple(_with_pitfalls(context, refresher, check) for check in contract.required)
    if not may_sign:
        advice = f"Have {listed(contract.signed_by)} run it: a run by your key does not count."
        checks = tuple(c if c.is_settled else evolve(c, advice=advice) for c in checks)
    bounds = _bounds(context, contract, refresher.tree, base)
    branch = _Branch() if base is None else _branch(context, contract, refresher.tree, base)
    verdict = worst([*(c.verdict for c in checks), *(b.verdict for b in bounds)])
    verdict = worst([verdict, branch.verdict])
    claims = judge.judge(refresher.verdict)
    claims += (
        verdict_on(each, verdict, f"The contract's verdict is {verdict}.")
        for each in message.claims
        if each.kind is ClaimKind.DONE
    )

    notes = list(branch.notes)
    if claim is not None and not claims:
        notes.append("The text makes no claim that Upheld can judge.")
    if signers and not all(check.is_settled for check in checks):
        notes.append(
            f"Only evidence signed by {listed(contract.signed_by)} counts. Fetch it with "
            "`upheld sync`, and believe that key through --base or `upheld trust add`."
        )
    if not checks:
        notes.append(f"The contract requires no check. Add one to {CONTRACT_FILE}.")
    if base is None and acceptance != contract.digest:
        state = "has changed since it was accepted" if acceptance else "has not been accepted"
        notes.append(f"{CONTRACT_FILE} {state}. Read it, then run `upheld accept`.")
    return Report(
        verdict=worst([verdict, *(each.verdict for each in claims)]),
        tree=refresher.tree,
        checks=checks,
        bounds=bounds,
        claims=tuple(claims),
        weakened=branch.weakened,
        accepted=acceptance == contract.digest,
        notes=tuple(notes),
    )


def changes_since(context: Context, base: str, tree: str) -> list[str]:
    """The paths that differ from `base`, less those that only `base` changed after the fork."""
    workspace = context.workspace
    changed = [change.path for change in workspace.diff(workspace.tree_of(base), tree)]
    if changed and base != "HEAD" and (fork := workspace.fork_point(base)):
        ours = {change.path for change in workspace.diff(workspace.tree_of(fork), tree)}
        return [path for path in changed if path in ours]
    return changed


def _with_pitfalls(context: Context, refresher: Refresher, check: Check) -> CheckVerdict:
    """Its verdict, with a note on each setting that may make a pass mean less than it seems."""
    verdict = refresher.verdict(check)
    if not verdict.verdict.holds:
        return verdict
    notes = [*verdict.notes, *hidden_failures(check)]
    if verdict.ran and check.inputs:  # listing a large tree is too slow for every call
        notes += idle_inputs(check, [e.path for e in context.workspace.entries(refresher.tree)])
    return evolve(verdict, notes=tuple(notes))


def _branch(context: Context, contract: Contract, tree: str, base: str) -> _Branch:
    workspace = context.workspace
    start = workspace.tree_of(workspace.fork_point(base) or base)
    origins = dict.fromkeys(changes_since(context, base, tree), start)
    tests = compare_tests(context, contract.checks, origins, tree)
    verdict = Verdict.CONDITIONAL if tests.weakened else Verdict.PASS
    notes = []
    if tests.unread:
        verdict = Verdict.UNKNOWN
        notes.append(
            f"Cannot tell whether tests were weakened in {listed(tests.unread)}: too large to "
            "compare, or not here. Split a file of over 1 MiB, and clone without --filter."
        )
    if CONTRACT_FILE in origins:
        notes.append(
            f"This branch changes {CONTRACT_FILE}, and was judged by that of {base}. "
            "Read the change: once merged, it judges every other branch."
        )
    return _Branch(verdict, tuple(tests.weakened.values()), tuple(notes))


def _bounds(
    context: Context, contract: Contract, tree: str, base: str | None
) -> tuple[BoundVerdict, ...]:
    if not contract.scope and not contract.protect:
        return ()
    return judge_bounds(contract, changes_since(context, base or "HEAD", tree))
