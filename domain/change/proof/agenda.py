"""Which experiments a change and its message call for, where nobody has asked for them all."""

from collections.abc import Collection, Sequence
from typing import Self

from attrs import evolve, frozen

from upheld.domain.change.proof.canary import can_hold_canary
from upheld.domain.change.proof.inquiry import Inquiry
from upheld.domain.change.proof.rewriting import can_be_rewritten
from upheld.domain.change.proof.split import SplitChange
from upheld.domain.claims.model import COMMIT_KINDS, Claim, ClaimKind, Message
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.files import FileRole, is_only_prose, role_of, steers_checks


@frozen(kw_only=True)
class Agenda:
    about_tests: bool  # do they need the change, and did it turn them green fairly?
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
            about_tests=bool(
                change.tests or change.harness or any(map(can_be_rewritten, change.source))
            ),
            about_commit=is_commit_short,
            claims=(*others, *works[:1]),
        )

    def ask(self, inquiry: Inquiry) -> None:
        is_fix_claimed = any(claim.kind is ClaimKind.WORKS for claim in self.claims)
        if self.about_tests or is_fix_claimed:
            inquiry.ask_the_usual(is_fix_claimed=is_fix_claimed)


def agenda_for(
    paths: Collection[str], message: Message, claims: Sequence[ClaimVerdict], *, has_worked: bool
) -> Agenda:
    """By the changed paths alone, so that most changes need not be read."""
    says_committed = any(each.kind in COMMIT_KINDS and each.verdict.holds for each in claims)
    return Agenda(
        about_tests=any(map(_may_turn_tests_green, paths)),
        about_commit=has_worked and says_committed,
        claims=message.testable if has_worked else (),
    )


def _may_turn_tests_green(path: str) -> bool:
    return steers_checks(path) if role_of(path) is FileRole.SETTINGS else not is_only_prose(path)
