"""A first contract, drafted from what a project's files say. Nothing is run.

A few checks that pass on a healthy project are worth more than many that may not. What its CI runs
comes first (`from_ci.py`), then its task files and its tools' usual commands (`from_tools.py`).
The gate starts them unasked, so they should leave the project's files alone (`safe_forms.py`).
"""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial

from attrs import evolve

from upheld.domain.draft.built_output import needed_build
from upheld.domain.draft.effects import behind
from upheld.domain.draft.from_ci import drafts_from_ci
from upheld.domain.draft.from_tools import (
    completed,
    drafts_from_tools,
    is_covered,
    offers,
)
from upheld.domain.draft.model import Draft
from upheld.domain.draft.prose import may_read_prose, unread_prose
from upheld.domain.draft.safe_forms import made_safe
from upheld.domain.draft.side_effects import committed_outputs
from upheld.domain.draft.text import contract_text
from upheld.domain.draft.workspaces import Package, inputs_of, packages_of
from upheld.domain.evidence.record import Kind
from upheld.domain.tools.npm import FANS_OUT, PICKS_PACKAGES
from upheld.domain.tools.project import Folder, Project
from upheld.domain.tools.python import environment_of

_MANIFEST = (
    r"pyproject\.toml|setup\.py|manage\.py|requirements\.txt|(package|deno|composer)\.json|go\.mod"
    r"|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|Gemfile|mix\.exs|Package\.swift|.*\.slnx?"
)


CanStart = Callable[[str, str], bool]  # whether this machine has what a line needs in a folder


def draft_contract(
    project: Project,
    can_start: CanStart = lambda _line, _folder: True,
    committed: Collection[str] = (),
) -> str | None:
    """The text of a new `upheld.toml`, or None if the project shows no check."""
    root = Folder(project, partial(behind, project))
    packages = packages_of(root)
    found = _without_repeats(
        _without_needless_services(_drafts(project, root, packages, can_start))
    )
    if not found:
        return None
    needed = [needed_build(draft, found, root, packages) for draft in found]
    drafts = [made_safe(project, d, root, packages, is_needed=d in needed) for d in found]
    drafts = [_with_committed_outputs(project, root, draft, committed) for draft in drafts]
    prose = unread_prose(root, packages)
    by_folder = {package.folder.path: package for package in packages}

    def finished(draft: Draft) -> Draft:
        package = by_folder.get(draft.folder)
        inputs = inputs_of(package, packages, root) if package else ()
        return evolve(
            draft,
            inputs=inputs if may_read_prose(draft) else (*inputs, *prose),
            needs=needed_build(draft, drafts, root, packages),
        )

    return contract_text([finished(draft) for draft in drafts])


def _with_committed_outputs(
    project: Project, root: Folder, draft: Draft, committed: Collection[str]
) -> Draft:
    proposal = draft.proposal
    outputs = committed_outputs(project, root.at(draft.folder), proposal.run, committed)
    writes = tuple(dict.fromkeys([*proposal.writes, *outputs]))
    return evolve(draft, proposal=evolve(proposal, writes=writes))


def _drafts(
    project: Project, root: Folder, packages: Sequence[Package], can_start: CanStart
) -> list[Draft]:
    in_ci = [
        completed(draft, offers(project, root.at(draft.folder)))
        for draft in drafts_from_ci(project, root)
    ]
    in_packages = [
        draft
        for package in packages
        for draft in drafts_from_tools(project, package.folder)
        if draft.ecosystem == package.ecosystem
    ]
    in_ci = [
        draft
        for draft in in_ci
        if not _gives_way(draft, in_packages, PICKS_PACKAGES)
        and not _is_only_a_wrapper(draft, root.at(draft.folder))
        and not _installs_needlessly(draft, project, root)
        and not _starts_only_in_ci(draft, project, root, can_start)
    ]
    at_root = [
        draft
        for draft in drafts_from_tools(project, root)
        if not is_covered(draft, in_ci) and not _gives_way(draft, in_packages, FANS_OUT)
    ]
    # A root's tests that neither CI nor a workspace's tool runs may be just the root's own.
    for_all = [d for d in at_root if d.proposal.kind is not Kind.TESTS or d.effects.runs(r"\bnx ")]
    drafts = [*in_ci, *at_root, *(d for d in in_packages if not is_covered(d, [*in_ci, *for_all]))]
    if any(draft.proposal.kind is Kind.TESTS for draft in in_ci):
        return drafts
    return [*drafts, *_beside(project, root, drafts)]


def _gives_way(draft: Draft, in_packages: Sequence[Draft], pattern: str) -> bool:
    """Whether it hands its job to packages that are better given a check each.

    Tests then have inputs of their own, and a linter that rewrites files is known to.
    """
    kind = draft.proposal.kind
    return draft.effects.runs(pattern) and any(
        each.proposal.kind is kind and (kind is Kind.TESTS or each.effects.rewrites)
        for each in in_packages
    )


def _is_only_a_wrapper(draft: Draft, folder: Folder) -> bool:
    """CI tests through tox or nox, where people type `pytest` in the project's own environment."""
    return (
        draft.proposal.kind is Kind.TESTS
        and draft.effects.runs(r"\b[tn]ox\b")
        and environment_of(folder).is_own
        and environment_of(folder).has("pytest")
    )


def _installs_needlessly(draft: Draft, project: Project, root: Folder) -> bool:
    """Whether it installs on the user's machine, while another command does its job without."""
    if not draft.effects.installs_on_machine:
        return False
    others = drafts_from_tools(project, root.at(draft.folder))
    return is_covered(draft, [each for each in others if not each.effects.installs_on_machine])


def _starts_only_in_ci(draft: Draft, project: Project, root: Folder, can_start: CanStart) -> bool:
    """Whether this machine lacks its program, while another command does its job here."""
    if can_start(draft.proposal.run, draft.folder):
        return False
    others = drafts_from_tools(project, root.at(draft.folder))
    return is_covered(draft, [each for each in others if can_start(each.proposal.run, each.folder)])


def _beside(project: Project, root: Folder, drafts: Sequence[Draft]) -> list[Draft]:
    """The checks of projects in subfolders, such as a back end in another language."""
    taken = {draft.folder for draft in drafts}
    tests = [draft for draft in drafts if draft.proposal.kind is Kind.TESTS]
    return [
        draft
        for folder in root.subfolders()
        if folder.path not in taken
        and (not drafts or any(re.fullmatch(_MANIFEST, name) for name in folder.names()))
        for draft in drafts_from_tools(project, folder)
        if not any(map(draft.shares_ecosystem, tests)) and not is_covered(draft, drafts)
    ]


def _without_needless_services(drafts: Sequence[Draft]) -> list[Draft]:
    plain = {draft.proposal.kind for draft in drafts if not draft.effects.needs_service}
    return [d for d in drafts if not (d.effects.needs_service and d.proposal.kind in plain)]


def _without_repeats(drafts: Sequence[Draft]) -> list[Draft]:
    """Leaves out a check whose every command another one runs. Of two equals, the first stays."""
    kept: list[Draft] = []
    for draft in sorted(drafts, key=lambda each: -len(set(each.effects.commands))):
        commands = set(draft.effects.commands)
        if not commands or not any(
            other.folder == draft.folder and commands <= set(other.effects.commands)
            for other in kept
            if draft.proposal.kind is not Kind.TESTS or other.proposal.kind is Kind.TESTS
        ):
            kept.append(draft)
    return [draft for draft in drafts if draft in kept]
