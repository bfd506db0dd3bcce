"""`verify`: does the work tree meet the contract?"""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property

from attrs import evolve, frozen

from upheld.domain.change.bounds import BoundVerdict
from upheld.domain.change.judgement import Judgement, Proved
from upheld.domain.change.proof.model import Proof
from upheld.domain.claims.model import Message
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.model import CONTRACT_FILE, Check, Contract
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.errors import InputError
from upheld.domain.evidence.history import Run
from upheld.domain.findings import Finding
from upheld.domain.masking.masker import Masker
from upheld.domain.masking.nested import masked_throughout
from upheld.domain.trust.identities import DEFAULT_IDENTITY
from upheld.domain.verdicts import Verdict, worst
from upheld.domain.wording import listed
from upheld.engine.change import judge_change
from upheld.engine.check_runner import CheckRunner
from upheld.engine.claim_records import record_claim
from upheld.engine.claims import Authorship
from upheld.engine.contents import changes_since, origins_since
from upheld.engine.context import Context
from upheld.engine.contracts import accepted, committed_text, contract_at, contract_to_run
from upheld.engine.masking import masker_of
from upheld.engine.reading import read_in_time
from upheld.engine.watcher import Watcher


class Proving(Enum):
    """Which experiments a caller wants."""

    NONE = auto()
    ON_RECORD = auto()  # those that have been run
    ALL = auto()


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
    findings: tuple[Finding, ...] = ()
    proof: Proof | None = None  # if experiments were asked for
    weakenings: tuple[Finding, ...] = ()  # those of `weakened` that lie in a file, as data

    def __bool__(self) -> bool:
        return self.verdict.holds


def verify(
    context: Context,
    *,
    run: bool,
    rerun: bool,
    base: str | None,
    claim: str | None,
    watcher: Watcher,
    agent: str | None = None,
    proving: Proving = Proving.NONE,
) -> Report:
    _require_consistent(run=run, rerun=rerun, proving=proving)
    if agent is not None:
        _require_name_and_claim(agent, claim)
    contract = contract_to_run(context) if base is None else contract_at(context, base)
    context = evolve(context, team=contract.keys if base else {}, signers=contract.signers)
    if base is not None:
        context.workspace.fork_point(base)  # a shallow clone is refused before any run
        if context.identity == DEFAULT_IDENTITY:
            context.signer.create(context.identity)  # a CI machine starts with no key
    may_sign = not contract.signers or context.user().key in contract.signers
    acceptance = accepted(context)

    message = Message() if claim is None else read_in_time(context, claim)
    tree = context.workspace.fingerprint(contract.reports)
    runner = CheckRunner(context, contract, tree, watcher)
    proving = proving if may_sign or proving is Proving.NONE else Proving.ON_RECORD
    change = _ChangeSinceCommit(runner, base, proving, rerun=rerun, has_claims=bool(message.claims))
    judgement = judge_change(runner, change, message, run=run and may_sign, rerun=rerun)
    verdict = judgement.verdict()
    claims = (*judgement.claims, *judgement.on_done(message, verdict))

    masker = masker_of(context, contract.checks, base=base or "HEAD")
    if agent is not None:
        _put_on_record(context, agent, claims, judgement.tree, masker)

    is_first = base is not None and committed_text(context, base) is None
    notes = list(
        _notes(judgement, contract, base, CONTRACT_FILE in change.origins and not is_first)
    )
    notes += map(str, runner.rewrites)
    if is_first:
        verdict = worst([verdict, Verdict.CONDITIONAL])
        notes.append(
            f"{base} has no {CONTRACT_FILE}, so this branch was judged by its own, without its "
            "[keys]. Read that file: once merged, it judges every other branch."
        )
    if message.unread:
        verdict = worst([verdict, Verdict.UNKNOWN])
        notes.append(message.unread_part)
    elif claim is not None and not claims:
        notes.append("The text makes no claim that Upheld can judge.")
    if base is None and acceptance != contract.digest:
        state = "has changed since it was accepted" if acceptance else "has not been accepted"
        notes.append(f"{CONTRACT_FILE} {state}. Read it, then run `upheld accept`.")
    proof = judgement.proof
    if proof is None and proving is Proving.ALL:
        notes.append("No experiment was run: that takes a change, and a check that runs tests.")
    # What was only looked up counts for what it found and not for its doubts.
    proved = (
        [proof.verdict if proving is Proving.ALL else proof.verdict_of_findings]
        if proof is not None
        else []
    )
    shortcuts = [each.verdict for each in judgement.shortcuts]
    report = Report(
        verdict=worst([verdict, *proved, *shortcuts, *(each.verdict for each in claims)]),
        findings=judgement.findings,
        proof=proof,
        tree=judgement.tree,
        checks=tuple(_advised(check, judgement, contract, may_sign) for check in judgement.checks),
        bounds=judgement.bounds,
        claims=claims,
        weakened=judgement.tests.weakened,
        weakenings=judgement.tests.weakenings,
        accepted=acceptance == contract.digest,
        notes=tuple(notes),
    )
    return masked_throughout(report, masker.mask_values)


