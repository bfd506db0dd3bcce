"""The checks that task files name, and those that the known tools offer for a folder."""

import re
from collections.abc import Sequence

from attrs import evolve

from upheld.domain.draft.model import Draft, draft_of
from upheld.domain.draft.portable import report_options
from upheld.domain.tools.commands import checker_among, invocation_of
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
                if not (draft.effects.is_unfit or lints_by_hooks(folder, proposal)):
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
        kind in (other.proposal.kind, *other.effects.kinds)
        and other.shares_ecosystem(draft)
        and other.folder in (".", draft.folder)
        for other in by
    )


def completed(draft: Draft, offered: Sequence[Draft]) -> Draft:
    """With what the tool's own offer knows: the files that a run writes, and where it reports."""
    wanted = (draft.proposal.kind, draft.ecosystem)
    twins = (d for d in offered if (d.proposal.kind, d.ecosystem) == wanted and not _is_task(d))
    if (twin := next(twins, None)) is None:
        return draft
    own, usual = draft.proposal, twin.proposal
    is_direct = draft.effects.commands == (own.run.replace("'", ""),)
    is_same_tool = _programs(draft) == _programs(twin)
    if "&&" in usual.run and is_direct and _programs(draft) <= _programs(twin):
        return twin  # the tool needs steps before it, which CI spreads over several commands
    own = evolve(own, writes=tuple(dict.fromkeys([*own.writes, *usual.writes])))
    if is_same_tool:
        own = _reporting_like(usual, evolve(own, env={**usual.env, **own.env}), is_direct)
    return evolve(draft, proposal=own)


def _reporting_like(usual: Proposal, own: Proposal, is_direct: bool) -> Proposal:
    options = report_options(usual.run) if usual.junit else []
    # A task of Gradle's that is up to date writes no report, so its results are cleaned first.
    cleaning = [job for job in re.findall(r" (clean\w+)", usual.run) if job not in own.run]
    if not is_direct:  # a script may not hand them on
        return own if options or cleaning else evolve(own, junit=usual.junit)
    program, _, arguments = own.run.partition(" ")
    run = " ".join(filter(None, [program, *cleaning, arguments, *options]))
    return evolve(own, run=run, junit=usual.junit)


def _programs(draft: Draft) -> set[str]:
    """The known programs that do its work."""
    commands = [command.split() for command in draft.effects.commands]
    known = (checker_among(words) or invocation_of(words) for words in commands if words)
    return {each.tool.spellings[0][0] for each in known if each.tool}


def _is_task(draft: Draft) -> bool:
    return draft.proposal.fills_gap and draft.invocation.is_task


def _is_plain(task: Draft, folder: Folder) -> bool:
    effects, environment = task.effects, environment_of(folder)
    # Such a task counts on a virtualenv that its user has activated, and a hook has none.
    misses_environment = environment.is_own and any(
        environment.adopted(command) != command for command in effects.commands
    )
    is_known = _is_task(task) and bool(effects.tools) and effects.kind is task.proposal.kind
    has_effects = effects.rewrites or effects.needs_service or effects.installs
    return is_known and not (has_effects or misses_environment)
