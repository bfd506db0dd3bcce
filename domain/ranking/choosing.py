"""Comparing posteriors, and choosing who goes next."""

from collections.abc import Iterable
from hashlib import sha256
from math import exp, log, sqrt

from upheld.domain.ranking import beta
from upheld.domain.ranking.model import Posterior

DECISIVE = 0.9
REACH = 8  # standard deviations either side of the mode
POINTS_PER_DEVIATION = 3
DRAW_BYTES = 6  # a float holds these exactly


def beats(a: Posterior, b: Posterior) -> float:
    """The probability that `a` has the higher success rate, taking the two as independent."""
    if (a.alpha, a.beta) == (b.alpha, b.beta):
        return 0.5
    if _deviation(a) > _deviation(b):
        return 1 - beats(b, a)
    # Integrate over the narrower one, in logits, where its density is a smooth bell.
    mode, spacing = log(a.alpha / a.beta), _deviation(a) / POINTS_PER_DEVIATION
    wins = total = 0.0
    for point in range(-REACH * POINTS_PER_DEVIATION, REACH * POINTS_PER_DEVIATION + 1):
        rate = 1 / (1 + exp(-mode - point * spacing))
        mass = beta.density(rate, a.alpha, a.beta) * rate * (1 - rate)
        wins += mass * beta.below(rate, b.alpha, b.beta)
        total += mass
    return wins / total


def is_too_close(probability: float) -> bool:
    """Whether neither agent is 90% likely to be the better one."""
    return max(probability, 1 - probability) < DECISIVE


def pick(posteriors: Iterable[Posterior], seed: int) -> Posterior:
    """Thompson sampling: each agent is picked as often as it is likely to be the best.

    There must be at least one posterior.
    """
    return max(posteriors, key=lambda posterior: (_draw(posterior, seed), posterior.agent))


def _draw(posterior: Posterior, seed: int) -> float:
    digest = sha256(f"{seed}:{posterior.agent!a}".encode()).digest()
    uniform = int.from_bytes(digest[:DRAW_BYTES]) / 256**DRAW_BYTES
    return beta.quantile(uniform, posterior.alpha, posterior.beta)


def _deviation(posterior: Posterior) -> float:
    """Roughly the standard deviation of the rate's logit."""
    return sqrt(1 / posterior.alpha + 1 / posterior.beta)
