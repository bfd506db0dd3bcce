"""The manual's host on the fakes, and the function that it stands on."""

import pytest

import upheld
from tests.support import example_host
from upheld.fakes import World


@pytest.fixture
def world():
    world = World({"upheld.toml": '[checks.tests]\nrun = "pytest"', "app.py": "x = 1"})
    world.commands.on("pytest", output="1 failed, 2 passed in 0.01s", exit_code=1)
    upheld.Engine(**world.ports).init()
    return world


@pytest.fixture
def send(world):
    """Calls the host's hook for an event, as the SDK would."""
    pytest.importorskip("claude_agent_sdk")
    host = {}
    exec(example_host.SOURCE, host)
    engine = upheld.Engine(**world.ports | {"commands": host["Announced"](world.commands)})
    hooks = host["options_for"](engine).hooks

    async def send(event, **fields):
        [matcher] = hooks[event]
        payload = {"hook_event_name": event, "session_id": "s", "cwd": "/project"} | fields
        return await matcher.hooks[0](payload, None, {"signal": None})

    return send


def test_the_host_is_short():
    assert len(example_host.SOURCE.splitlines()) < 40


@pytest.mark.asyncio
async def test_a_false_claim_is_sent_back_and_a_true_one_gets_a_receipt(world, send, capsys):
    async def edit_and_claim(text):
        await send("PreToolUse", tool_name="Edit", tool_input={"file_path": "app.py"})
        world.files.write("app.py", text)
        return await send("Stop", last_assistant_message="All tests pass.")

    await send("UserPromptSubmit", prompt="Go.")
    refused = await edit_and_claim("x = 2")
    assert refused["decision"] == "block"
    assert "is refuted" in refused["reason"]

    world.commands.on("pytest", output="3 passed in 0.01s")
    assert await edit_and_claim("x = 3") == {}
    shown = capsys.readouterr().out
    assert "Running pytest" in shown
    assert "Upheld: PASS · tests 3 passed" in shown


@pytest.mark.asyncio
async def test_the_agent_is_briefed_at_its_first_prompt_and_after_a_compaction(send):
    async def is_briefed():
        return "pytest" in str(await send("UserPromptSubmit", prompt="Go."))

    assert [await is_briefed(), await is_briefed()] == [True, False]
    await send("PreCompact")
    assert await is_briefed()


@pytest.mark.asyncio
async def test_the_person_hears_of_a_failure(world, send, capsys):
    def fail():
        raise OSError("The disk is full.")

    world.commands.on("pytest", effect=fail)
    assert await send("Stop", last_assistant_message="All tests pass.") == {}
    assert "Upheld failed, so nothing was verified." in capsys.readouterr().out


def test_a_host_that_says_the_message_before_the_stop_is_remembered_off_disk(world):
    engine = upheld.Engine(**world.ports)

    def reply(event, **fields):
        payload = {"hook_event_name": event, "conversation_id": "s"} | fields
        return upheld.reply_to(payload, host="cursor", engine=engine)

    assert reply("afterAgentResponse", text="All tests pass.") is None
    [output] = reply("stop", status="completed").outputs
    assert "All tests pass" in output["followup_message"]


def test_an_unknown_host_is_refused():
    with pytest.raises(upheld.UpheldError, match="No host is called 'vim'"):
        upheld.reply_to({}, host="vim")
