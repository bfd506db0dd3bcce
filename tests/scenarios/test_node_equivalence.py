"""A Node host gets the same bytes and the same meaning. Each test asks real Node."""

import json
import math
import shutil
import struct
import subprocess
from datetime import UTC, datetime, timedelta, timezone
from functools import partial
from random import Random

import pytest
from attrs import asdict

from tests.support import SHARED
from upheld.adapters.commands import ShellCommands
from upheld.adapters.signer import KeyFolder
from upheld.adapters.system import SystemClock
from upheld.domain.canonical import canonical_json, digest, timestamp
from upheld.domain.evidence.commands import Command
from upheld.domain.ledger.pins import Tip, seal
from upheld.domain.ledger.signatures import signature_holds
from upheld.domain.trust.identities import Identity, read_identity

pytestmark = pytest.mark.slow

PRELUDE = """
const crypto = require("node:crypto"), fs = require("node:fs");
const { spawn } = require("node:child_process");
const sha256 = (data) => crypto.createHash("sha256").update(data).digest("hex");
const member = (object) => (key) => `${JSON.stringify(key)}:${canonical(object[key])}`;
const canonical = (value) =>
  Array.isArray(value) ? `[${value.map(canonical)}]`
  : value && typeof value === "object" ? `{${Object.keys(value).sort().map(member(value))}}`
  : JSON.stringify(value);
const answer = async (job) =>
  console.log(JSON.stringify(await job(JSON.parse(fs.readFileSync(0, "utf8")))));
"""
AWKWARD = {
    "text": '\0\b\t\n\x1f\x7f"\\/ é e\u0301 \u2028 验证 😀',
    "numbers": [0, -0.0, 1.0, 0.1, 1e-7, 1e-6, 1e20, 1e21, 5e-324, 2**53 - 1],
    "nested": [{"10": None, "9": True, "": [[], {}]}],
}


