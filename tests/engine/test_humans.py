import pytest

import upheld
from upheld.domain.errors import IdentityError, InputError
from upheld.domain.ledger.signatures import signature_holds
from upheld.engine.context import Context
from upheld.engine.trust import human_signer, is_human
from upheld.fakes import World

PHRASE = "open sesame"


@pytest.fixture
def world():
    return World()


@pytest.fixture
def engine(world):
    return upheld.Engine(**world.ports)


@pytest.fixture
def context(world):
    return Context(**world.ports)


def test_a_human_signs_with_the_passphrase_until_revoked(engine, context):
    key = engine.human("chair", PHRASE).key
    assert signature_holds(key, b"m", human_signer(context, "chair", PHRASE)(b"m"))
    for wrong in (None, "open barley"):
        with pytest.raises(IdentityError, match="passphrase"):
            human_signer(context, "chair", wrong)
    engine.revoke("chair")
    with pytest.raises(IdentityError, match="not registered"):
        human_signer(context, "chair", PHRASE)
    with pytest.raises(IdentityError, match="does not open"):
        engine.human("chair", "open barley")
    assert not is_human(context, key)


def test_no_key_is_a_humans_by_default(engine, context):
    other = upheld.Engine(**World(seed=1).ports).human("chair", PHRASE)
    engine.trust(other.line)
    assert not is_human(context, other.key)
    assert not is_human(context, context.user().key)
    engine.trust(other.line, purposes=["rulings"])
    assert is_human(context, other.key)


def test_a_key_that_signs_unattended_never_becomes_a_humans(engine):
    line = engine.identity("ci", create=True).line
    for who in ("default", "ci", line):
        with pytest.raises(InputError, match="no passphrase"):
            engine.trust(who, purposes=["rulings"])
    with pytest.raises(IdentityError, match="no passphrase"):
        engine.human("ci", PHRASE)


@pytest.mark.parametrize(("name", "phrase"), [("a", "short"), ("default", PHRASE), ("b", PHRASE)])
def test_a_refusal_leaves_no_key_behind(world, engine, name, phrase):
    engine.trust(upheld.Engine(**World(seed=1).ports).identity().line, name="b")
    with pytest.raises(InputError):
        engine.human(name, phrase)
    assert world.signer.names() == ["default"]
