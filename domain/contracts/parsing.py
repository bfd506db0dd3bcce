"""From the bytes of `upheld.toml` to a Contract, or to an error that says what to mend."""

import json
import re
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from hashlib import sha256
from typing import Any

from upheld.domain.contracts import settings
from upheld.domain.contracts.model import CONTRACT_FILE, CONTRACT_VERSION, Check, Contract
from upheld.domain.contracts.reviewer import Reviewer
from upheld.domain.documents import parse_toml
from upheld.domain.errors import ContractError
from upheld.domain.evidence.record import Kind
from upheld.domain.wording import suggestion

MAX_CONTRACT_BYTES = 1 << 20
MAX_CHECKS = 1000

_SECTIONS: Mapping[str, settings.Reader] = dict.fromkeys(
    ("checks", "contract", "reviewers"), settings.table
) | {"keys": settings.public_keys}
_CHECK: Mapping[str, settings.Reader] = {
    "run": settings.text,
    "kind": settings.one_of(Kind),
    "cwd": settings.folder,
    "env": settings.environment,
    "timeout": settings.positive_seconds,
    "junit": settings.text,
    "max_age": settings.positive_seconds,
    "inputs": settings.patterns,
    "writes": settings.patterns,
    "unasked": settings.boolean,
    "run_files": settings.line_with_files,
    "also": settings.texts,
    "needs": settings.texts,
}
_TERMS: Mapping[str, settings.Reader] = {
    "version": int,
    "require": settings.texts,
    "scope": settings.patterns,
    "protect": settings.patterns,
    "signed_by": settings.texts,
    "gate": settings.one_of(["block", "warn"]),
    "gate_budget": settings.seconds,
    "tap": settings.boolean,
    "receipt": settings.one_of(["always", "problems"]),
    "prove": settings.boolean,
    "reach": settings.reach,
}
_ROLES = ("VER-TECH", "VER-FACT", "VER-NORM")
_REVIEWER: Mapping[str, settings.Reader] = {
    "role": settings.one_of(_ROLES),
    "run": settings.text,
    "tier": settings.one_of(["HOT", "COLD"]),
    "timeout": settings.positive_seconds,
}
_KIND_BY_NAME = {kind.value: kind for kind in Kind} | {"test": Kind.TESTS, "typecheck": Kind.TYPES}


def parse_contract(content: bytes, source: str = CONTRACT_FILE) -> Contract:
    """Raises ContractError, whose message starts with `source`."""
    try:
        return _contract(_document(content))
    except ContractError as error:
        raise ContractError(f"{source}: {error}") from None


def _document(content: bytes) -> dict[str, Any]:
    if len(content) > MAX_CONTRACT_BYTES:
        raise ContractError("it is over the limit of 1 MiB.")
    try:
        return parse_toml(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ContractError("it is not UTF-8. Save it again in that encoding.") from None
    except RecursionError:
        raise ContractError("it is nested too deeply to be a contract.") from None
    except ValueError as error:
        raise ContractError(f"it is not valid TOML. {error}.") from None


def _contract(document: dict[str, Any]) -> Contract:
    _refuse_other_versions(document.get("contract"))
    sections = _read(document, _SECTIONS, "")
    if len(sections.get("checks", ())) > MAX_CHECKS:
        raise ContractError(f"it is over the limit of {MAX_CHECKS:,} checks.")
    checks = _checks(sections.get("checks", {}))
    panel = tuple(_reviewer(name, table) for name, table in sections.get("reviewers", {}).items())
    terms = _read(sections.get("contract", {}), _TERMS, "contract.")
    terms.pop("version", None)
    for name in terms.get("require", ()):
        if name not in checks:
            raise ContractError(
                f"`contract.require` names {name!r}, which is no check. {suggestion(name, checks)}"
            )
    keys = sections.get("keys", {})
    for name in terms.get("signed_by", ()):
        if name not in keys:
            raise ContractError(f"`contract.signed_by` names {name!r}. Give its key under [keys].")
    digest = sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()
    return Contract(
        digest=digest, checks=tuple(checks.values()), reviewers=panel, keys=keys, **terms
    )


def _refuse_other_versions(terms: Any) -> None:
    """Comes first, since a later version's settings would otherwise read as misspellings."""
    version = terms.get("version", 1) if isinstance(terms, dict) else 1
    if str(version) != str(CONTRACT_VERSION):
        raise ContractError(
            f"`contract.version` is {version!r}, and this Upheld reads version {CONTRACT_VERSION}. "
            "Correct it, or upgrade Upheld."
        )


def _checks(tables: Mapping[str, Any]) -> dict[str, Check]:
    values = {name: _named_command("check", name, table, _CHECK) for name, table in tables.items()}
    needs = {name: each.pop("needs", ()) for name, each in values.items()}
    needed = {need for names in needs.values() for need in names}
    checks: dict[str, Check] = {}
    for name in _needed_first(needs):
        earlier = (each for need in needs[name] for each in (*checks[need].needs, checks[need]))
        values[name].setdefault("kind", _KIND_BY_NAME.get(name.lower(), Kind.OTHER))
        checks[name] = Check(
            name=name,
            needs=tuple({each.name: each for each in earlier}.values()),
            is_needed=name in needed,
            **values[name],
        )
    return {name: checks[name] for name in tables}


def _needed_first(needs: Mapping[str, Sequence[str]]) -> list[str]:
    for name, names in needs.items():
        if unknown := next((need for need in names if need not in needs), None):
            raise ContractError(
                f"`checks.{name}.needs` names {unknown!r}, which is no check. "
                f"{suggestion(unknown, needs)}"
            )
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = " needs ".join(reversed(error.args[1]))
        raise ContractError(f"its `needs` go in a circle: {circle}. Remove one.") from None


def _reviewer(name: str, table: Any) -> Reviewer:
    values = _named_command("reviewer", name, table, _REVIEWER)
    if "role" not in values:
        raise ContractError(f"`reviewers.{name}` has no `role`. Give one of {', '.join(_ROLES)}.")
    return Reviewer(name=name, **values)


def _named_command(
    noun: str, name: str, table: Any, readers: Mapping[str, settings.Reader]
) -> dict[str, Any]:
    heading = f"{noun}s.{name}"
    if not re.fullmatch(r"\w[\w.:+ -]{0,63}", name):
        raise ContractError(f"{name!r} cannot name a {noun}. Use letters, digits and `_.:+-`.")
    if not isinstance(table, dict):
        raise ContractError(f'`{heading}` must be a table: [{heading}], then run = "...".')
    values = _read(table, readers, f"{heading}.")
    if "run" not in values:
        raise ContractError(f'`{heading}` has no command. Add run = "..." below its heading.')
    return values


def _read(
    table: Mapping[str, Any], readers: Mapping[str, settings.Reader], prefix: str
) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        if key not in readers:
            raise ContractError(f"`{prefix}{key}` is no setting. {_hint(key, readers)}")
        try:
            values[key] = readers[key](value)
        except ValueError as error:
            raise ContractError(f"`{prefix}{key}` {error}") from None
    return values


def _hint(key: str, readers: Mapping[str, settings.Reader]) -> str:
    homes = {"[contract]": _TERMS, "[checks.NAME]": _CHECK, "[reviewers.NAME]": _REVIEWER}
    for heading, known in homes.items():
        if key in known:
            return f"It belongs under {heading}."
    return suggestion("run" if key in ("command", "cmd") else key, readers)
