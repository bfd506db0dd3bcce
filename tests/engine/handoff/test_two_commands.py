"""Uncommitted work goes from one clone to another through a bare remote."""

import pytest

from tests.cli.program import Program
from tests.engine.gate.session import Agent
from tests.engine.sync.test_on_the_fakes import team
from tests.support import git, repository, write
from upheld import events
from upheld.domain.errors import InputError

NOTE = "VAT is still to do."


def test_one_command_on_each_side(tmp_path):
    files = {"upheld.toml": '[checks.tests]\nrun = "true"\n', "cart.py": "1", "old.py": "1"}
    git(tmp_path, "clone", "-q", "--bare", str(repository(tmp_path / "seed", files)), "hub")
    for name in ("ann", "bob"):
        git(tmp_path, "clone", "-q", "hub", name)
    ann, bob = Program(tmp_path / "ann"), Program(tmp_path / "bob")
    ann("init")
    bob("trust", "new", "bob")
    write(ann.folder, {"cart.py": "2", "tax/new.py": "3"})
    (ann.folder / "old.py").unlink()

    offer = ann.json("handoff", "offer", "--to", "bob", "--with-content", "--note", NOTE)["offer"]
    ann("sync")
    for told in (bob("--as", "bob", "sync").stdout, bob("--as", "bob", "status").stdout):
        assert '"test" (idq1' in told
        assert f'"{NOTE}"' in told
        assert f"take {offer[:12]}" in told
    taken = bob.json("--as", "bob", "handoff", "take", offer[:12])

    assert (taken["state"], taken["applied"]) == ("SETTLED", ["cart.py", "old.py", "tax/new.py"])
    assert git(bob.folder, "status", "-s") == git(ann.folder, "status", "-s")
    assert "offers you" not in bob("--as", "bob", "sync").stdout
    ann("sync")
    assert ann.json("handoff", "state", offer)["state"] == "SETTLED"


def offered(text="better", *, is_known=True, **how):
    giver, taker = team()
    if is_known:
        taker.engine.trust(giver.engine.identity().line, name="ann")
    giver.files.write("app.py", text.encode())
    giver.engine.handoff.offer(taker.engine.identity().line, notes=[NOTE], **how)
    giver.engine.sync()
    taker.engine.sync()
    return taker


def test_without_the_content_nothing_is_applied_or_broken():
    taken = offered().engine.handoff.take()
    assert (taken.holds, taken.handoff.state) == (False, "OPEN")
    assert [each.name for each in taken.differences] == ["app.py"]


def test_the_successors_own_edit_is_never_overwritten():
    taker = offered(with_content=True)
    taker.files.write("app.py", b"mine")
    with pytest.raises(InputError, match="would be overwritten"):
        taker.engine.handoff.take()
    assert taker.files.contents["app.py"] == b"mine"


def test_a_secret_is_refused_before_anything_is_recorded():
    giver, taker = team()
    giver.files.write(".env", b"key")
    before = len(giver.ledger.pins)
    with pytest.raises(InputError, match=r"secret in \.env"):
        giver.engine.handoff.offer(taker.engine.identity().line, with_content=True)
    assert len(giver.ledger.pins) == before


def test_a_strangers_offer_is_not_taken_unnamed():
    with pytest.raises(InputError, match="Name the offer"):
        offered(is_known=False, with_content=True).engine.handoff.take()


@pytest.mark.parametrize("is_known", [True, False])
def test_the_brief_has_the_offer_but_no_strangers_words(is_known):
    brief = "".join(Agent(offered(is_known=is_known)).send(events.SessionStarts).briefing)
    assert "upheld handoff take" in brief
    assert ("ann offers" in brief, NOTE in brief) == (is_known, is_known)
