"""A first contract, drafted from the tooling that a project's files show. Nothing is run.

A few checks that pass on a healthy project are worth more than many that may not, so a tool is
offered only where the project has set it up.
"""

from collections.abc import Callable, Iterable, Mapping

from upheld.domain.contracts.discovery import go, make, node, python, rust
from upheld.domain.contracts.discovery.drafting import Finding, contract_text
from upheld.domain.contracts.discovery.project import Folder, Project, Proposal

__all__ = ["Project", "draft_contract"]

_ECOSYSTEMS: Mapping[str, Callable[[Folder], Iterable[Proposal]]] = {
    "python": python.checks,
    "node": node.checks,
    "rust": rust.checks,
    "go": go.checks,
}


def draft_contract(project: Project) -> str | None:
    """The text of a new `upheld.toml`, or None if the project shows no check."""
    root = Folder(project)
    findings = _findings(root) or [
        finding for folder in root.subfolders() for finding in _findings(folder)
    ]
    return contract_text(findings) if findings else None


def _findings(folder: Folder) -> list[Finding]:
    findings = [
        Finding(proposal, ecosystem, folder.path)
        for ecosystem, checks in _ECOSYSTEMS.items()
        for proposal in checks(folder)
    ]
    # A Makefile mostly wraps the same tools, so it only fills the gaps.
    covered = {finding.proposal.kind for finding in findings}
    return findings + [
        Finding(proposal, "make", folder.path)
        for proposal in make.checks(folder)
        if proposal.kind not in covered
    ]
