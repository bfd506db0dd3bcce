"""One check of a draft."""

from typing import NamedTuple

from upheld.domain.draft.effects import CommandEffects, effects_of
from upheld.domain.tools.project import Project, Proposal


class Draft(NamedTuple):
    proposal: Proposal
    folder: str
    effects: CommandEffects
    inputs: tuple[str, ...] = ()  # patterns that narrow the whole tree, the last match deciding
    needs: "Draft | None" = None  # the build whose output it loads
    rewrites: bool = False  # the project's own files, and has no form that does not

    @property
    def ecosystem(self) -> str:
        return self.effects.ecosystem

    def shares_ecosystem(self, other: "Draft") -> bool:
        """A command that does not show its ecosystem may serve any."""
        return self.ecosystem == other.ecosystem or not (self.ecosystem and other.ecosystem)


def draft_of(project: Project, proposal: Proposal, folder: str) -> Draft:
    return Draft(proposal, folder, effects_of(project, proposal.run, folder))
