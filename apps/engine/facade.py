"""The engine as a host sees it: one object, whose methods return values."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, partial
from typing import TypedDict, Unpack

from upheld.domain.change.proof.model import Proof
from upheld.domain.claims.model import Message
from upheld.domain.claims.reading import read_message
from upheld.domain.confinement import Confinement
from upheld.domain.contracts.reviewer import Reviewer
from upheld.domain.errors import InputError
from upheld.domain.evidence.history import Run
from upheld.domain.gate.receipt import Receipt
from upheld.domain.ledger.audit import Audit, audit
from upheld.domain.maip.vocabulary import DEFAULT_ROUND_LIMIT
from upheld.domain.trust.identities import DEFAULT_IDENTITY, Identity
from upheld.domain.trust.keys import Grant
from upheld.engine.awaiting import in_own_thread, is_in_a_loop
from upheld.engine.branch.answer import answer
from upheld.engine.branch.start import base_named
from upheld.engine.context import Context
from upheld.engine.doctor import Diagnosis, diagnose
from upheld.engine.export import Export, export
from upheld.engine.gate.health import diagnose_gate
from upheld.engine.handoff.facade import Handoffs
from upheld.engine.init import Accepted, accept, init
from upheld.engine.judge.experiments import Proving
from upheld.engine.log import LogEntry, log, show
from upheld.engine.maip.facade import Cases
from upheld.engine.pause import set_paused
from upheld.engine.prove import prove
from upheld.engine.rank import Rankings
from upheld.engine.record.dispatch import Gate
from upheld.engine.record.trees import WatchedTrees
from upheld.engine.recovery import Recovery, recover
from upheld.engine.report.overview import Overview, overview
from upheld.engine.review.hosts_loop import panel_on, with_reviewers_on
from upheld.engine.review.plan import Plan, prepare
from upheld.engine.review.result import Review
from upheld.engine.review.rounds import review
from upheld.engine.rewrites import content_before
from upheld.engine.run import on_rewrites, run_checks, run_command
from upheld.engine.status import status
from upheld.engine.sync import Sync, sync
from upheld.engine.trust import create_human, grant, revoke
from upheld.engine.verify import Report
from upheld.engine.watcher import Watcher
from upheld.ports import Ports


class _ReviewOptions(TypedDict, total=False):
    """The keywords of `Engine.review`."""

    base: str | None
    attachments: Mapping[str, str] | None
    panel: Sequence[Reviewer] | None
    adjudicator: str | None
    rounds: int
    jobs: int
    max_calls: int | None
    run_tests: bool
    watcher: Watcher | None


class Engine:
    """Upheld's use cases over the given ports, acting as the signer's `identity`.

    A verdict is a value, whatever it says. Only what a person must put right raises UpheldError.
    """

    def __init__(self, *, identity: str = DEFAULT_IDENTITY, **ports: Unpack[Ports]) -> None:
        self._context = Context(**ports, identity=identity)

    @cached_property
    def gate(self) -> Gate:
        """The gate, for a host of agents. It needs the ports `journal` and `work_trees`."""
        context = self._context
        work_trees, journal = context.work_trees, context.journal
        if work_trees is None or journal is None:
            raise InputError("The gate needs two more ports. Pass `journal` and `work_trees`.")
        return Gate(
            lambda: WatchedTrees(
                work_trees,
                lambda: context.clock.now().timestamp(),
                context.workspace,
                journal,
                context.taps,
                lambda: context,
            )
        )

    @cached_property
    def handoff(self) -> Handoffs:

        return Handoffs(self._context)

    @cached_property
    def maip(self) -> Cases:

        return Cases(self._context)

    @cached_property
    def ranking(self) -> Rankings:

        return Rankings(self._context)

    def init(self) -> Accepted:
        """Write a contract and make the key, where either is missing, and accept the contract."""
        return init(self._context)

    def accept(self) -> Accepted:
        """Accept the contract as it stands on disk."""
        return accept(self._context)

    def run(self, *checks: str, watcher: Watcher | None = None) -> tuple[Run, ...]:
        """Run the named checks, or all the required ones, and record each run."""
        return run_checks(self._context, checks, watcher or Watcher())

    def run_command(
        self, argv: Sequence[str], *, cwd: str = ".", watcher: Watcher | None = None
    ) -> Run:
        """Run any command, in a folder given from the root, and record the run."""
        return run_command(self._context, argv, cwd, watcher or Watcher())

    def verify(
        self,
        *,
        run: bool = True,
        rerun: bool = False,
        base: str | None = None,
        claim: str | None = None,
        agent: str | None = None,
        prove: bool | None = None,
        watcher: Watcher | None = None,
    ) -> Report:
        """Judge the contract, first running the checks that lack fresh evidence.

        With `base`, the contract comes from that commit, and changes are measured from it.
        `"..."` stands for where this branch began.
        `claim` is a message, whose claims are judged too. They go on the record of `agent`, if
        one is named.
        The experiments of `Engine.prove` are run if there is a `base`, unless `prove` says.
        """
        unproved = Proving.NONE if base is None else Proving.ON_RECORD
        return answer(
            self._context,
            run=run,
            rerun=rerun,
            base=base,
            claim=claim,
            watcher=watcher or Watcher(),
            agent=agent,
            proving=None if prove is None else Proving.ALL if prove else unproved,
        )

    def prove(
        self,
        *,
        base: str | None = None,
        hunks: bool = False,
        clean: bool = False,
        jobs: int = 1,
        budget: float | None = None,
        rerun: bool = False,
        watcher: Watcher | None = None,
    ) -> Proof:
        """Run the tests in a copy, with and without the change since `base`, by default HEAD.

        `budget` is in seconds. Experiments that are on record are not run again, unless `rerun`.
        """
        return prove(
            self._context,
            base=base or "HEAD",
            hunks=hunks,
            clean=clean,
            jobs=jobs,
            budget=budget,
            rerun=rerun,
            watcher=watcher or Watcher(),
        )

    def status(self) -> Receipt:
        """The receipt of the last turn that the gate judged in this work tree."""
        return status(self._context)

    def review(self, question: str, **options: Unpack[_ReviewOptions]) -> Review:
        """Have a panel, by default the contract's, review the change. The same call resumes it.

        Checks that lack fresh evidence are run first. With `run_tests`, the tests that reviewers
        attach are run too, confined as experiments are.
        """
        if is_in_a_loop():
            raise InputError("`review` would hold up this event loop. Await `review_async`.")
        return asyncio.run(self._review(self._context, question, **options))

    async def review_async(self, question: str, **options: Unpack[_ReviewOptions]) -> Review:
        """`review`, in a thread of its own. Only the reviewers are called on the caller's loop."""
        loop = asyncio.get_running_loop()
        if panel := options.get("panel"):
            options["panel"] = panel_on(loop, panel)
        context = with_reviewers_on(loop, self._context)
        return await in_own_thread(partial(self._review, context, question, **options))

    @staticmethod
    async def _review(
        context: Context,
        question: str,
        *,
        base: str | None = None,
        attachments: Mapping[str, str] | None = None,
        panel: Sequence[Reviewer] | None = None,
        adjudicator: str | None = None,
        rounds: int = DEFAULT_ROUND_LIMIT,
        jobs: int = 8,
        max_calls: int | None = None,
        run_tests: bool = False,
        watcher: Watcher | None = None,
    ) -> Review:
        watcher = watcher or Watcher()
        plan = prepare(
            context,
            question,
            base=base,
            attachments=attachments or {},
            panel=panel,
            rounds=rounds,
            watcher=watcher,
        )
        return await review(
            context,
            plan,
            adjudicator=adjudicator,
            jobs=jobs,
            max_calls=max_calls,
            run_tests=run_tests,
            watcher=watcher,
        )

    def plan_review(
        self,
        question: str,
        *,
        base: str | None = None,
        attachments: Mapping[str, str] | None = None,
        panel: Sequence[Reviewer] | None = None,
        rounds: int = DEFAULT_ROUND_LIMIT,
    ) -> Plan:
        """The packet, and the most calls that a review could make. Nothing is run."""
        return prepare(
            self._context,
            question,
            base=base,
            attachments=attachments or {},
            panel=panel,
            rounds=rounds,
            watcher=None,
        )

    def export(self, *pins: str) -> Export:
        """Sign these runs, or those that decide the checks now, as in-toto attestations."""
        return export(self._context, pins)

    def sync(
        self, remote: str | None = None, *, dry_run: bool = False, with_old_records: bool = False
    ) -> Sync:
        """Exchange pins with a remote: by default `origin`, or the only one.

        Earlier releases' pins that hold output or a private note go only `with_old_records`.
        """
        return sync(self._context, remote, dry_run=dry_run, with_old_records=with_old_records)

    def report(
        self, *, base: str | None = None, claim: str | None = None, limit: int = 20
    ) -> Overview:
        """The verdict, and the newest `limit` of each kind of record. No check is run."""
        base = base_named(self._context.workspace, base)
        return overview(self._context, base=base, claim=claim, limit=limit)

    def log(
        self, *, limit: int | None = 20, kind: str | None = None, session: str | None = None
    ) -> Sequence[LogEntry]:
        """The newest pins, newest first. `session` is the start of a session's id, or "last"."""
        return log(self._context, limit, kind, session)

    def show(self, pin: str) -> LogEntry:
        """The pin with this id, or with the only id that starts so."""
        return show(self._context, pin)

    def content_before(self, pin: str, path: str) -> bytes:
        """A file, given from the root, as the run in this pin found it."""
        return content_before(self._context, self.show(pin).pin, path)

    def recover(self, name: str) -> Recovery:
        """Bring back the discarded work that a receipt calls `name`. Nothing is overwritten."""
        return recover(self._context, name)

    def claims(self, message: str) -> Message:
        """What a message claims and discloses. Nothing is judged."""
        return read_message(message)

    def audit(self) -> Audit:
        """Check every signature and every link."""
        heads = self._context.ledger.heads()  # first, so that a pin appended now is no gap
        return audit(self._context.ledger.find(), heads)

    def doctor(self) -> Sequence[Diagnosis]:
        """Check the set-up, without running any check."""
        found = list(diagnose(self._context))
        if any(each.name == "ledger" and each.ok for each in found):
            found += diagnose_gate(self._context)
        return tuple(found)

    def pause(self) -> None:
        """Let agents stop unchecked in this clone."""
        set_paused(self._context, True)

    def resume(self) -> None:
        set_paused(self._context, False)

    def identity(self, name: str | None = None, *, create: bool = False) -> Identity:
        """The public half of a local identity: by default, the one that is acting."""
        signer, name = self._context.signer, name or self._context.identity
        return Identity(name, signer.create(name) if create else signer.public_key(name))

    def human(self, name: str, passphrase: str) -> Identity:
        """Make a key that signs only with `passphrase`, and trust it for rulings."""
        return create_human(self._context, name, passphrase)

    def trust(self, who: str, *, name: str | None = None, purposes: Collection[str] = ()) -> Grant:
        """Believe a local identity, or an exported one, by default for all but rulings."""
        return grant(self._context, who, name, purposes)

    def revoke(self, who: str, *, purposes: Collection[str] = ()) -> Grant:
        """Stop believing a key. Its pins stay in the ledger, and no longer count."""
        return revoke(self._context, who, purposes)

    def trusted(self) -> Sequence[Grant]:
        """Every key that is or was trusted, the user's own first."""
        return tuple(self._context.trust().grants.values())


class AgentsEngine(Engine):
    """For an agent's calls. It obeys only the contract that a person accepted, and confines it."""

    def __init__(self, sandbox: Confinement, *, identity: str, **ports: Unpack[Ports]) -> None:
        self._context = Context(**ports, identity=identity, is_for_an_agent=True, sandbox=sandbox)

    def rewrites_by(self, runs: Sequence[Run]) -> list[str]:
        """What these runs, which have just ended, did to the work tree."""
        return on_rewrites(self._context, runs)
