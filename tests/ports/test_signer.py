import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from upheld.adapters.signer import KeyFolder
from upheld.domain.errors import IdentityError
from upheld.domain.ledger.signatures import signature_holds
from upheld.fakes.signer import FakeSigner


def pem_of(key, password=None):
    encryption = (
        serialization.BestAvailableEncryption(password)
        if password
        else serialization.NoEncryption()
    )
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption
    )


@pytest.fixture(params=["real", "fake"])
def signer(request, tmp_path):
    return KeyFolder(str(tmp_path / "keys")) if request.param == "real" else FakeSigner(names=())


def test_each_identity_signs_with_its_own_key(signer):
    assert signer.names() == []
    second, first = signer.create("b"), signer.create("a")
    signature = signer.sign("a", b"message")
    assert signature_holds(first, b"message", signature)
    assert not signature_holds(second, b"message", signature)
    assert signer.names() == ["a", "b"]


def test_a_key_is_never_replaced(signer):
    assert signer.create("a") == signer.create("a") == signer.public_key("a")


@pytest.mark.parametrize(("name", "remedy"), [("default", "init"), ("ci", "trust new ci")])
def test_a_missing_key_says_what_to_run(signer, name, remedy):
    with pytest.raises(IdentityError, match=f"`upheld {remedy}`"):
        signer.sign(name, b"")


@pytest.mark.parametrize("method", ["create", "public_key"])
@pytest.mark.parametrize("name", ["", "../a", "a b"])
def test_a_malformed_name_is_refused(signer, method, name):
    with pytest.raises(IdentityError, match="cannot name"):
        getattr(signer, method)(name)


def test_racing_creators_get_one_private_key_file(tmp_path):
    folder = tmp_path / "keys"
    with ThreadPoolExecutor(8) as pool:
        keys = set(pool.map(KeyFolder(str(folder)).create, ["a"] * 8))
    [file] = folder.iterdir()
    assert (folder.stat().st_mode & 0o777, file.stat().st_mode & 0o777) == (0o700, 0o600)
    key = serialization.load_pem_private_key(file.read_bytes(), None)
    assert keys == {key.public_key().public_bytes_raw().hex()}


def test_a_key_saved_with_a_bom_and_crlf_is_read(tmp_path):
    key = Ed25519PrivateKey.generate()
    (tmp_path / "a.pem").write_bytes(b"\xef\xbb\xbf" + pem_of(key).replace(b"\n", b"\r\n"))
    assert KeyFolder(str(tmp_path)).sign("a", b"m") == key.sign(b"m").hex()


@pytest.mark.parametrize(
    "content",
    [
        b"",
        pem_of(Ed25519PrivateKey.generate())[:60],
        pem_of(Ed25519PrivateKey.generate(), b"password"),
        pem_of(X25519PrivateKey.generate()),
    ],
    ids=["empty", "cut short", "encrypted", "another type"],
)
def test_an_unusable_key_is_named_and_kept(tmp_path, content):
    (tmp_path / "a.pem").write_bytes(content)
    with pytest.raises(IdentityError, match=r"a\.pem is damaged"):
        KeyFolder(str(tmp_path)).create("a")
    assert (tmp_path / "a.pem").read_bytes() == content


def test_an_unreadable_key_is_named(tmp_path):
    (tmp_path / "a.pem").mkdir()
    with pytest.raises(IdentityError, match=r"Cannot read the key .*a\.pem"):
        KeyFolder(str(tmp_path)).sign("a", b"")


def test_the_fakes_seed_stands_for_a_person():
    keys = [FakeSigner(seed=seed).public_key("default") for seed in ("a", "a", "b")]
    assert keys[0] == keys[1] != keys[2]


def test_a_protected_key_signs_only_with_its_passphrase(signer):
    key = signer.create("a", "口令 of mine")
    assert signer.create("a") == signer.create("a", "another") == signer.public_key("a") == key
    assert signer.is_protected("a")
    assert signature_holds(key, b"m", signer.sign("a", b"m", "口令 of mine"))
    for wrong in (None, "", "another"):
        with pytest.raises(IdentityError, match="passphrase"):
            signer.sign("a", b"m", wrong)


def test_a_plain_key_never_becomes_protected(signer):
    assert signer.create("a") == signer.create("a", "passphrase")
    assert not signer.is_protected("a")


def test_a_protected_key_cannot_pose_as_another(tmp_path):
    signer, file = KeyFolder(str(tmp_path)), tmp_path / "a.pem"
    own, other = signer.create("a", "passphrase"), signer.create("b")
    file.write_text(file.read_text().replace(own, other))
    with pytest.raises(IdentityError, match="not the one"):
        signer.sign("a", b"m", "passphrase")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_node_signs_alike_with_a_protected_key(tmp_path):
    signer = KeyFolder(str(tmp_path))
    signer.create("a", "口令 of mine")
    script = """
        const crypto = require("node:crypto"), key = require("node:fs").readFileSync("a.pem");
        const opened = crypto.createPrivateKey({key, passphrase: "口令 of mine"});
        console.log(crypto.sign(null, Buffer.from("m"), opened).toString("hex"));
    """
    signature = subprocess.check_output(["node", "-e", script], cwd=tmp_path, text=True)
    assert signature.strip() == signer.sign("a", b"m", "口令 of mine")
