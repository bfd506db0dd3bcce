"""The human's last word: keys that are trusted for rulings, and sign only with a passphrase."""

from collections.abc import Callable
from functools import partial

from upheld.domain.errors import IdentityError, InputError
from upheld.domain.trust.identities import DEFAULT_IDENTITY, Identity
from upheld.domain.trust.keys import Purpose
from upheld.engine.context import Context
from upheld.engine.trust import check_name_is_free, grant

_MIN_PASSPHRASE_LENGTH = 8


def create(context: Context, name: str, passphrase: str) -> Identity:
    """Make a protected key, unless it exists, and trust it for rulings."""
    if len(passphrase) < _MIN_PASSPHRASE_LENGTH:
        raise InputError(f"Choose a passphrase of at least {_MIN_PASSPHRASE_LENGTH} characters.")
    if name in (DEFAULT_IDENTITY, context.identity):
        raise InputError(f"{name!r} signs records unattended. Give a human's key another name.")
    signer = context.signer
    existing = signer.public_key(name) if name in signer.names() else None
    if existing and not signer.is_protected(name):
        raise IdentityError(f"{name!r} already has a key with no passphrase. Choose another name.")
    check_name_is_free(context.trust(), name, existing)
    # A passphrase goes by keyword: diagnostics log a port's positional arguments.
    identity = Identity(name, signer.create(name, passphrase=passphrase))
    _unlock(context, name, passphrase)
    grant(context, identity.line, name, [Purpose.RULINGS])
    return identity


def is_human(context: Context, key: str) -> bool:
    return key in context.trust().believed(Purpose.RULINGS)


def human_signer(context: Context, name: str, passphrase: str | None) -> Callable[[bytes], str]:
    """Signs as `name`. Raises IdentityError at once unless this is that human."""
    key = context.signer.public_key(name)
    if not (context.signer.is_protected(name) and is_human(context, key)):
        raise IdentityError(
            f"{name!r} is not registered here as a human's key with a passphrase. "
            "A person makes or registers one with `upheld trust new NAME --human`."
        )
    return _unlock(context, name, passphrase)


def _unlock(context: Context, name: str, passphrase: str | None) -> Callable[[bytes], str]:
    sign = partial(context.signer.sign, name, passphrase=passphrase)
    sign(b"")  # so that a wrong passphrase is refused before anything is recorded
    return sign
