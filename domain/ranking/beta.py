"""The Beta distribution, for `alpha` and `beta` of 1 or more."""

from math import exp, lgamma, log, log1p

PRECISION = 1e-10
MAX_TERMS = 10_000
MAX_STEPS = 100


def mean(successes: float, trials: float) -> float:
    """The expected success rate, from a uniform prior: Beta(1, 1)."""
    return (successes + 1) / (trials + 2)


def density(rate: float, alpha: float, beta: float) -> float:
    """The density at a rate strictly between 0 and 1."""
    scale = lgamma(alpha + beta) - lgamma(alpha) - lgamma(beta)
    return exp(scale + (alpha - 1) * log(rate) + (beta - 1) * log1p(-rate))


def below(rate: float, alpha: float, beta: float) -> float:
    """The probability of a rate below `rate`."""
    if not 0 < rate < 1:
        return float(rate >= 1)
    if rate > (alpha + 1) / (alpha + beta + 2):
        return 1 - _lower_tail(1 - rate, beta, alpha)
    return _lower_tail(rate, alpha, beta)


def quantile(probability: float, alpha: float, beta: float) -> float:
    """The inverse of `below`, by Newton's method, bisecting when a step would overshoot."""
    low, high = 0.0, 1.0
    rate = alpha / (alpha + beta)
    for _ in range(MAX_STEPS):
        excess = below(rate, alpha, beta) - probability
        if abs(excess) < PRECISION or high - low < PRECISION:
            break
        low, high = (low, rate) if excess > 0 else (rate, high)
        slope = density(rate, alpha, beta)
        if slope > 0 and low < rate - excess / slope < high:
            rate -= excess / slope
        else:
            rate = (low + high) / 2
    return rate


def _lower_tail(rate: float, alpha: float, beta: float) -> float:
    """The continued fraction of DLMF 8.17.22, by Lentz's method. Quick below the mean."""
    fraction, numerators, denominators = 1.0, 1.0, 0.0
    for index in range(1, MAX_TERMS):
        half, is_odd = divmod(index, 2)
        factor = -(alpha + half) * (alpha + beta + half) if is_odd else half * (beta - half)
        term = factor * rate / ((alpha + index - 1) * (alpha + index))
        numerators = 1 + term / numerators
        denominators = 1 / (1 + term * denominators)
        fraction *= numerators * denominators
        if is_odd and abs(numerators * denominators - 1) < PRECISION:
            break
    return density(rate, alpha, beta) * rate * (1 - rate) / (alpha * fraction)
