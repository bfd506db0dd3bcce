"""Two users on the fakes."""

import json

import pytest
from attrs import evolve

import upheld
from tests.engine.project import Project
from upheld.domain.handoff.items import EXPECTATION, NOTE
from upheld.domain.handoff.manifest import HANDOFF, offer_payload
from upheld.engine.context import Context
from upheld.engine.handoff.offer import item_of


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


def test_every_difference_is_reported_and_stays_with_the_handoff(giver, taker):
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
    elsewhere = giver.engine.handoff.state(offer, pins=taker.engine.handoff.export(offer))
    assert {each.name for each in elsewhere.mismatches} == {"app.py", "README.md"}


def test_a_dry_run_shows_the_differences_and_records_nothing(giver, taker):
    offer = pass_on(giver, taker, files=["app.py"], evidence=False)
    taker.files.write("app.py", b"an old version")
    before = taker.engine.log()
    tried = taker.engine.handoff.ack(offer, dry_run=True)
    assert [each.name for each in tried.differences] == ["app.py"]
    assert (tried.acked, tried.handoff.state, taker.engine.log()) == (False, "OPEN", before)


def test_the_notes_of_the_offer_and_the_ack_are_shown(giver, taker):
    offer = pass_on(giver, taker, notes=["VAT is still to do."], evidence=False)
    handoff = taker.engine.handoff.ack(offer, note="Taken.").handoff
    assert (handoff.state, handoff.notes) == ("SETTLED", ("VAT is still to do.", "Taken."))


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
    own = giver.engine.handoff.offer("default", files=["data"]).offer
    assert "all 2 parts" in giver.engine.handoff.ack(own).handoff.reason
    taker.files.write("data/7", b"changed")
    assert handoffs.ack(listed.parts[0]).handoff.state == "BROKEN"
    assert [each.name for each in handoffs.state(offer).mismatches] == ["data/7"]
    assert sorted(link.state for link in handoffs.state(offer).chain) == ["BROKEN", "SETTLED"]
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


@pytest.mark.parametrize(
    "listed",
    [
        {},
        {"files": []},
        {"files": "README.md"},
        {"files": [["README.md"]]},
        {"files": ["app.py"], "file": ["README.md"]},
    ],
)
def test_a_malformed_list_never_reads_as_delivered(giver, listed):
    task = Context(**giver.ports).record(EXPECTATION, listed).id
    handoff = giver.engine.handoff.offer("default", files=["app.py"], task=task)
    assert (handoff.state, handoff.missing) == ("OPEN", None)
    assert "list is malformed" in handoff.reason


def test_an_unseen_task_is_pointed_out(giver):
    handoff = giver.engine.handoff.offer("default", task="a" * 64 + "i0")
    assert (handoff.missing, "no list was checked" in handoff.reason) == (None, True)


def test_only_a_run_delivers_a_check(giver):
    task = giver.engine.handoff.expect(checks=["tests"])
    word = Context(**giver.ports).record(NOTE, {"check": "tests"}).id
    handoff = giver.engine.handoff.offer("default", pins=[word], evidence=False, task=task)
    assert handoff.missing == ("check tests",)


@pytest.mark.parametrize("places", [["1/2", None, "2/2"], ["1/3", "3/3"], [None, "2/2"]])
def test_parts_that_do_not_join_up_settle_nothing(giver, places):
    """Each part names the one before as `prev`, unless None comes between them."""
    context = Context(**giver.ports)
    user, items = context.user().id, [item_of(context.record(NOTE, {"text": "hello"}))]
    parts = [None]
    for place in places:
        payload = offer_payload(user, user, items, f"{'a' * 32}-{place}", prev=parts[-1])
        parts.append(place and context.record(HANDOFF, payload).id)
    for part in filter(None, parts):
        assert giver.engine.handoff.state(part).state == "UNKNOWN"
        with pytest.raises(upheld.UpheldError, match="cannot be taken"):
            giver.engine.handoff.ack(part)


def test_an_item_that_was_altered_is_not_counted_as_checked(giver, taker):
    offer = pass_on(giver, taker, files=["app.py"], evidence=False)
    [pin] = taker.ledger.find("/upheld/file")
    taker.ledger.pins[pin.id] = evolve(pin, path=NOTE)
    taker.files.write("app.py", b"an old version")
    assert taker.engine.handoff.ack(offer).handoff.state == "PARTIAL"


def test_a_pin_that_looks_like_a_bundle_spoils_no_file_of_pins(giver):
    pins = json.dumps({"pinId": "b" * 64 + "i0", "payload": {"format": "upheld-handoff"}})
    assert giver.engine.handoff.state("a" * 64 + "i0", pins=pins).state == "UNKNOWN"


def test_a_checks_report_is_not_offered_with_its_folder():
    giver = Project('[checks.tests]\nrun = "pytest"\njunit = "out/junit.xml"\n')
    giver.files.contents.update({"out/junit.xml": b"", "out/kept": b""})
    assert giver.engine.handoff.offer("default", files=["out"]).items == 1


@pytest.mark.parametrize("patterns", [7, [[1]], ["!"]])
def test_evidence_whose_inputs_cannot_be_read_is_stale(giver, taker, patterns):
    (run,) = giver.engine.run()
    pin = Context(**giver.ports).record(run.pin.path, run.pin.payload | {"patterns": patterns})
    result = taker.engine.handoff.ack(pass_on(giver, taker, pins=[pin.id], evidence=False))
    assert [each.kind for each in result.differences] == ["stale"]
