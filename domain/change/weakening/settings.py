"""Runner configuration that selects fewer tests, or asks less of them."""

import configparser
import json
import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import yaml

from upheld.domain.change.languages.javascript import object_properties
from upheld.domain.change.languages.model import Words
from upheld.domain.change.model import Change, FileChange
from upheld.domain.change.weakening.selection import Selection, narrowings
from upheld.domain.documents import parse_toml
from upheld.domain.files import is_conftest, is_runner_settings
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.tools.commands import invocation_as
from upheld.domain.tools.registry import TOOLS
from upheld.domain.tools.tool import Settings, Tool

Setting = tuple[Words, list[str]]  # the keys that lead to it, and its values

_LONGEST_VALUE = 20_000


def narrowed(change: Change) -> Iterator[Finding]:
    """A folder's files are read together, since settings move from one to another."""
    folders = defaultdict(list)
    for path in filter(is_runner_settings, change.files):
        folders[posixpath.dirname(path)].append(change.files[path])
    for files in folders.values():
        try:
            before, after = ({f.path: _settings_in(f, side) for f in files} for side in (0, 1))
        except (ValueError, RecursionError, configparser.Error, yaml.YAMLError):
            continue  # the runner cannot read it either, so the check itself will fail
        old = _selection(before)
        # Each change is laid at the file that brings it about alone, if one does.
        alone = {
            detail: path
            for path in after
            for detail in narrowings(old, _selection(before | {path: after[path]}))
        }
        for detail in narrowings(old, _selection(after)):
            path = alone.get(detail, files[0].path)
            yield Finding(kind=FindingKind.CONFIG_NARROWED, file=path, reason=detail)


def _settings_in(file: FileChange, side: int) -> list[Setting]:
    """Those of the file as it was, on side 0, or as it is."""
    if is_conftest(file.path):
        return [((), [*file.parsed[side].exclusions])] if file.parsed else []
    text = file.texts[side]
    return list(_settings(posixpath.basename(file.path), text)) if text.strip() else []


def _selection(files: Mapping[str, list[Setting]]) -> Selection:
    selection = Selection()
    for path, found in files.items():
        name = posixpath.basename(path)
        readers = list(_readers_of(name))
        for keys, values in found:
            if is_conftest(path):
                selection.excluded[name].update(values)
            for tool, settings, section in readers:
                if keys and re.match(section, ".".join(keys)):
                    _add(selection, tool, settings, keys, values)
    return selection


def _readers_of(name: str) -> Iterator[tuple[Tool, Settings, str]]:
    """The tools that read a file of this name, each with the start of the keys that are its own."""
    for tool in TOOLS:
        if tool.settings:
            for pattern, section in tool.settings.files.items():
                if re.fullmatch(pattern, name):
                    yield tool, tool.settings, section


def _add(
    selection: Selection, tool: Tool, settings: Settings, keys: Words, values: list[str]
) -> None:
    key = keys[-1]
    if re.fullmatch(settings.floors, key) and values:
        selection.add_floor(f"the coverage threshold `{key}`", values[0])
    elif any(parent.startswith("coverage") for parent in keys):
        return  # what is measured, not what is run
    elif re.fullmatch(settings.arguments, key):
        selection.add_command(invocation_as(tool, tool.spellings[0], values))
    elif re.fullmatch(settings.includes, key):
        selection.included[key] |= {value for value in values if not value.startswith("!")}
        selection.excluded[key] |= {value for value in values if value.startswith("!")}
    elif re.fullmatch(settings.excludes, key):
        selection.excluded[key] |= set(values)
    elif values and re.fullmatch(settings.lenient, f"{key}={values[0]}"):
        selection.excluded[key].add(values[0])


def _settings(name: str, text: str) -> Iterator[Setting]:
    if name.endswith(".toml"):
        yield from _flattened((), parse_toml(text))
    elif name.endswith((".ini", ".cfg", ".coveragerc")):
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(text)
        yield from _flattened((), {section: dict(parser[section]) for section in parser})
    elif name.endswith((".yml", ".yaml")):
        yield from _flattened((), yaml.load(text, yaml.BaseLoader))  # it builds only strings
    elif name == "package.json":
        yield from _flattened((), json.loads(text))
    else:
        yield from object_properties(text)


def _flattened(keys: Words, value: Any) -> Iterator[Setting]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened((*keys, key), inner)
    elif isinstance(value, list):
        yield keys, [each for each in value if isinstance(each, str)]
        for each in value:
            if isinstance(each, dict):
                yield from _flattened(keys, each)
    else:
        yield keys, _words_of(value) if isinstance(value, str) else [str(value).lower()]


def _words_of(value: str) -> list[str]:
    """As pytest splits a setting. It is no shell text, and nothing in it expands."""
    with suppress(ValueError):
        return shlex.split(value[:_LONGEST_VALUE], comments=True)
    return value.split()  # a quotation mark that is never closed
