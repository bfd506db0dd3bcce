from contextlib import ExitStack

import pytest

from tests.support.indexer_server import LIST, PATH, failure, id_of, reported, serving
from upheld.adapters.indexer import Limits, MetaIdIndexer
from upheld.domain.errors import IndexerError
from upheld.fakes import FakeIndexer

NO_BODY = {"readable": False, "payload": None, "creator": ""}
UNCONFIRMED = {"confirmed": False, "height": None}


@pytest.fixture(params=["real", "fake"])
def indexer_of(request):
    def make(*reported_pins, failing=False):
        if request.param == "fake":
            return FakeIndexer(reported_pins, failure="out of order" if failing else None)
        server = servers.enter_context(serving(reported_pins))
        if failing:
            for route in (LIST, *(f"/api/pin/{seen.pin_id}" for seen in reported_pins)):
                server.script[route] = [failure(100, "out of order")]
        return MetaIdIndexer(server.url, Limits(attempts=1))

    with ExitStack() as servers:
        yield make


@pytest.mark.parametrize(
    "fields",
    [
        {},
        UNCONFIRMED,
        UNCONFIRMED | NO_BODY,
        {"modified": True},
        {"revoked": True},
        {"modified": True, "revoked": True},
        {"creator": ""},
        {"payload": '{"note": "交接", "n": 1.0}\r\n'},
        {"payload": "not JSON"},
        {"payload": ""},
    ],
)
def test_a_pin_is_reported_as_it_stands(indexer_of, fields):
    published = reported("a", **fields)
    indexer = indexer_of(published)
    assert indexer.pin(published.pin_id) == published
    assert list(indexer.pins_at(PATH)) == [published]


def test_an_id_is_trimmed_and_lowered(indexer_of):
    assert indexer_of(reported("a")).pin(f" {id_of('a').upper()}\n") == reported("a")


def test_what_is_not_there_is_no_failure(indexer_of):
    indexer = indexer_of(reported("a"))
    assert indexer.pin(id_of("b")) is None
    assert indexer.pin("no id") is None
    assert list(indexer.pins_at("/protocols/other")) == []


def test_a_path_gives_each_of_its_own_pins_once(indexer_of):
    here = [reported(number) for number in range(5)]
    indexer = indexer_of(*here, here[0], reported("below", path=f"{PATH}/below"))
    assert sorted(indexer.pins_at(PATH)) == sorted(here)


def test_a_pin_without_its_body_is_listed_as_unreadable(indexer_of):
    bare = reported("bare", **NO_BODY)
    indexer = indexer_of(reported("a"), bare)
    assert indexer.pin(bare.pin_id) == bare
    assert sorted(indexer.pins_at(PATH)) == sorted([reported("a"), bare])


def test_a_failure_is_never_an_absence(indexer_of):
    indexer = indexer_of(reported("a"), failing=True)
    with pytest.raises(IndexerError, match="out of order"):
        indexer.pin(id_of("a"))
    with pytest.raises(IndexerError, match="out of order"):
        indexer.pins_at(PATH)
