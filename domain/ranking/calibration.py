"""Stated confidence against verified outcomes (MAIP 6.4). Agreement plays no part."""

from collections.abc import Iterable, Sequence
from math import fsum
from statistics import fmean
from typing import NamedTuple

from attrs import frozen

LEAST_FACTOR = 0.05  # with none, its panel could not sit, and so it could never do better

_BINS = 10
_LEAST_FORECASTS = 3  # MAIP G-6
_CREDIT = 15  # a reviewer starts as if it had been sure, and right, this many times
_LEAST_EDGE = 0.2  # or a guesser could keep its weight for ever by stating 0.5


class Forecast(NamedTuple):
    confidence: float
    upheld: bool


@frozen
class Bin:
    """The forecasts from `low` up to `high`. Only the last bin includes its upper end."""

    low: float
    high: float
    n: int
    stated: float  # their mean confidence
    observed: float  # the share that was upheld


@frozen
class Calibration:
    n: int
    brier: float | None
    curve: tuple[Bin, ...]  # without the empty bins
    factor: float  # at most 1; multiplies the confidence that the reviewer states


def calibrate(forecasts: Iterable[Forecast]) -> Calibration:
    record = list(forecasts)
    squared_errors = [(confidence - upheld) ** 2 for confidence, upheld in record]
    brier = fmean(squared_errors) if record else None
    return Calibration(len(record), brier, _curve(record), _factor(record))


def _factor(record: Sequence[Forecast]) -> float:
    """The edge over chance that a reviewer has shown, as a share of the edge that it claimed.

    Accuracy over confidence would leave a coin half a vote. The protocol only discounts, so
    modesty earns nothing above 1, and a reviewer worse than chance is muted, not inverted.
    """
    if len(record) < _LEAST_FORECASTS:
        return 1.0
    shown = sum(1 if upheld else -1 for _, upheld in record)
    claimed = fsum(max(2 * confidence - 1, _LEAST_EDGE) for confidence, _ in record)
    return min(1.0, max(LEAST_FACTOR, (_CREDIT + shown) / (_CREDIT + claimed)))


def _curve(record: Sequence[Forecast]) -> tuple[Bin, ...]:
    bins: dict[int, list[Forecast]] = {}
    for forecast in record:
        index = min(int(forecast.confidence * _BINS), _BINS - 1)
        bins.setdefault(index, []).append(forecast)
    return tuple(
        Bin(
            low=index / _BINS,
            high=(index + 1) / _BINS,
            n=len(members),
            stated=fmean(member.confidence for member in members),
            observed=fmean(member.upheld for member in members),
        )
        for index, members in sorted(bins.items())
    )
