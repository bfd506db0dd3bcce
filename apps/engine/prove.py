"""`prove`: what do the tests say about the change, when they are run with it and without it?"""

from upheld.domain.change.proof.model import Proof, note
from upheld.domain.contracts.model import CONTRACT_FILE
from upheld.domain.errors import InputError
from upheld.domain.masking.nested import masked_throughout
from upheld.engine.check_runner import CheckRunner
from upheld.engine.contents import origins_since
from upheld.engine.context import Context
from upheld.engine.contracts import contract_to_run
from upheld.engine.masking import masker_of
from upheld.engine.proving.prover import Prover
from upheld.engine.proving.runner import CopyRunner
from upheld.engine.watcher import Watcher

MAX_JOBS = 32


def prove(
    context: Context,
    *,
    base: str,
    hunks: bool,
    clean: bool,
    jobs: int,
    budget: float | None,
    rerun: bool,
    watcher: Watcher,
) -> Proof:
    if not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"--jobs must be from 1 to {MAX_JOBS}. Each job takes a copy.")
    if budget is not None and not budget > 0:
        raise InputError("--budget must be a time above zero, such as 90 or 5m.")
    contract = contract_to_run(context)
    if not contract.test_checks:
        raise InputError(
            f"{CONTRACT_FILE} requires no check that runs tests, so there is nothing to prove "
            'with. Add one with kind = "tests".'
        )
    runner = CheckRunner(
        context, contract, context.workspace.fingerprint(contract.reports), watcher
    )
    runner.traced = origins_since(context.workspace, base, runner.tree).keys() - {CONTRACT_FILE}
    if not runner.traced:
        raise InputError(
            f"There is no change since {base}, so there is nothing to prove. For work that is "
            "committed, give an earlier --base, such as HEAD~1 or origin/main."
        )
    runner.refresh(contract.test_checks, rerun=rerun)
    origins = origins_since(context.workspace, base, runner.tree)  # a check may rewrite files
    with CopyRunner(runner, seconds=budget, jobs=jobs, rerun=rerun) as experiments:
        prover = Prover(runner, experiments)
        if context.is_for_an_agent and prover.is_turned_off:
            raise InputError(
                "An agent may run no experiment here, since they are paused or turned off. "
                "A person can run `upheld prove`."
            )
        inquiry = prover.ask_all(origins, hunks=hunks, clean=clean)
        rewrites = (note(str(each)) for each in runner.rewrites)
        proof = prover.proof_of([*inquiry.results, *rewrites], inquiry.execution)
    return masked_throughout(proof, masker_of(context, contract.checks, base=base).mask_values)
