"""Which experiments a change and its message call for, where nobody has asked for them all."""

from collections.abc import Collection, Sequence
from typing import Self

from attrs import evolve, frozen

from upheld.domain.change.proof.canary import can_hold_canary
from upheld.domain.change.proof.inquiry import Inquiry
from upheld.domain.change.proof.split import SplitChange
from upheld.domain.claims.model import COMMIT_KINDS, Claim, ClaimKind, Message
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.files import FileRole, role_of


@frozen(kw_only=True)
class Agenda:
    about_tests: bool
    about_commit: bool  # does it pass as it was committed?
    claims: tuple[Claim, ...]  # those that only an experiment can settle

    def __bool__(self) -> bool:
        return self.about_tests or self.about_commit or bool(self.claims)

    def narrowed_to(self, change: SplitChange, *, is_commit_short: bool) -> Self:
        """Once the files have been read. No test could show that prose or a setting works."""
        has_source = any(map(can_hold_canary, change.source))
        works = [each for each in self.claims if each.kind is ClaimKind.WORKS and has_source]
        others = [each for each in self.claims if each.kind is not ClaimKind.WORKS]
        return evolve(
            self,
            about_tests=bool(change.tests),
            about_commit=is_commit_short,
            claims=(*others, *works[:1]),
        )

    def ask(self, inquiry: Inquiry) -> None:
        if self.about_tests or any(claim.kind is ClaimKind.WORKS for claim in self.claims):
            inquiry.ask_the_usual()


def agenda_for(
    paths: Collection[str], message: Message, claims: Sequence[ClaimVerdict], *, has_worked: bool
) -> Agenda:
    """By the changed paths alone, so that most changes need not be read. Rust mixes tests in."""
    says_committed = any(each.kind in COMMIT_KINDS and each.verdict.holds for each in claims)
    return Agenda(
        about_tests=any(role_of(path) is FileRole.TESTS or path.endswith(".rs") for path in paths),
        about_commit=has_worked and says_committed,
        claims=message.testable if has_worked else (),
    )
