"""A handoff on a chain, where the test is the wallet."""

import json

import pytest

from tests.cli.program import Program
from tests.support.indexer_server import (
    CREATOR,
    LIST,
    PATH,
    failure,
    id_of,
    reported,
    serving,
    success,
)

pytestmark = pytest.mark.slow

SUCCESSOR = "idq1970463ym8fqmgawe4lylktne97ahhw4kqehkch"
OFFER, ACK = id_of("offer"), id_of("ack")
# Enough that the offer's summary is cut.
ITEMS = [reported(number, path="/protocols/simplenote") for number in range(30)]


class Chain:
    """The program outside any repository, and the indexer that it reads."""

    def __init__(self, folder, server):
        self.upheld = Program(folder)
        self.server = server

    def run(self, *args):
        return self.upheld("handoff", *args, "--indexer", self.server.url)

    def publish(self, name, creator, *args):
        done = self.run(*args, "--payload")
        assert done.returncode == 0, done.stderr
        self.server.publish(reported(name, creator=creator, payload=done.stdout))
        return json.loads(done.stdout)

    def offer(self, *more, name="offer"):
        pins = [f"--pin={item.pin_id}" for item in ITEMS]
        return self.publish(
            name, CREATOR, "offer", "--to", SUCCESSOR, "--from", CREATOR, *pins, *more
        )

    def ack(self):
        return self.publish("ack", SUCCESSOR, "ack", OFFER)

    def state(self):
        done = self.run("state", OFFER, "--json")
        state = json.loads(done.stdout)["state"]
        assert (done.returncode == 0) == (state == "SETTLED")
        return state


@pytest.fixture
def chain(tmp_path):
    with serving(ITEMS) as server:
        yield Chain(tmp_path, server)


def test_published_payloads_settle_a_handoff(chain):
    offer = chain.offer()
    assert chain.state() == "OPEN"
    ack = chain.ack()
    assert (ack["setDigest"], ack["checked"], ack["mismatch"]) == (offer["setDigest"], 30, None)
    assert chain.state() == "SETTLED"

    chain.server.records[ACK]["contentBody"] = None
    assert chain.state() == "UNKNOWN"


def test_a_list_that_lacks_the_offer_itself_is_unknown(chain):
    chain.offer()
    chain.server.script[LIST] = [success({"list": [], "nextCursor": ""})]
    answer = json.loads(chain.run("state", OFFER, "--json").stdout)
    assert (answer["state"], "lacks the offer itself" in answer["reason"]) == ("UNKNOWN", True)


def test_a_stranger_without_a_body_cannot_undo_a_full_ack(chain):
    chain.offer()
    ack = chain.run("ack", OFFER, "--payload").stdout
    chain.server.publish(reported("stranger"), contentBody=None)
    assert chain.state() == "UNKNOWN"
    chain.server.publish(reported("ack", creator=SUCCESSOR, payload=ack))
    answer = json.loads(chain.run("state", OFFER, "--json").stdout)
    assert (answer["state"], id_of("stranger") in answer["reason"]) == ("SETTLED", True)


def test_the_baseline_height_and_the_note_are_written_and_audited(chain):
    offer = chain.offer("--note", "The notes of May.")
    assert (offer["baselineHeight"], offer["note"]) == (ITEMS[0].height, "The notes of May.")
    chain.server.publish(ITEMS[3]._replace(height=ITEMS[0].height + 1))
    answer = json.loads(chain.run("state", OFFER, "--json").stdout)
    assert (answer["state"], answer["afterBaseline"]) == ("OPEN", [ITEMS[3].pin_id])
    assert answer["notes"] == ["The notes of May."]


def test_prev_is_followed_and_each_offer_keeps_its_own_state(chain):
    chain.offer()
    chain.ack()
    chain.offer("--prev", OFFER, name="later")
    answer = json.loads(chain.run("state", id_of("later"), "--json").stdout)
    assert [link["state"] for link in answer["chain"]] == ["SETTLED", "OPEN"]
    assert answer["state"] == "OPEN"


def test_an_inner_json_string_that_arrives_parsed_is_unknown_and_no_mismatch(chain, tmp_path):
    inner = {"steps": [1, 2]}
    item = reported("plan", path="/protocols/plan", payload=json.dumps({"plan": json.dumps(inner)}))
    chain.server.publish(item)
    offer = chain.publish(
        "offer", CREATOR, "offer", "--to", SUCCESSOR, "--from", CREATOR, "--pin", item.pin_id
    )
    pins = [(OFFER, PATH, offer), (item.pin_id, item.path, {"plan": inner})]
    rows = [
        {"pinId": pin, "creator": CREATOR, "confirmed": True, "path": path, "payload": payload}
        for pin, path, payload in pins
    ]
    (tmp_path / "pins.json").write_text(json.dumps(rows))
    answer = chain.upheld.json("handoff", "state", OFFER, "--pins", "pins.json", exit_code=1)
    assert (answer["state"], answer["changed"]) == ("UNKNOWN", [])
    assert item.pin_id in answer["reason"]
    ack = chain.upheld("handoff", "ack", OFFER, "--payload", "--pins", "pins.json")
    assert '"expected"' not in ack.stdout


def test_an_item_modified_after_the_offer_breaks_it(chain):
    offer = chain.offer()
    chain.server.publish(ITEMS[3]._replace(payload='{"name": "other"}', modified=True))
    mismatch = chain.ack()["mismatch"]
    assert offer["items"][mismatch["index"]]["pinId"] == ITEMS[3].pin_id
    assert chain.state() == "BROKEN"


def test_a_failed_read_is_unknown_and_gives_no_payload(chain):
    chain.offer()
    chain.server.script[LIST] = [failure(404, "parameter error")]
    assert chain.state() == "UNKNOWN"

    chain.server.script[f"/api/pin/{ITEMS[0].pin_id}"] = [failure(404, "parameter error")]
    refused = chain.run("ack", OFFER, "--payload")
    assert (refused.returncode != 0, refused.stdout) == (True, "")
    assert "parameter error" in refused.stderr
