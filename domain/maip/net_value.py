"""Chapter 15 as a calculator, with the authors' illustrative parameters. It decides nothing."""

from collections.abc import Mapping
from math import sqrt

from attrs import asdict, field, frozen

from upheld.domain.errors import InputError

ADVISORY = (
    "Advisory only: this is no forecast and enters no ranking. "
    "Attribution (R-1) and the displacement of a debt (R-3) are for a human to rule on."
)
CONDITIONS = ("subject", "cause", "avoidable", "repairable")  # 15.1.1
BRANCHES = ("natural", "human", "digital")  # 15.1.2
SUGGESTED = {  # 15.7, and the model's own range for efficiency
    "efficiency": (0.3, 1.4),
    "lambda_neg": (0.3, 0.8),
    "lambda_new": (0.5, 1.5),
    "rho_min": (0.15, 0.30),
    "heat_gate": (150, 200),
}
_BURDEN_GROWTH = 0.35
_LARGEST, _LONGEST = 1e15, 10_000


def _check_range(name: str, value: float, most: float) -> None:
    if not 0 <= value <= most:
        label = name.replace("_", "-")
        raise InputError(f"Give {label} as a number from 0 to {most:,.0f}, not {value}.")


@frozen
class NetValueModel:
    """N(t) = η·g·t − L₀ − l·t − (1 − c)·P(t), and what is asked of it."""

    efficiency: float  # η
    gain: float  # g
    initial_loss: float  # L₀
    loss: float  # l
    burden: float  # p
    time: float
    horizon: float
    step: float = 0.25  # of the search for break-even
    coverage: float = 0.2  # c
    debt: float = 0
    buffer: float = 0  # θ_displace
    lambda_neg: float = 0.5
    lambda_new: float = 1
    rho_min: float = 0.15
    heat_gate: float = 150
    rho_gap: float = 0  # Δρ: a debt in kind, as the verifiable density that is lacking
    rho_gained: float = 0  # by chosen effort. What climate or history brought closes nothing

    def __attrs_post_init__(self) -> None:
        limits = {"coverage": 1, "horizon": _LONGEST}
        for name, value in asdict(self).items():
            _check_range(name, value, limits.get(name, _LARGEST))


SCALES = {
    "person": NetValueModel(0.9, 10, 20, 4, 5, time=3, horizon=12),
    "organisation": NetValueModel(0.8, 8, 60, 5, 4, time=12, horizon=48),
    "state": NetValueModel(0.75, 6, 200, 5, 3.2, time=60, horizon=240),
    "international": NetValueModel(0.7, 5, 500, 4.5, 3, time=150, horizon=600, step=0.3),
}


@frozen
class Balance:
    contribution: float
    negative: float
    uncovered: float  # the burden that nobody chose, and that society has not taken on

    @property
    def net(self) -> float:
        return _settled(self.contribution - self.negative - self.uncovered)


@frozen(kw_only=True)
class Advice:
    net_value: float
    balance: Balance
    attributable: bool | None  # None: not all four conditions were stated, and N assumes them
    break_even: float | None
    covers_debt: bool
    displaced: bool
    accounted_debt: float  # λ_neg × the old debt
    generated: float  # λ_new × the effort so far
    rho: Mapping[str, float]
    reaches_floor: bool | None
    gap_left: float | None  # of Δρ. At 0 the debt in kind is closed (15.3.2)
    heat_density: float | None  # H = heat × ρ (15.5). With no ρ, the heat is taken as H
    needs_review: bool | None
    out_of_range: tuple[str, ...]
    advisory: str = field(default=ADVISORY, init=False)


def attributable(conditions: Mapping[str, bool]) -> bool | None:
    if not all(conditions.values()):
        return False
    return True if conditions.keys() >= set(CONDITIONS) else None


def balance_at(model: NetValueModel, time: float, *, attributed: bool = True) -> Balance:
    """A loss that cannot be attributed is borne, not owed (15.1.1): it joins the burden."""
    loss = model.initial_loss + model.loss * time
    burden = model.burden * time * (1 + _BURDEN_GROWTH * sqrt(time))
    negative, borne = (loss, burden) if attributed else (0, burden + loss)
    return Balance(model.efficiency * model.gain * time, negative, (1 - model.coverage) * borne)


def break_even(model: NetValueModel, *, attributed: bool = True) -> float | None:
    """The first step within the horizon at which N is not negative."""
    for count in range(int(_settled(model.horizon / model.step)) + 1):
        time = _settled(count * model.step)
        if balance_at(model, time, attributed=attributed).net >= 0:
            return time
    return None


def advise(
    model: NetValueModel,
    conditions: Mapping[str, bool],
    rho: Mapping[str, float],
    heat: float | None,
) -> Advice:
    for name, value in {**rho, "heat": heat or 0}.items():
        _check_range(name, value, _LARGEST)
    attribution = attributable(conditions)
    attributed = attribution is not False
    balance = balance_at(model, model.time, attributed=attributed)
    covers_debt = _settled(balance.contribution - balance.negative) >= model.debt
    density = _settled(heat * sum(rho.values())) if heat and rho else heat
    return Advice(
        net_value=balance.net,
        balance=balance,
        attributable=attribution,
        break_even=break_even(model, attributed=attributed),
        covers_debt=covers_debt,
        displaced=covers_debt and balance.net >= model.buffer and balance.uncovered == 0,
        accounted_debt=model.lambda_neg * model.debt,
        generated=model.lambda_new * model.gain * model.time,
        rho=rho,
        reaches_floor=_settled(sum(rho.values())) >= model.rho_min if rho else None,
        gap_left=max(0, _settled(model.rho_gap - model.rho_gained)) if model.rho_gap else None,
        heat_density=density,
        needs_review=None if density is None else density > model.heat_gate,
        out_of_range=tuple(
            name
            for name, (least, most) in SUGGESTED.items()
            if not least <= getattr(model, name) <= most
        ),
    )


def _settled(value: float) -> float:
    """Without binary rounding error, which would tip a comparison at its boundary."""
    return round(value, 9)
