"""All that comes before the first call: the panel, the evidence and the packet."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256

from attrs import evolve, field, frozen

from upheld.domain.contracts.reviewer import Reviewer
from upheld.domain.errors import InputError, TreeGoneError
from upheld.domain.evidence.record import EVIDENCE
from upheld.domain.findings import Finding, FindingKind, worst_first
from upheld.domain.maip.vocabulary import DEFAULT_ROUND_LIMIT
from upheld.domain.ranking.calibration import LEAST_FACTOR
from upheld.domain.review.dossier import MAX_PACKET_BYTES, file_diff, packet_text
from upheld.domain.review.grading import Citable
from upheld.domain.review.panel import check_panel, most_calls, why_hopeless
from upheld.domain.review.recipes import shared_models
from upheld.domain.trust.keys import Purpose
from upheld.domain.verdicts import Verdict, worst
from upheld.engine.branch.start import BRANCH_START, base_named
from upheld.engine.check_status import CheckStatus
from upheld.engine.contents import changes_since, versions_of
from upheld.engine.context import Context
from upheld.engine.contracts import committed_text, contract_if_any, contract_text
from upheld.engine.judge.experiments import Proving
from upheld.engine.maip.standing import Standings
from upheld.engine.masking import masker_of
from upheld.engine.proving.prover import are_turned_off
from upheld.engine.verify import Report, verify
from upheld.engine.watcher import Watcher
from upheld.ports.workspace import Workspace

_MOST_FILES = 2000
_SILENT = (FindingKind.EXPERIMENT_NOTE, FindingKind.NO_ANSWER)  # they are in the packet


@frozen(kw_only=True)
class Plan:
    """What a review would send, and the most that it could cost."""

    question: str
    packet: str = field(repr=False)
    ledger_sha256: str
    tree: str
    contract_verdict: Verdict | None  # None if it requires nothing
    panel: tuple[Reviewer, ...]
    rounds: int
    most_calls: int
    changed: tuple[str, ...]
    attachments: tuple[str, ...]
    notes: tuple[str, ...]
    cautions: tuple[str, ...] = ()  # those of the notes that are worth reading before paying
    base: str = "HEAD"
    findings: tuple[Finding, ...] = ()  # what Upheld itself found
    shown: tuple[str, ...] = ()  # what the checks and the experiments showed


def prepare(
    context: Context,
    question: str,
    *,
    base: str | None,
    attachments: Mapping[str, str],
    panel: Sequence[Reviewer] | None,
    rounds: int,
    watcher: Watcher | None,
) -> Plan:
    """Seat the panel and write the packet. Checks are run only if there is a `watcher`."""
    contract = contract_if_any(context)
    panel = tuple(contract.reviewers if panel is None else panel)
    if not question.strip() or not 1 <= rounds <= DEFAULT_ROUND_LIMIT:
        raise InputError(f"Give a question, and from 1 to {DEFAULT_ROUND_LIMIT} rounds.")
    check_panel(panel)
    panel, cautions = _seated(context, panel)
    cautions += shared_models(panel)
    tree = context.workspace.fingerprint(contract.reports)
    base = base_named(context.workspace, base)
    if base is None and (base := _branch_instead(context.workspace, tree)):
        cautions.append(f"The work tree has no change, so this is the branch: `--base {base}`.")
    changed, _ = _change(context, base or "HEAD", tree)  # refused before any run, if at all
    if not changed and not any(text.strip() for text in attachments.values()):
        raise InputError(
            f"Nothing differs from {base or 'HEAD'}, so nobody was called. Name an earlier commit, "
            "as in `--base HEAD~1`, or give a file to review with --attach."
        )
    reports = _verified(context, base, watcher)
    tree = reports[-1].tree if reports else tree
    checks = {(each.name, each.pin): each for report in reports for each in report.checks}
    found = worst_first(finding for report in reports for finding in report.found)
    findings = [each for each in found if each.verdict is not Verdict.PASS]
    verdict = _verdict(reports)
    notes = [each.with_advice for each in found if each.is_note and each.kind not in _SILENT]
    changed, diff = _change(context, base or "HEAD", tree)
    shown = [
        *(f"{check.name}: {check.reason}" for check in checks.values() if check.verdict.holds),
        *(each.reason for each in found if each.kind.is_in_favour),
    ]
    text = packet_text(question, tree, verdict, checks.values(), found, diff, attachments)
    _require_small(len(text.encode(errors="replace")))
    mask = masker_of(context, base=base or "HEAD").mask
    packet = mask(text.encode(errors="replace").decode())
    return Plan(
        question=mask(question),
        packet=packet,
        ledger_sha256=sha256(packet.encode()).hexdigest(),
        tree=tree,
        contract_verdict=verdict,
        panel=panel,
        rounds=rounds,
        most_calls=most_calls(panel, rounds),
        changed=tuple(changed),
        attachments=tuple(attachments),
        notes=(*cautions, *notes),
        cautions=tuple(cautions),
        base=base or "HEAD",
        findings=tuple(findings),
        shown=tuple(dict.fromkeys(shown)),
    )


def citable_in(context: Context, plan: Plan) -> Citable:
    """What a reviewer may cite, for the grading of its evidence."""
    status, trusted = CheckStatus(context), context.trust().believed(Purpose.EVIDENCE)

    def is_fresh_pin(prefix: str) -> bool:
        pins = context.ledger.starting_with(prefix)
        runs = (
            context.read_run(pin) for pin in pins if pin.path == EVIDENCE and pin.key in trusted
        )
        return any(run and status.is_fresh(run.evidence, plan.tree) for run in runs)

    @cache
    def lines_in(path: str) -> int | None:
        with suppress(TreeGoneError):
            content = context.workspace.read(plan.tree, path)
            if content is not None or path not in plan.changed:
                return None if content is None else len(content.splitlines())
        return MAX_PACKET_BYTES  # deleted, or too large to count

    return Citable(is_fresh_pin, lines_in, plan.attachments)


def _branch_instead(workspace: Workspace, tree: str) -> str | None:
    """Where the branch began, if all of its work is committed."""
    if not changes_since(workspace, "HEAD", tree):
        with suppress(InputError):  # there is no trunk
            base = base_named(workspace, BRANCH_START)
            return base if base and changes_since(workspace, base, tree) else None
    return None


def _seated(context: Context, panel: Sequence[Reviewer]) -> tuple[tuple[Reviewer, ...], list[str]]:
    """Those who may sit, and a note on each whose record leaves it less weight or none."""
    standings = Standings(context)
    record = standings.record
    removed = {each.name for each in panel if not record.coefficient(each.name)}
    factors = {each.name: record.calibration(each.name).factor for each in panel}
    poor = {name for name, factor in factors.items() if factor == LEAST_FACTOR} - removed
    cold = {each.name for each in panel if each.tier == "COLD"} - removed
    warmed = {name for name in cold if standings.of_agent(name).obstacle(name, "COLD")}
    panel = [evolve(each, tier="HOT") if each.name in warmed else each for each in panel]
    notes = [
        *(f"{name} has sat as HOT or taken a bait, and sits as HOT." for name in sorted(warmed)),
        *(f"{name} has taken two baits, and is not called." for name in sorted(removed)),
        *(
            f"{name} has done no better than chance, and counts for little."
            for name in sorted(poor)
        ),
    ]
    if reason := why_hopeless([each for each in panel if each.name not in removed]):
        why = " ".join([reason, *notes])
        raise InputError(f"This panel can never converge, so nobody was called. {why}")
    return tuple(each for each in panel if each.name not in removed), notes


def _verified(context: Context, base: str | None, watcher: Watcher | None) -> list[Report]:
    """The change's assessment under the contract of `base`, and under the one on disk."""
    is_off = are_turned_off(context, contract_if_any(context))
    judge = partial(
        verify,
        context,
        run=watcher is not None,
        rerun=False,
        base=base or "HEAD",
        claim=None,
        watcher=watcher or Watcher(),
        proving=Proving.ALL if watcher and not is_off else Proving.ON_RECORD,
    )
    of_base = committed_text(context, base) if base else None
    reports = [judge()] if of_base is not None else []
    if contract_text(context) not in (None, of_base):
        reports.append(judge(by_own_contract=True))
    return reports


def _verdict(reports: Sequence[Report]) -> Verdict | None:
    verdicts = [report.verdict for report in reports if report.checks or report.bounds]
    return worst(verdicts) if verdicts else None


def _change(context: Context, base: str, tree: str) -> tuple[list[str], str]:
    workspace = context.workspace
    changed = changes_since(context.workspace, base, tree)
    if len(changed) > _MOST_FILES:
        raise InputError(
            f"{len(changed):,} files differ, over the limit of {_MOST_FILES:,}. Review fewer."
        )
    start = workspace.tree_of(workspace.fork_point(base) or base)
    versions = versions_of(workspace, dict.fromkeys(changed, start), workspace.completed(tree))
    diff = "".join(
        file_diff(path, *versions[path])
        if path in versions
        else f"{path!r} differs, and is too large to be kept or shown.\n"
        for path in changed
    )
    _require_small(len(diff.encode()))
    return changed, diff


def _require_small(size: int) -> None:
    if size > MAX_PACKET_BYTES:
        raise InputError(
            f"The packet would hold {size:,} bytes or more. The limit is {MAX_PACKET_BYTES:,}. "
            "Review a smaller change, or attach less."
        )
