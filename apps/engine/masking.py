"""The secrets that a project has now, gathered afresh since they are never stored."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from upheld.domain.contracts.model import Check
from upheld.domain.errors import UpheldError
from upheld.domain.masking import secrets
from upheld.domain.masking.masker import Masker
from upheld.engine.context import Context
from upheld.engine.contracts import contract_if_any
from upheld.ports import Environment


def masker_of(
    context: Context, checks: Iterable[Check] = (), *, base: str | None = "HEAD"
) -> Masker:
    """`checks` are those at hand, which the contract on disk may lack.

    A doubtful value is no secret if `base` holds it. With no `base`, each is one.
    """
    with suppress(UpheldError):  # notes and reviews need no contract
        checks = (*checks, *contract_if_any(context).checks)
    found: list[secrets.Secret] = []
    for check in checks:
        found += (*secrets.in_variables(check.env), *secrets.within(check.run))
    if (environment := context.environment) is None:
        return Masker(found)
    found += secrets_of(environment)
    return Masker(found, lambda value: base is not None and environment.is_committed(value, base))


def secrets_of(environment: Environment) -> Iterator[secrets.Secret]:
    yield from secrets.in_variables(environment.variables())
    for content in environment.env_files():
        yield from secrets.in_env_file(content)
