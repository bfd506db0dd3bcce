"""What is offered stays offered. `python -m tests.test_offered` prints the present list."""

import inspect
from functools import cached_property
from typing import Protocol

import attrs
import click

import upheld
from tests.support import FIXTURES
from upheld import events, fakes, ports
from upheld.cli.program import program
from upheld.engine.facade import _ReviewOptions

LISTED = set((FIXTURES / "offered.txt").read_text().splitlines())
PARTS = ("gate", "handoff", "maip", "ranking")


def members(name, value):
    """A line for each name, parameter, field and value that a program could rely on."""
    yield name
    if inspect.isfunction(value):
        for place, parameter in enumerate(inspect.signature(value).parameters.values()):
            how = "by name" if parameter.kind is parameter.KEYWORD_ONLY else f"at {place}"
            need = "required" if parameter.default is parameter.empty else "optional"
            if parameter.name != "self" and parameter.kind is not parameter.VAR_KEYWORD:
                yield f"{name}({parameter.name}) {how}, {need}"
    elif inspect.isclass(value):
        is_made = Protocol not in value.__bases__
        for member, inner in vars(value).items():
            if not member.startswith("_") or (member == "__init__" and is_made):
                yield from members(f"{name}.{member}", inner)


def results(kind, seen):
    """The fields of the values that methods return. The commands print them as JSON."""
    for part in getattr(kind, "__args__", ()):
        yield from results(part, seen)
    if attrs.has(kind) and kind not in seen:
        seen.add(kind)
        for field in attrs.fields(kind):
            yield f"result {kind.__name__}.{field.name}"
            yield from results(field.type, seen)


def library():
    for module in (upheld, events, ports, fakes):
        for name in module.__all__:
            yield from members(f"{module.__name__}.{name}", getattr(module, name))
    engine = upheld.Engine(**fakes.World({"upheld.toml": '[checks.tests]\nrun = "true"'}).ports)
    assert {n for n, v in vars(upheld.Engine).items() if isinstance(v, cached_property)} == {*PARTS}
    seen = set()
    for part in PARTS:
        kind = type(getattr(engine, part))
        yield from (line for line in members(f"engine.{part}", kind) if "__init__" not in line)
        for method in filter(inspect.isfunction, vars(kind).values()):
            if not method.__name__.startswith("_"):
                yield from results(method.__annotations__.get("return"), seen)
    engine.init()
    for value in (engine.init(), engine.verify(), engine.audit(), engine.report(), engine.export()):
        yield from results(type(value), seen)
    for value in (*engine.log(), *engine.doctor(), *engine.trusted(), engine.sync()):
        yield from results(type(value), seen)


def commands(command=program, path="$ upheld"):
    yield path
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for place, argument in enumerate(arguments):
        yield f"{path} argument {place}: {argument.name}"
    options = (each for each in command.params if isinstance(each, click.Option))
    yield from (f"{path} {flag}" for option in options for flag in option.opts)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def offered():
    return {*library(), *commands()}


def test_nothing_is_withdrawn():
    assert sorted(LISTED - offered()) == []


def test_nothing_is_offered_by_accident():
    assert sorted(offered() - LISTED) == []


def test_review_is_typed_with_the_keywords_of_review_async():
    keywords = upheld.Engine.review_async.__kwdefaults__
    assert list(_ReviewOptions.__annotations__) == list(keywords)


if __name__ == "__main__":
    print("\n".join(sorted(offered())))
