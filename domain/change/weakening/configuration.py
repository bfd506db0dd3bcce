"""Runner configuration that selects fewer tests, or asks less of them."""

import configparser
import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from upheld.domain.change.weakening import conftest
from upheld.domain.change.weakening.commands import split
from upheld.domain.change.weakening.languages.javascript import STRINGS
from upheld.domain.change.weakening.languages.tokens import Code, scan
from upheld.domain.change.weakening.model import Weakening, WeakeningKind, Words, text_of
from upheld.domain.change.weakening.paths import is_runner_config
from upheld.domain.change.weakening.selection import Selection, narrowings
from upheld.domain.documents import parse_toml

Setting = tuple[Words, list[str]]  # the keys that lead to it, and its values

_INCLUDES = {
    *("testpaths", "python_files", "python_classes", "python_functions"),
    *("testMatch", "testRegex", "roots", "include", "spec", "testDir", "default-members"),
}
_EXCLUDES = {
    *("norecursedirs", "testPathIgnorePatterns", "modulePathIgnorePatterns", "testNamePattern"),
    *("exclude", "ignore", "grep", "fgrep", "grepInvert", "testIgnore", "default-filter"),
}
_LENIENT = {
    *(("passWithNoTests", "true"), ("dangerouslyIgnoreUnhandledErrors", "true")),
    *(("autotests", "false"), ("test", "false"), ("doctest", "false")),
}
_FLOORS = {"fail_under", "lines", "branches", "functions", "statements"}
# In a file that many tools share, only these sections concern tests.
_SECTIONS = {
    r"pyproject\.toml|tox\.ini|setup\.cfg": r"(tool[.:])?(pytest|coverage)\b",
    r"package\.json": r"(jest|mocha|nyc|c8)\b",
    r"vite(st)?\..*": r"(.*\.)?test\.(?!deps|server|typecheck|benchmark)",
    r"Cargo\.toml": r"package\.autotests|lib\.|test\.|workspace\.default-members",
}
_MOST_DEPTH = 12


def narrowed(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> Iterator[Weakening]:
    """A folder's files are read together, since settings move from one to another."""
    folders = defaultdict(list)
    for path in sorted(filter(is_runner_config, {*before, *after})):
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
            yield Weakening(WeakeningKind.CONFIG_NARROWED, alone.get(detail, paths[0]), detail)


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
            section = next((s for file, s in _SECTIONS.items() if re.fullmatch(file, name)), "")
            for keys, values in _settings(name, text):
                if keys and re.match(section, ".".join(keys)):
                    _add(selection, keys, values)
    return selection


def _add(selection: Selection, keys: Words, values: list[str]) -> None:
    key = keys[-1]
    if key in _FLOORS and values:
        selection.add_floor(f"the coverage threshold `{key}`", values[0])
    elif any(parent.startswith("coverage") for parent in keys):
        return  # what is measured, not what is run
    elif key == "addopts":
        selection.add_arguments("pytest", values)
    elif key in _INCLUDES:
        selection.included[key] |= {value for value in values if not value.startswith("!")}
        selection.excluded[key] |= {value for value in values if value.startswith("!")}
    elif key in _EXCLUDES:
        selection.excluded[key] |= set(values)
    elif values and (key, values[0]) in _LENIENT:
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
        code = scan(text, STRINGS)
        yield from _properties(code, range(len(code.words)), (), 0)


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
        yield keys, split(value) if isinstance(value, str) else [str(value).lower()]


def _properties(code: Code, span: range, keys: Words, depth: int) -> Iterator[Setting]:
    """The properties of every object literal, wherever a script builds it."""
    for index in code.level(span):
        within = keys
        if code.at(index - 1) == ":":
            within = (*keys, code.at(index - 2).removeprefix('"'))
            if code.at(index) == "[":
                level = [code.at(each) for each in code.level(code.inside(index))]
                yield within, [word[1:] for word in level if word.startswith('"')]
            elif re.match(r'["\d]|(true|false)$', code.at(index)):
                yield within, [code.at(index).removeprefix('"')]
        if index in code.closers and depth < _MOST_DEPTH:
            yield from _properties(code, code.inside(index), within, depth + 1)
