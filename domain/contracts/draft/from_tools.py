"""The checks that task files name, and those that the known tools offer for a folder."""

from collections.abc import Sequence

from upheld.domain.contracts.draft.model import Draft, draft_of
from upheld.domain.contracts.draft.portable import report_options
from upheld.domain.tools.project import Folder, Project, Proposal
from upheld.domain.tools.python import environment_of
from upheld.domain.tools.python_tasks import lints_by_hooks
from upheld.domain.tools.registry import TOOLS


def offers(project: Project, folder: Folder) -> list[Draft]:
    """In each ecosystem, the first offer of each kind that can be a check."""
    firsts: dict[tuple[str, str], Draft] = {}
    for tool in TOOLS:
        for proposal in tool.propose(folder) if tool.propose else ():
            key = (proposal.ecosystem, proposal.kind)
            if key not in firsts:
                draft = draft_of(project, proposal, folder.path)
                if not (draft.workings.is_unfit or lints_by_hooks(folder, proposal)):
                    firsts[key] = draft
    return list(firsts.values())


def drafts_from_tools(project: Project, folder: Folder) -> list[Draft]:
    """A task that plainly runs a known tool is preferred to that tool's usual command."""
    offered = offers(project, folder)
    usual = [draft for draft in offered if not draft.proposal.fills_gap]
    tasks: list[Draft] = []
    for task in (draft for draft in offered if draft.proposal.fills_gap):
        kind = task.proposal.kind
        has_rival = any(each.proposal.kind is kind for each in usual)
        is_first = all(each.proposal.kind is not kind for each in tasks)
        if is_first and (not has_rival or _is_plain(task, folder)):
            tasks.append(completed(task, usual))
    return [*tasks, *(draft for draft in usual if not is_covered(draft, tasks))]


def is_covered(draft: Draft, by: Sequence[Draft]) -> bool:
    """Whether the project's own word on this kind of check makes `draft` needless."""
    kind = draft.proposal.kind
    return any(
        kind in (other.proposal.kind, *other.workings.kinds)
        and other.shares_ecosystem(draft)
        and other.folder in (".", draft.folder)
        for other in by
    )


def completed(draft: Draft, offered: Sequence[Draft]) -> Draft:
    """With what the tool's own offer knows: the files that a run writes, and where it reports."""
    twins = (
        each
        for each in offered
        if not each.proposal.fills_gap
        and (each.proposal.kind, each.ecosystem) == (draft.proposal.kind, draft.ecosystem)
    )
    if (twin := next(twins, None)) is None:
        return draft
    own, usual = draft.proposal, twin.proposal
    is_direct = draft.workings.commands == (own.run.replace("'", ""),)
    is_same_tool = draft.workings.tools == twin.workings.tools
    if "&&" in usual.run and is_direct and is_same_tool:
        return twin  # the tool needs steps before it, which CI spreads over several commands
    if not twin.workings.rewrites:
        own = own._replace(writes=tuple(dict.fromkeys([*own.writes, *usual.writes])))
    if is_same_tool:
        own = _reporting_like(usual, own._replace(env={**usual.env, **own.env}), is_direct)
    return draft._replace(proposal=own)


def _reporting_like(usual: Proposal, own: Proposal, is_direct: bool) -> Proposal:
    options = report_options(usual.run) if usual.junit else []
    if options and not is_direct:
        return own  # a script may not hand options on
    start, dashes, rest = own.run.partition(" -- ")
    passes_on = dashes and not any(tool in start for tool in usual.run.split()[:1])
    run = [own.run, *options] if passes_on else [start, *options, dashes.strip(), rest]
    return own._replace(run=" ".join(filter(None, run)), junit=usual.junit)


def _is_plain(task: Draft, folder: Folder) -> bool:
    workings, environment = task.workings, environment_of(folder)
    # Such a task counts on a virtualenv that its user has activated, and a hook has none.
    misses_environment = environment.is_own and any(
        environment.adopted(command) != command for command in workings.commands
    )
    is_known = bool(workings.tools) and workings.kind is task.proposal.kind
    has_effects = workings.rewrites or workings.needs_service or workings.installs
    return is_known and not (has_effects or misses_environment)
