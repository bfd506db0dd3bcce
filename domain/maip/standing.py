"""Whether a party may sit, and as a cold one, after all its cases in this ledger (8.1 to 8.4)."""

from attrs import frozen

from upheld.domain.maip.pins import StepError

_BAITS_TO_LEAVE = 2


@frozen
class Standing:
    """What is known of one key."""

    hot_in: str | None = None  # a case in which it sat as a hot party
    baits_taken: int = 0
    unrestored_in: str | None = None  # a case in which it took a bait, and was not restored

    @property
    def is_removed(self) -> bool:
        return self.baits_taken >= _BAITS_TO_LEAVE

    def obstacle(self, agent: str, tier: str) -> StepError | None:
        """Why the party cannot count in this tier, if it cannot."""
        if self.is_removed:
            return StepError("8.4", f"{agent} has taken two baits, and takes part in no case.")
        if tier == "COLD" and self.hot_in:
            sentence = (
                f"{agent} was HOT in case {self.hot_in}, so it is never COLD. Seat it as HOT."
            )
            return StepError("8.1", sentence)
        if tier == "COLD" and self.unrestored_in:
            return StepError(
                "8.2",
                f"{agent} took a bait, and is not cold until the adjudicator runs "
                f"`upheld maip restore {self.unrestored_in} {agent} REASON`.",
            )
        return None

    def require(self, agent: str, tier: str) -> None:
        if obstacle := self.obstacle(agent, tier):
            raise obstacle