def _require_consistent(*, run: bool, rerun: bool, proving: Proving) -> None:
    if rerun and not run:
        raise InputError("--rerun runs every check, and --no-run runs none. Choose one.")
    if proving is Proving.ALL and not run:
        raise InputError("--prove runs experiments, and --no-run runs nothing. Choose one.")


def _require_name_and_claim(agent: str, claim: str | None) -> None:
    if claim is None:
        raise InputError("--agent says whose message --claim is. Give both.")
    if not re.fullmatch(r"\w[\w.:/@+ -]{0,99}", agent):
        raise InputError(
            f"{agent[:100]!a} cannot name an agent. Use up to 100 letters, digits and `_.:/@+-`."
        )


def _put_on_record(
    context: Context, agent: str, claims: Sequence[ClaimVerdict], tree: str, masker: Masker
) -> None:
    """One tree counts as one turn, so that asking again does not lift an agent's rank."""
    occasion = {"agent": agent, "model": "", "session": f"verify/{tree}", "subagent": ""}
    for claim in claims:
        record_claim(
            context, claim, {**occasion, "turn": 0, "tree": tree, "gate": "allowed"}, masker
        )


class _ChangeSinceCommit:
    """What differs from `base`, or else from HEAD. Tests are compared only with a `base`."""

    def __init__(
        self,
        runner: CheckRunner,
        base: str | None,
        proving: Proving,
        *,
        rerun: bool,
        has_claims: bool,
    ) -> None:
        self._proving = proving
        self._rerun = rerun
        self._runner = runner
        self._base = base
        self._changed: dict[str, list[str]] = {}  # by tree, since a check may rewrite files
        self.required = runner.contract.required
        self.author = Authorship(self.paths if has_claims else [], is_all_here=base is not None)

    @property
    def paths(self) -> Sequence[str]:
        tree = self._runner.tree
        if tree not in self._changed:
            self._changed[tree] = changes_since(
                self._runner.context.workspace, self._base or "HEAD", tree
            )
        return self._changed[tree]

    @property
    def origins(self) -> Mapping[str, str]:
        return dict.fromkeys(self.paths, self._fork_tree) if self._fork_tree else {}

    @property
    def first_origins(self) -> Mapping[str, str]:
        return self.origins

    @property
    def outcome(self) -> str:
        return self._runner.context.workspace.completed(self._runner.tree)

    def verdict(self, check: Check) -> CheckVerdict:
        return self._runner.verdict(check)

    def earlier_runs(self, check: Check) -> Iterator[Run]:
        if self._fork_tree and (run := self._runner.status.result_on(check, self._fork_tree)):
            yield run

    def is_all_that_differs(self, check: Check, run: Run) -> bool:
        return run.evidence.tree != self._runner.tree and bool(self.paths)

    def prove(self, message: Message, claims: Sequence[ClaimVerdict]) -> Proved | None:
        runner, proving = self._runner, self._proving
        if proving is Proving.NONE or not (runner.contract.test_checks and self.paths):
            return None
        from upheld.engine.proving.laboratory import CopyLaboratory  # slow to import
        from upheld.engine.proving.prover import Prover

        origins = origins_since(runner.context.workspace, self._base or "HEAD", runner.tree)
        with CopyLaboratory(runner, rerun=self._rerun) as laboratory:
            prover = Prover(runner, laboratory)
            if proving is Proving.ALL:
                return prover.prove(origins, message.testable)
            return prover.recall(origins)

    @cached_property
    def _fork_tree(self) -> str | None:
        workspace = self._runner.context.workspace
        if self._base is None:
            return None
        return workspace.tree_of(workspace.fork_point(self._base) or self._base)


def _advised(
    check: CheckVerdict, judgement: Judgement, contract: Contract, may_sign: bool
) -> CheckVerdict:
    check = evolve(check, notes=(*check.notes, *judgement.pitfalls.get(check.name, ())))
    if may_sign or check.is_settled:
        return check
    advice = f"Have {listed(contract.signed_by)} run it: a run by your key does not count."
    return evolve(check, advice=advice)


def _notes(
    judgement: Judgement, contract: Contract, base: str | None, changes_contract: bool
) -> Iterator[str]:
    if unread := judgement.tests.unread:
        yield (
            f"Cannot tell whether tests were weakened in {listed(unread)}: too large or too "
            "slow to compare, not parsed, or not here. Split a file of over 1 MiB, mend a syntax "
            "error, and clone without --filter."
        )
    if changes_contract:
        yield (
            f"This branch changes {CONTRACT_FILE}, and was judged by that of {base}. "
            "Read the change: once merged, it judges every other branch."
        )
    if contract.signers and not all(check.is_settled for check in judgement.checks):
        yield (
            f"Only evidence signed by {listed(contract.signed_by)} counts. Fetch it with "
            "`upheld sync`, and believe that key through --base or `upheld trust add`. In CI, "
            "UPHELD_SIGNING_KEY must hold it: forks and Dependabot get no repository secret."
        )
    if not judgement.checks:
        yield f"The contract requires no check. Add one to {CONTRACT_FILE}."
