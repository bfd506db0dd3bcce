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

from upheld.domain.change.weakening import conftest
from upheld.domain.change.weakening.languages.javascript import object_properties
from upheld.domain.change.weakening.model import Words
from upheld.domain.change.weakening.selection import Selection, narrowings
from upheld.domain.documents import parse_toml
from upheld.domain.files import is_runner_settings, text_of
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.tools.commands import invocation_as
from upheld.domain.tools.registry import TOOLS
from upheld.domain.tools.tool import Settings, Tool

Setting = tuple[Words, list[str]]  # the keys that lead to it, and its values

_LONGEST_VALUE = 20_000


def narrowed(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> Iterator[Finding]:
    """A folder's files are read together, since settings move from one to another."""
    folders = defaultdict(list)
    for path in sorted(filter(is_runner_settings, {*before, *after})):
        folders[posixpath.dirname(path)].append(path)
    for paths in folders.values():
        try:
            old = _selection(paths, before)
            details = list(narrowings(old, _selection(paths, after)))
            # Each change is laid at the file that brings it about alone, if one does.
            alone = {
                detail: path
                for path in paths
                for detail in narrowings(
                    old, _selection(paths, _one_edit(path, paths, before, after))
                )
            }
        except (ValueError, RecursionError, configparser.Error):
            continue  # the runner cannot read it either, so the check itself will fail
        for detail in details:
            yield Finding(
                kind=FindingKind.CONFIG_NARROWED, file=alone.get(detail, paths[0]), reason=detail
            )


def _one_edit(
    edited: str, paths: list[str], before: Mapping[str, bytes], after: Mapping[str, bytes]
) -> dict[str, bytes]:
    return {path: (after if path == edited else before).get(path, b"") for path in paths}


def _selection(paths: list[str], files: Mapping[str, bytes]) -> Selection:
    selection = Selection()
    for path in paths:
        name, text = posixpath.basename(path), text_of(files.get(path, b""))
        if name == "conftest.py":
            selection.excluded[name] |= conftest.exclusions(text)
        elif text.strip():
            readers = list(_readers_of(name))
            for keys, values in _settings(name, text):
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
        for key, value in re.findall(r"(?m)^([\w-]+):(.*(?:\n *- .*)*)", text):
            yield (key,), re.findall(r"[^-\s,'\"\[\]][^\s,'\"\]]*", value)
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
