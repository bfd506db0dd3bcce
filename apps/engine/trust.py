"""`trust`: making identities, and saying whose keys count.

A human's key is one that is trusted for rulings, and signs only with a passphrase.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial

from upheld.domain.errors import IdentityError, InputError
from upheld.domain.trust.identities import DEFAULT_IDENTITY, Identity, checked_name, read_identity
from upheld.domain.trust.keys import DEFAULT_PURPOSES, TRUST, Grant, Purpose, Trust
from upheld.domain.wording import suggestion
from upheld.engine.context import Context

_MIN_PASSPHRASE_LENGTH = 8


def trust_if_any(context: Context) -> Trust:
    """The user's trust, or none: someone who has no key may still read and sync a ledger."""
    with suppress(IdentityError):
        return context.trust()
    return Trust({})


def known_identity(context: Context, who: str) -> Identity | None:
    """The identity that has `who` as its name, id or key, among the trusted or the local ones."""
    # A revoked key's name may have passed to its replacement, so revoked keys come last.
    for grant in sorted(context.trust().grants.values(), key=lambda grant: not grant.purposes):
        if who in (grant.identity.name, grant.identity.id, grant.identity.key):
            return grant.identity
    if who in context.signer.names():
        return Identity(who, context.signer.public_key(who))
    return None


def resolve(context: Context, who: str) -> Identity:
    """The identity that `who` means: a known one, or else an exported public identity."""
    if known := known_identity(context, who):
        return known
    if "ed25519:" in who.lower() or "-----BEGIN" in who:
        return read_identity(who)
    names = {grant.identity.name for grant in context.trust().grants.values()}
    names.update(context.signer.names())
    raise InputError(f"No identity is called {who[:80]!r}. {suggestion(who[:80], sorted(names))}")


def grant(context: Context, who: str, name: str | None, purposes: Collection[str]) -> Grant:
    trust, found = context.trust(), resolve(context, who)
    name = checked_name(name or trust.name_of(found.key) or found.name or found.id)
    check_name_is_free(trust, name, found.key)
    if Purpose.RULINGS in purposes and _signs_unattended(context, found.key):
        raise InputError(
            f"{name!r} signs here with no passphrase, so it cannot stand for a human. "
            "Make such a key with `upheld trust new NAME --human`."
        )
    widened = {*trust.purposes_of(found.key), *_checked(purposes)}
    return _recorded(context, Grant(Identity(name, found.key), tuple(sorted(widened))))


def revoke(context: Context, who: str, purposes: Collection[str]) -> Grant:
    trust, found = context.trust(), resolve(context, who)
    if found.key not in trust.believed():
        raise InputError(f"{found.name or found.id} is not trusted. See `upheld trust list`.")
    held = trust.grants[found.key]
    left = {*held.purposes} - _checked(purposes) if purposes else set()
    return _recorded(context, Grant(held.identity, tuple(sorted(left))))


def check_name_is_free(trust: Trust, name: str, key: str | None) -> None:
    if any(trust.name_of(other) == name for other in trust.believed() if other != key):
        raise InputError(f"Another trusted key is called {name!r}. Give this one a --name.")


def _signs_unattended(context: Context, key: str) -> bool:
    signer = context.signer
    for name in signer.names():
        with suppress(IdentityError):  # a damaged key signs nothing
            if signer.public_key(name) == key and not signer.is_protected(name):
                return True
    return False


def _checked(purposes: Collection[str]) -> set[str]:
    known = [purpose.value for purpose in Purpose]
    for purpose in purposes:
        if purpose not in known:
            raise InputError(
                f"A key cannot be trusted for {purpose!r}. {suggestion(purpose, known)}"
            )
    return {str(purpose) for purpose in purposes or DEFAULT_PURPOSES}


def _recorded(context: Context, grant: Grant) -> Grant:
    context.record(TRUST, grant.to_payload())
    return grant


def create_human(context: Context, name: str, passphrase: str) -> Identity:
    """Make a protected key, unless it exists, and trust it for rulings."""
    if len(passphrase) < _MIN_PASSPHRASE_LENGTH:
        raise InputError(f"Choose a passphrase of at least {_MIN_PASSPHRASE_LENGTH} characters.")
    try:
        passphrase.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        raise InputError("The passphrase holds half of a character. Choose another.") from None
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
    """A function that signs as `name`. Raises IdentityError at once unless this is that human."""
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
