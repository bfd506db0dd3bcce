"""The root of 512 items, as a ratio to a plain Node implementation.

Run it as `python tests/benchmarks/handoff_root.py`. It exits with 1 if the target is missed.
Each side is timed inside its own process, and Node is given time to compile its hot code.
"""

import json
import shutil
import subprocess
import sys
from hashlib import sha256
from statistics import median

from measure import report, seconds

from upheld.domain.handoff.digests import MAX_ITEMS, Item, set_digest

TARGET = 1
TURNS, WARM_UP, RUNS = 5, 50, 50
NODE = """
const { createHash } = require("node:crypto");
const { items, warmUp, runs } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const sha256 = (...parts) => createHash("sha256").update(Buffer.concat(parts)).digest();
const [LEAF, NODE] = [Buffer.from([0]), Buffer.from([1])];

function root(leaves) {
  if (leaves.length === 1) return sha256(LEAF, leaves[0]);
  let split = 1;
  while (split * 2 < leaves.length) split *= 2;
  return sha256(NODE, root(leaves.slice(0, split)), root(leaves.slice(split)));
}

function setDigest(items) {
  const set = new Map();
  for (const item of items) {
    const pinId = item.pinId.trim().toLowerCase();
    const cHash = item.cHash.replace(/^sha256:/i, "sha256:");
    if (!/^[0-9a-f]{64}i0$/.test(pinId) || !/^sha256:[0-9a-f]{64}$/.test(cHash)) throw "BAD_ITEM";
    if (set.has(pinId) && set.get(pinId) !== cHash) throw "DUP_CONFLICT";
    set.set(pinId, cHash);
  }
  const leaf = (pinId) => Buffer.from(JSON.stringify({ cHash: set.get(pinId), pinId }));
  return "sha256:" + root([...set.keys()].sort().map(leaf)).toString("hex");
}

const times = [];
for (let run = 0; run < warmUp + runs; run++) {
  const began = performance.now();
  setDigest(items);
  times.push((performance.now() - began) / 1000);
}
console.log(JSON.stringify({ digest: setDigest(items), times: times.slice(warmUp) }));
"""


def hex_of(text):
    return sha256(text.encode()).hexdigest()


def in_node(entries):
    job = json.dumps({"items": entries, "warmUp": WARM_UP, "runs": RUNS})
    return json.loads(subprocess.check_output(["node", "-e", NODE], input=job, text=True))


def main():
    if not shutil.which("node"):
        print("Skipped: Node is not installed.")
        return 0
    entries = [
        {"pinId": hex_of(f"pin-{number}") + "i0", "cHash": "sha256:" + hex_of(f"content-{number}")}
        for number in range(MAX_ITEMS)
    ]
    items = [Item(entry["pinId"], entry["cHash"]) for entry in entries]
    ours, theirs = [], []
    for _ in range(TURNS):
        answer = in_node(entries)
        assert answer["digest"] == set_digest(items), "the two roots differ"
        theirs += answer["times"]
        ours += [seconds(lambda: set_digest(items)) for _ in range(RUNS)]
    met = report(f"Root of {MAX_ITEMS} items / Node", median(ours), median(theirs), TARGET)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
