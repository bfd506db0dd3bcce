from hashlib import sha256

import pytest

from upheld.domain.errors import IdentityError, InputError
from upheld.domain.trust.identities import Identity, checked_name, read_identity
from upheld.fakes.signer import FakeSigner

CI = Identity("ci", FakeSigner().public_key("default"))
OTHER = Identity("other", FakeSigner(seed="other").public_key("default"))


@pytest.mark.parametrize("name", ["a", "0", "ci+bot@example.invalid", "A_b-c", "a" * 64])
def test_a_safe_name_is_kept(name):
    assert checked_name(name) == name


@pytest.mark.parametrize("name", ["", ".a", "-a", "a/b", "a b", "a\n", "é", "a" * 65])
def test_an_unsafe_name_is_refused(name):
    with pytest.raises(IdentityError, match="cannot name"):
        checked_name(name)


def test_the_id_follows_from_the_key_alone():
    expected = "idq1" + sha256(bytes.fromhex(CI.key)).hexdigest()[:40]
    assert CI.id == Identity("renamed", CI.key).id == expected


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (CI.line, "ci"),
        (f"\ufeff\r\n{CI.line}\r\n", "ci"),
        (f"ED25519:{CI.key.upper()}\nnext", ""),
        (CI.pem, ""),
        (CI.pem.replace("\n", "\r\n"), ""),
        (CI.pem + CI.line, "ci"),
    ],
)
def test_an_identity_is_read_as_people_save_it(text, name):
    assert read_identity(text) == Identity(name, CI.key)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("", 0),
        (f"ed25519:{CI.key}00", 0),
        (f"ed25519:{CI.key[2:]}", 0),
        (CI.pem.replace("K2Vw", "K2Vu"), 0),  # X25519
        (f"{CI.line}\n{OTHER.pem}", 2),
    ],
)
def test_anything_but_one_key_is_refused(text, found):
    with pytest.raises(InputError, match=f"found {found}"):
        read_identity(text)
