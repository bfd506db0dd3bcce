"""`maip net-value`: chapter 15's advice, from a scale's presets and the numbers that differ."""

from collections.abc import Collection, Iterable, Mapping

from attrs import evolve, fields_dict, frozen

from upheld.domain.errors import InputError
from upheld.domain.maip.net_value import (
    BRANCHES,
    CONDITIONS,
    SCALES,
    Advice,
    NetValueModel,
    advise,
)


@frozen
class NetValue:
    parameters: NetValueModel
    advice: Advice


def net_value(
    scale: str, met: Collection[str], unmet: Collection[str], numbers: Mapping[str, float]
) -> NetValue:
    _require_among(SCALES, [scale], "scale")
    _require_among(CONDITIONS, [*met, *unmet], "condition")
    _require_among([*fields_dict(NetValueModel), *BRANCHES, "heat"], numbers, "number")
    if both := sorted({*met} & {*unmet}):
        raise InputError(f"{both[0]!r} is given as both --met and --unmet. Keep one.")
    given = dict(numbers)
    rho = {branch: given.pop(branch) for branch in BRANCHES if branch in given}
    heat = given.pop("heat", None)
    model = evolve(SCALES[scale], **given)
    conditions = dict.fromkeys(met, True) | dict.fromkeys(unmet, False)
    return NetValue(model, advise(model, conditions, rho, heat))


def _require_among(known: Collection[str], names: Iterable[str], noun: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"No {noun} is called {name!a}. Choose from: {', '.join(known)}.")
