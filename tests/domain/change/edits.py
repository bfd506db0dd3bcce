"""Changes for the rules to judge, read with no workspace and no deadline."""

import re

from attrs import evolve

from upheld.domain.change.languages import parse_versions
from upheld.domain.change.model import Change, FileChange
from upheld.domain.change.pairing import paired_tests
from upheld.domain.change.weakening import find_weakenings


def file_change(path, before, after):
    """Each version is text or bytes, or None for no file."""
    file = FileChange(path, *(v.encode() if isinstance(v, str) else v for v in (before, after)))
    if not file.is_worth_parsing:
        return file
    parsed = parse_versions(path, file.contents)
    return evolve(file, parsed=tuple(parsed[content] for content in file.contents))


def change_of(before, after):
    files = {p: file_change(p, before.get(p), after.get(p)) for p in sorted({*before, *after})}
    return Change(files, paired_tests(files.values()))


def marked(path, edit):
    """One file, in which `«old¦new»` marks what the change replaces."""
    old, new = (re.sub(r"(?s)«(.*?)¦(.*?)»", side, edit) for side in (r"\1", r"\2"))
    return change_of({path: old}, {path: new})


def weakenings(change, checks=()):
    found, uncompared = find_weakenings(change, checks)
    assert uncompared == []
    return found


def kinds(change):
    return [each.kind for each in weakenings(change)]
