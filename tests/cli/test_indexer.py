"""A handoff on a chain, where the test is the wallet."""

import json

import pytest

from tests.cli.program import Program
from tests.indexer_server import CREATOR, LIST, failure, id_of, serving, sighting

SUCCESSOR = "idq1970463ym8fqmgawe4lylktne97ahhw4kqehkch"
OFFER, ACK = id_of("offer"), id_of("ack")
# Enough that the offer's summary is cut.
ITEMS = [sighting(number, path="/protocols/simplenote") for number in range(30)]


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
        self.server.publish(sighting(name, creator=creator, payload=done.stdout))
        return json.loads(done.stdout)

    def offer(self):
        pins = [f"--pin={item.pin_id}" for item in ITEMS]
        return self.publish("offer", CREATOR, "offer", "--to", SUCCESSOR, "--from", CREATOR, *pins)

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