def node(job, argument=None):
    """What the JavaScript function `job` returns for `argument`."""
    if not shutil.which("node"):
        pytest.skip("Node is not installed")
    done = subprocess.run(
        ["node", "-e", f"{PRELUDE}answer({job});"],
        input=json.dumps(argument).encode(),
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(done.stdout)


def test_canonical_json_and_digests():
    doubles = struct.unpack("2000d", Random(0).randbytes(16_000))
    values = [AWKWARD, *filter(math.isfinite, doubles)]
    assert node("(all) => all.map(canonical).map((text) => [text, sha256(text)])", values) == [
        [canonical_json(value).decode(), digest(value)] for value in values
    ]


def test_keys_are_in_utf16_order():
    keys = ["\uffff", "😀", "\ue000", "a", "B", "é"]
    in_order = list(json.loads(canonical_json(dict.fromkeys(keys))))
    assert in_order == node("(keys) => keys.sort()", keys) != sorted(keys)


def test_node_reads_our_keys_and_signatures(tmp_path):
    signer = KeyFolder(str(tmp_path))
    public, signature = Identity("a", signer.create("a")).pem, signer.sign("a", "é".encode())
    job = """([secret, spki, signature]) => [
      crypto.createPublicKey(secret).export({ type: "spki", format: "pem" }),
      crypto.sign(null, Buffer.from("é"), secret).toString("hex"),
      ...["é", "e"].map((text) =>
        crypto.verify(null, Buffer.from(text), spki, Buffer.from(signature, "hex"))),
    ]"""
    secret = (tmp_path / "a.pem").read_text()
    assert node(job, [secret, public, signature]) == [public, signature, True, False]


def test_we_read_nodes_keys_and_signatures(tmp_path):
    secret, public, signature = node("""() => {
      const { privateKey, publicKey } = crypto.generateKeyPairSync("ed25519");
      return [
        privateKey.export({ type: "pkcs8", format: "pem" }),
        publicKey.export({ type: "spki", format: "pem" }),
        crypto.sign(null, Buffer.from("é"), privateKey).toString("hex"),
      ];
    }""")
    (tmp_path / "a.pem").write_text(secret)
    signer, key = KeyFolder(str(tmp_path)), read_identity(public).key
    assert (signer.public_key("a"), signer.sign("a", "é".encode())) == (key, signature)
    assert signature_holds(key, "é".encode(), signature)


def test_node_recomputes_a_whole_pin(tmp_path):
    signer = KeyFolder(str(tmp_path))
    pin = seal(
        "/note",
        AWKWARD,
        key=signer.create("a"),
        time=timestamp(SystemClock().now()),
        tip=Tip(None, 0),
        new_writer=lambda: "writer",
        sign=partial(signer.sign, "a"),
    )
    job = """({ id, sig, ...fields }) => {
      const message = Buffer.from(canonical(fields)), raw = Buffer.from(fields.key, "hex");
      const key = { kty: "OKP", crv: "Ed25519", x: raw.toString("base64url") };
      return [
        sha256(message) + "i0",
        crypto.verify(null, message, { key, format: "jwk" }, Buffer.from(sig, "hex")),
        "idq1" + sha256(raw).slice(0, 40),
      ];
    }"""
    assert node(job, asdict(pin)) == [pin.id, True, pin.creator]


def test_times_are_written_as_to_iso_string_writes_them():
    epoch = datetime(1970, 1, 1, tzinfo=UTC)
    moments = [
        epoch,
        datetime(987, 6, 5, tzinfo=UTC),
        datetime(2024, 2, 29, 23, 59, 59, 999_999, tzinfo=UTC),
        datetime(2026, 1, 1, 0, 0, 0, 7000, tzinfo=timezone(timedelta(hours=5, minutes=45))),
        SystemClock().now(),
    ]
    milliseconds = [(moment - epoch) // timedelta(milliseconds=1) for moment in moments]
    written = node("(all) => all.map((ms) => new Date(ms).toISOString())", milliseconds)
    assert written == [timestamp(moment) for moment in moments]


@pytest.mark.parametrize(
    "command",
    [
        Command("true"),
        Command("exit 143"),
        Command("no-such-program"),
        Command("kill -TERM $$"),
        Command("kill -KILL $$"),
        Command("ulimit -c 0; kill -ABRT $$"),
        Command("exec sleep 600", timeout=0.1),
        Command("true", cwd="missing"),
    ],
    ids=lambda command: f"{command.line} in {command.cwd}",
)
def test_a_command_ends_as_child_process_reports(command, tmp_path):
    job = """([line, cwd, seconds]) => new Promise((resolve) => {
      const child =
        spawn("/bin/sh", ["-c", line], { cwd, stdio: "ignore", timeout: seconds * 1e3 });
      child.on("error", () => resolve([null, null, false, true]));
      child.on("exit", (code, signal) => resolve([code, signal, child.killed, false]));
    })"""
    ending = ShellCommands(lambda: str(tmp_path)).run(command, lambda _: None)
    ours = [ending.exit_code, ending.signal, ending.timed_out, ending.error is not None]
    assert ours == node(job, [command.line, str(tmp_path / command.cwd), command.timeout])


@pytest.mark.conformance
@pytest.mark.parametrize("name", ["arrays", "french", "structures", "unicode", "values", "weird"])
def test_rfc_8785_documents(name):
    vectors = SHARED / "vectors" / "rfc8785"
    value = json.loads((vectors / "input" / f"{name}.json").read_bytes())
    assert canonical_json(value) == (vectors / "output" / f"{name}.json").read_bytes()


@pytest.mark.conformance
def test_rfc_8785_numbers():
    rows = json.loads((SHARED / "vectors" / "rfc8785" / "numbers.json").read_bytes())
    numbers = [struct.unpack(">d", bytes.fromhex(row["ieee754"]))[0] for row in rows]
    assert rows
    assert [canonical_json(each).decode() for each in numbers] == [row["expected"] for row in rows]
