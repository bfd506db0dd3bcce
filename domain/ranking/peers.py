"""What a group of agents says about any one of them, before its own outcomes."""

from collections.abc import Collection
from math import exp, lgamma

from upheld.domain.ranking import beta
from upheld.domain.ranking.difficulty import Tally

# In trials. Peers count for few, so that an agent's own record soon outweighs them.
STRENGTHS = (0, 1, 2, 4, 8)


def borrowed(tallies: Collection[Tally]) -> Tally:
    """Trials at the group's mean rate, to add to each member's: more, the more alike they are.

    The number is averaged over `STRENGTHS` by marginal likelihood, from a prior that favours few.
    """
    rate = sum(beta.mean(*tally) for tally in tallies) / len(tallies)
    fits = {strength: _log_likelihood(tallies, rate, strength) for strength in STRENGTHS}
    best = max(fits.values())
    weights = {strength: exp(fit - best) / (1 + strength) for strength, fit in fits.items()}
    trials = sum(strength * weight for strength, weight in weights.items()) / sum(weights.values())
    return rate * trials, trials


def _log_likelihood(tallies: Collection[Tally], rate: float, strength: float) -> float:
    wins, losses = 1 + strength * rate, 1 + strength * (1 - rate)
    return sum(
        _log_beta(wins + successes, losses + trials - successes) - _log_beta(wins, losses)
        for successes, trials in tallies
    )


def _log_beta(first: float, second: float) -> float:
    return lgamma(first) + lgamma(second) - lgamma(first + second)
