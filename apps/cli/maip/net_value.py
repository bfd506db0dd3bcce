"""`maip net-value`."""

from collections.abc import Iterator

import click
from attrs import asdict

from upheld.cli.call import CliCall, Function, with_call
from upheld.cli.output import as_json, print_rows, say
from upheld.domain.maip.net_value import (
    BRANCHES,
    CONDITIONS,
    SCALES,
    SUGGESTED,
    Advice,
    NetValueModel,
)

_NUMBERS = {
    "time": "t: when to take the balance.",
    "horizon": "How far to search for break-even.",
    "efficiency": "η: the efficiency of chosen effort.",
    "gain": "g: the gain in each period.",
    "initial-loss": "L₀: the loss at the start.",
    "loss": "l: the loss in each period.",
    "burden": "p: the burden that nobody chose.",
    "coverage": "c: the share of it that society takes on.",
    "debt": "The old debt that remains.",
    "buffer": "θ: what N must reach to displace it.",
    "lambda-neg": "Negative contribution for each unit of old debt.",
    "lambda-new": "New contribution for each unit of effort.",
    **{branch: f"ρ of the {branch} branch." for branch in BRANCHES},
    "rho-min": "The floor for the sum of ρ.",
    "rho-gap": "Δρ: a debt in kind, as the ρ that is lacking.",
    "rho-gained": "The ρ that chosen effort has added towards it.",
    "heat": "The heat. Its density H is heat × ρ, or the heat itself if no ρ is given.",
    "heat-gate": "The H above which a human reviews.",
}
_CONDITION = click.Choice(CONDITIONS, case_sensitive=False)
_ATTRIBUTION = {
    True: "all four conditions are said to be met",
    False: "a condition is unmet, so the loss is borne and not owed",
    None: "assumed: not all four conditions were stated",
}


def _number_options(function: Function) -> Function:
    for name, meaning in reversed(_NUMBERS.items()):
        function = click.option(f"--{name}", type=float, metavar="N", help=meaning)(function)
    return function


@click.command("net-value")
@click.option(
    "--scale",
    type=click.Choice(list(SCALES), case_sensitive=False),
    default="person",
    help="Whose presets to start from.",
)
@click.option("--met", multiple=True, type=_CONDITION, help="A condition of attribution holds.")
@click.option("--unmet", multiple=True, type=_CONDITION, help="A condition does not hold.")
@_number_options
@with_call
def net_value(
    call: CliCall, scale: str, met: tuple[str, ...], unmet: tuple[str, ...], **numbers: float | None
) -> int:
    """Work out chapter 15's net value N(t). The result is advice, and no forecast.

    \b
    Example:
      upheld maip net-value --coverage 1 --time 6 --debt 10
    """
    given = {name: value for name, value in numbers.items() if value is not None}
    found = call.engine.maip.net_value(scale, met=met, unmet=unmet, numbers=given)
    model, advice = found.parameters, found.advice

    def render() -> None:
        print_rows(_rows(model, advice))
        say(advice.advisory)

    return call.answer({"parameters": model} | as_json(advice), render)


def _rows(model: NetValueModel, advice: Advice) -> Iterator[tuple[str, str]]:
    yield f"N({model.time:g})", f"{advice.net_value:.2f}"
    for name, value in asdict(advice.balance).items():
        yield f"  {name}", f"{value:.2f}"
    yield "attribution", _ATTRIBUTION[advice.attributable]
    never = f"none up to t = {model.horizon:g}"
    yield "break-even", never if advice.break_even is None else f"t = {advice.break_even:g}"
    yield "displacement", f"its conditions are {'met' if advice.displaced else 'not met'}"
    if model.debt:
        yield "old debt", f"{model.debt:g}, {'covered' if advice.covers_debt else 'not covered'}"
        yield "by 15.7", f"{advice.accounted_debt:g} accounted, {advice.generated:g} generated"
    if advice.rho:
        branches = " + ".join(f"{name} {value:g}" for name, value in advice.rho.items())
        standing = "reaches" if advice.reaches_floor else "is below"
        yield "ρ", f"{branches} {standing} the floor of {model.rho_min:g}"
    if advice.gap_left is not None:
        left = f"{advice.gap_left:g} still lacking" if advice.gap_left else "closed"
        yield "Δρ", f"{model.rho_gap:g}, {left}"
    if advice.heat_density is not None:
        gate = "over the gate: a human reviews" if advice.needs_review else "within the gate"
        yield "heat", f"H = {advice.heat_density:g}, {gate}"
    for name in advice.out_of_range:
        least, most = SUGGESTED[name]
        yield "note", f"--{name.replace('_', '-')} is outside the suggested {least} to {most}"
