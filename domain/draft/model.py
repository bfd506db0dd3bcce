"""One check of a draft."""

from attrs import frozen

from upheld.domain.draft.effects import CommandEffects, effects_of
from upheld.domain.shell.steps import sole_step
from upheld.domain.tools.commands import invocation_of
from upheld.domain.tools.invocation import Invocation
from upheld.domain.tools.project import Project, Proposal


@frozen
class Draft:
    proposal: Proposal
    folder: str
    effects: CommandEffects
    inputs: tuple[str, ...] = ()  # patterns that narrow the whole tree, the last match deciding
    needs: "Draft | None" = None  # the build whose output it loads
    rewrites: bool = False  # the project's own files, and has no form that does not

    @property
    def ecosystem(self) -> str:
        return self.effects.ecosystem

    @property
    def invocation(self) -> Invocation:
        """With no tool, unless its line is one command."""
        step = sole_step(self.proposal.run)
        return invocation_of(step.words if step else ())

    def shares_ecosystem(self, other: "Draft") -> bool:
        """A command that does not show its ecosystem may serve any."""
        return self.ecosystem == other.ecosystem or not (self.ecosystem and other.ecosystem)


def draft_of(project: Project, proposal: Proposal, folder: str) -> Draft:
    return Draft(proposal, folder, effects_of(project, proposal.run, folder))
