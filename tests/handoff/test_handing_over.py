"""Two users on the fakes."""

import json

import pytest

import upheld
from tests.engine.project import Project


@pytest.fixture
def giver():
    project = Project()
    project.engine.run()
    return project


@pytest.fixture
def taker():
    return Project(seed=1)


def pass_on(giver, taker, **what):
    offer = giver.engine.handoff.offer(taker.engine.identity().line, **what).offer
    taker.engine.handoff.import_(giver.engine.handoff.export(offer))
    return offer


def test_every_difference_is_reported_and_the_first_is_in_the_ack(giver, taker):
    offer = pass_on(giver, taker, files=["."])
    taker.files.write("app.py", b"an old version")
    del taker.files.contents["README.md"]
    result = taker.engine.handoff.ack(offer)
    assert result.handoff.state == "BROKEN"
    assert {(each.name, each.kind) for each in result.differences} == {
        ("app.py", "changed"),
        ("README.md", "absent"),
        ("pytest", "stale"),
    }
    first = min((each for each in result.differences if each.actual), key=lambda d: d.pin_id)
    assert [each.name for each in result.handoff.mismatches] == [first.name]


def test_stale_evidence_is_no_mismatch(giver, taker):
    offer = pass_on(giver, taker, files=["app.py"])
    taker.files.write("other.py", b"new")
    result = taker.engine.handoff.ack(offer)
    assert (result.handoff.state, [each.kind for each in result.differences]) == (
        "SETTLED",
        ["stale"],
    )


def test_one_ack_ends_a_handoff(giver, taker):
    offer = pass_on(giver, taker, files=["app.py"], evidence=False)
    taker.files.write("app.py", b"other")
    taker.engine.handoff.ack(offer)
    taker.files.write("app.py", b"fine")
    again = taker.engine.handoff.ack(offer)
    assert (again.acked, again.differences, again.handoff.state) == (False, (), "BROKEN")


def test_an_item_that_is_not_here_leaves_it_partial(giver, taker):
    offer = giver.engine.handoff.offer(taker.engine.identity().id, notes=["hello"]).offer
    taker.ledger.merge(giver.ledger.starting_with(offer))
    assert taker.engine.handoff.ack(offer).handoff.state == "PARTIAL"
    assert not taker.engine.handoff.ack(offer).acked
    taker.engine.handoff.import_(giver.engine.handoff.export(offer))
    assert taker.engine.handoff.ack(offer).handoff.state == "SETTLED"


def test_only_the_successor_can_ack(giver, taker):
    with pytest.raises(upheld.UpheldError, match="Only its successor"):
        giver.engine.handoff.ack(pass_on(giver, taker))


def test_a_long_set_is_one_handoff_in_several_parts(giver, taker):
    for project in (giver, taker):
        project.files.contents.update({f"data/{n}": str(n).encode() for n in range(520)})
    offer = pass_on(giver, taker, files=["data"], evidence=False)
    handoffs = taker.engine.handoff
    [listed] = handoffs.list()
    assert (listed.items, len(listed.parts), listed.state) == (520, 2, "OPEN")
    taker.files.write("data/7", b"changed")
    assert handoffs.ack(listed.parts[0]).handoff.state == "BROKEN"
    assert [each.name for each in handoffs.state(offer).mismatches] == ["data/7"]
    assert handoffs.prove(offer, "data/7")["offer"] in listed.parts


def test_the_audit_names_what_was_expected_and_not_offered(giver, taker):
    task = giver.engine.handoff.expect(files=["app.py", "README.md"], checks=["tests", "lint"])
    handoff = taker.engine.handoff.ack(pass_on(giver, taker, files=["app.py"], task=task)).handoff
    assert (handoff.state, handoff.missing) == ("SETTLED", ("file README.md", "check lint"))


def test_a_bundle_that_was_edited_is_caught(giver, taker):
    offer = giver.engine.handoff.offer("default", files=["app.py"]).offer
    giver.engine.handoff.ack(offer)
    bundle = json.loads(giver.engine.handoff.export(offer))
    [ack] = (pin for pin in bundle["pins"] if pin["payload"].get("kind") == "ack")
    cut = bundle | {"pins": [pin for pin in bundle["pins"] if pin is not ack]}
    with pytest.raises(upheld.UpheldError, match="changed after it was signed"):
        taker.engine.handoff.state(offer, pins=json.dumps(cut))
    ack["payload"]["note"] = "edited"
    audited = taker.engine.handoff.state(offer, pins=json.dumps(bundle))
    assert (audited.state, [each.pin_id for each in audited.ignored]) == ("OPEN", [ack["id"]])
    with pytest.raises(upheld.UpheldError, match="Nothing was imported"):
        taker.engine.handoff.import_(json.dumps(bundle))


@pytest.mark.parametrize("path", ["../secret", "/etc/hosts", ".git/config", "nothing.py"])
def test_a_bad_path_records_nothing(giver, path):
    before = giver.engine.log()
    with pytest.raises(upheld.UpheldError):
        giver.engine.handoff.offer("default", files=["app.py", path], notes=["hello"])
    assert giver.engine.log() == before


def test_an_expected_folder_stands_for_its_files(giver, taker):
    for path in ("src/a.py", "src/b.py"):
        giver.files.write(path, b"")
    task = giver.engine.handoff.expect(files=["src", "later.py"])
    offer = pass_on(giver, taker, files=["src/a.py"], task=task)
    assert taker.engine.handoff.state(offer).missing == ("file later.py", "file src/b.py")


@pytest.mark.parametrize("name", ["a\\xff", "a\udcff"])
def test_an_odd_name_is_acked_and_proved(giver, taker, name):
    for user in (giver, taker):
        user.files.write(name, b"same")
    offer = pass_on(giver, taker, files=[name], evidence=False)
    assert taker.engine.handoff.ack(offer).handoff.state == "SETTLED"
    assert taker.engine.handoff.prove(offer, name)["offer"] == offer


def test_a_file_whose_name_starts_an_id_can_be_proved(giver):
    names = list("0123456789abcdef")
    for name in names:
        giver.files.write(name, b"")
    offer = giver.engine.handoff.offer("default", files=names).offer
    proofs = {json.dumps(giver.engine.handoff.prove(offer, name)) for name in names}
    assert len(proofs) == len(names)
