"""The recipes that make would run for a target."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from attrs import evolve

from upheld.domain.change.weakening.commands import Command, commands, expanded

_VARIABLE = r"(?:export )?(\w+)\s*([:?+]*)=(.*)"
_RULE = r"([^\s:#=][^:#=]*)::?([^;#]*)(?:;(.*))?"


def recipes(text: str, targets: Sequence[str]) -> Iterator[Command]:
    variables = {"MAKE": "make"}
    needs: dict[str, list[str]] = defaultdict(list)
    lines: dict[str, list[str]] = defaultdict(list)
    current: list[str] = []
    for line in text.replace("\\\n", " ").splitlines():
        if line.startswith("\t"):
            for target in current:
                lines[target].append(line)
        elif variable := re.match(_VARIABLE, line):
            name, operator, value = variable.groups()
            earlier = variables.get(name, "") if operator == "+" else ""
            variables[name] = f"{earlier} {value.partition('#')[0]}".strip()
        elif rule := re.match(_RULE, line):
            current = expanded(rule[1], variables).split()
            for target in current:
                needs[target] += expanded(rule[2], variables).split()
                lines[target] += [rule[3]] if rule[3] else []
    for target in _reached(targets, needs):
        for line in lines[target]:
            recipe = line.lstrip("\t @+-")
            is_ignored = "-" in line.removesuffix(recipe) or ".IGNORE" in needs
            for command in commands(expanded(recipe, variables)):
                yield evolve(command, is_masked=command.is_masked or is_ignored)


def _reached(targets: Sequence[str], needs: Mapping[str, list[str]]) -> Iterator[str]:
    pending = list(targets) or [name for name in needs if not name.startswith(".")][:1]
    seen = set()
    while pending:
        if (target := pending.pop()) not in seen:
            seen.add(target)
            pending += needs.get(target, [])
            yield target
