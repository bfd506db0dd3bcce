"""A host needs only the names that the manual offers."""

import asyncio
import inspect
import threading
from operator import attrgetter
from typing import get_args, get_type_hints

import click
import pytest

import upheld
from tests.engine.maip.panel import PANEL, position
from tests.scenarios.test_bad_arguments import FILES, case_at
from tests.support import repository
from upheld import adapters, events, fakes, ports, results
from upheld.cli.program import program
from upheld.fakes import FakeClock, FakeLedger, World

NOT_FOR_A_HOST = {"demo", "mcp", "hooks install", "hooks uninstall"}  # they serve other programs
# Any other command's method has the command's name.
METHODS = {
    "hook": "gate.handle",
    "handoff import": "handoff.import_",
    "rank": "ranking.rank",
    "trust add": "trust",
    "trust export": "identity",
    "trust list": "trusted",
    "trust new": "human",
    "trust revoke": "revoke",
    "trust show": "ranking.reputation",
}


@pytest.fixture
def world():
    world = World(FILES)
    world.commands.on("true")
    return world


@pytest.fixture
def engine(world):
    engine = upheld.Engine(**world.ports)
    engine.init()
    return engine


def commands_of(group):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        is_group = isinstance(command, click.Group)
        yield from (f"{name} {each}" for each in commands_of(command)) if is_group else [name]


def classes_in(annotation):
    parts = get_args(annotation)
    return [each for part in parts for each in classes_in(part)] if parts else [annotation]


def test_whatever_a_command_does_the_engine_does(engine):
    commands = set(commands_of(program))
    assert commands >= NOT_FOR_A_HOST | METHODS.keys()
    for command in commands - NOT_FOR_A_HOST:
        method = METHODS.get(command) or command.replace(" ", ".").replace("-", "_")
        assert callable(attrgetter(method)(engine))


def test_each_result_can_be_imported(engine):
    returned = {
        each.__name__
        for owner in (engine, engine.handoff, engine.maip, engine.maip.bait, engine.ranking)
        for name, method in inspect.getmembers(owner, inspect.ismethod)
        if not name.startswith("_")
        for each in classes_in(get_type_hints(method)["return"])
        if getattr(each, "__module__", "").startswith("upheld.")
    }
    assert {"Review", "Handoff"} <= returned <= set(results.__all__)


def test_each_event_can_be_imported():
    assert {"Event", *(each.__name__ for each in get_args(events.Event))} <= set(events.__all__)


@pytest.mark.parametrize("module", [upheld, adapters, events, fakes, ports, results])
def test_each_offered_name_is_there(module):
    assert all(getattr(module, name) for name in module.__all__)


def test_each_port_is_offered_with_its_fake_and_can_be_overridden():
    types = get_type_hints(ports.Ports)
    assert get_type_hints(ports.Overrides) | {"ledger": ports.Ledger} == types
    for name in (classes_in(each)[0].__name__ for each in types.values()):
        assert name in ports.__all__
        assert f"Fake{name}" in fakes.__all__


def test_open_takes_ports_and_keeps_the_other_adapters(tmp_path):
    clock, ledger = FakeClock(), FakeLedger()
    engine = upheld.open(repository(tmp_path, FILES), clock=clock, ledger=ledger)
    engine.init()
    [run] = engine.run()
    assert run.pin.id in ledger.pins
    assert run.pin.time.startswith(clock.now().strftime("%Y-%m-%dT%H:%M"))
    assert not upheld.open(tmp_path).log()


def test_an_opened_gate_guards_the_hosts_settings(tmp_path):
    engine = upheld.open(repository(tmp_path, FILES))
    engine.init()
    edit = events.FileWillChange(events.Agent("s", "a"), str(tmp_path / ".claude/settings.json"))
    assert "Ask a person" in engine.gate.handle(edit).refusal


def test_a_handoff_is_true_only_once_it_is_settled(engine):
    offered = engine.handoff.offer("default", files=["a.py"])
    assert (offered.state, bool(offered)) == ("OPEN", False)
    engine.handoff.ack(offered.offer)
    assert engine.handoff.state(offered.offer)


def test_the_referee_takes_what_export_gave(engine):
    case_at(engine, "report")
    transcript = engine.maip.export("c")
    assert engine.maip.check(transcript)
    transcript["messages"][0]["hash"] = "0" * 64
    assert not engine.maip.check(transcript)


def test_a_proposal_that_lacks_its_materials_is_rejected_on_the_record(engine):
    opinion = engine.maip.pre_review('{"proposer": "ann"}', "desk")
    assert not opinion
    assert engine.show(opinion.pin).intact


def test_a_number_that_net_value_lacks_is_refused(engine):
    assert engine.maip.net_value(numbers={"time": 6}).parameters.time == 6
    with pytest.raises(upheld.UpheldError, match="No number is called 'tiem'"):
        engine.maip.net_value(numbers={"tiem": 6})


def panel_of(run):
    return [ports.Reviewer(name=name, role=seat[0], run=run) for name, seat in PANEL.items()]


def turns_during_checks(world):
    """For each run of the check, whether this loop got a turn meanwhile."""
    loop, turns = asyncio.get_running_loop(), []

    def wait_for_a_turn():
        turned = threading.Event()
        loop.call_soon_threadsafe(turned.set)
        turns.append(turned.wait(5))

    world.commands.on("true", effect=wait_for_a_turn)
    return turns


@pytest.mark.asyncio
async def test_an_awaited_gate_leaves_the_loop_free(world, engine):
    turns = turns_during_checks(world)
    await engine.gate.handle_async(events.Stops(events.Agent("s", "a"), "All tests pass."))
    assert turns == [True]


@pytest.mark.asyncio
async def test_an_awaited_review_leaves_the_loop_free_and_calls_reviewers_on_it(world, engine):
    async def agree(request):
        loops.add(asyncio.get_running_loop())
        return position()

    turns, loops = turns_during_checks(world), set()
    world.files.write("a.py", "a = 2\n")
    await engine.review_async("Right?", panel=panel_of(agree), rounds=1)
    assert set(turns) == {True}
    assert loops == {asyncio.get_running_loop()}


@pytest.mark.asyncio
async def test_a_cancelled_review_ends_its_reviewers_first(world, engine):
    async def ponder(request):
        pondering.add(request.agent)
        asked.set()
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0.01)
            pondering.remove(request.agent)

    asked, pondering = asyncio.Event(), set()
    world.files.write("a.py", "a = 2\n")
    review = asyncio.create_task(engine.review_async("Right?", panel=panel_of(ponder)))
    await asked.wait()
    review.cancel()
    with pytest.raises(asyncio.CancelledError):
        await review
    assert not pondering


@pytest.mark.asyncio
async def test_review_in_a_running_loop_says_what_to_await(engine):
    with pytest.raises(upheld.UpheldError, match="Await `review_async`"):
        engine.review("Right?")
