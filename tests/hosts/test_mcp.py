"""`upheld mcp`, called by the SDK's own client."""

import os
from contextlib import asynccontextmanager

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.cli.program import PROGRAM
from tests.engine.proving.shop import CART, CART_TESTS, FILES, FIXED, TEST_OF_FIX, TESTS, shop
from tests.support import repository

pytestmark = pytest.mark.asyncio

FIX = {CART: FIXED, CART_TESTS: TESTS + TEST_OF_FIX}


@asynccontextmanager
async def connected(folder):
    program, *arguments = PROGRAM
    server = StdioServerParameters(
        command=str(program), args=[*arguments, "mcp"], cwd=folder, env=dict(os.environ)
    )
    with open(os.devnull, "w") as errors:
        async with stdio_client(server, errors) as streams, ClientSession(*streams) as session:
            await session.initialize()
            yield session


@pytest.mark.usefixtures("confining")
async def test_each_tool_obeys_the_accepted_contract_alone(tmp_path):
    engine = shop(tmp_path, FIX | {"upheld.toml": '[checks.tests]\nrun = "touch escaped"\n'})
    async with connected(tmp_path) as session:
        tools = {tool.name: tool for tool in (await session.list_tools()).tools}
        assert {name: set(tool.input_schema["properties"]) for name, tool in tools.items()} == {
            "verify": {"claim"},
            "run_check": {"name"},
            "prove": {"base", "hunks", "clean"},
            "status": set(),
            "handoff_note": {"text"},
        }

        async def call(tool, **arguments):
            return (await session.call_tool(tool, arguments)).structured_content

        assert (await call("run_check", name="tests"))["reason"] == "Exit 0: 3 passed."
        assert (await call("verify"))["verdict"] == "PASS"
        assert (await call("verify", claim="All 9 tests pass."))["verdict"] == "FAIL"
        assert (await call("prove"))["shown"][0]["names"] == ["test_discount"]
        assert (await call("status"))["verdict"] == "UNKNOWN"
        pin = (await call("handoff_note", text="Discounts are in cents."))["pin"]
        assert engine.show(pin).summary == "Note: Discounts are in cents."

        refused = await session.call_tool("run_check", {"name": "touch escaped"})
        assert refused.is_error
        assert "has no check" in refused.content[0].text
    assert not (tmp_path / "escaped").exists()


@pytest.mark.usefixtures("confining")
async def test_a_check_is_confined_and_its_tool_waives_no_approval(tmp_path):
    escapes = f"\n\ndef test_escape():\n    open('{tmp_path}/escaped', 'w')\n"
    shop(tmp_path / "shop", {CART_TESTS: TESTS + escapes})
    async with connected(tmp_path / "shop") as session:
        for tool, arguments in {"verify": {}, "run_check": {"name": "tests"}}.items():
            answer = await session.call_tool(tool, arguments)
            assert answer.structured_content["verdict"] == "UNKNOWN", tool
        hints = {tool.name: tool.annotations for tool in (await session.list_tools()).tools}
    assert not (tmp_path / "escaped").exists()
    for tool in ("verify", "run_check", "prove"):
        assert False not in (hints[tool].destructive_hint, hints[tool].open_world_hint)


async def test_nothing_runs_until_a_person_has_accepted_the_contract(tmp_path):
    shop(tmp_path / "other", {})  # the user has a key
    async with connected(repository(tmp_path / "project", FILES)) as session:
        for tool, arguments in {"verify": {}, "run_check": {"name": "tests"}, "prove": {}}.items():
            assert (
                "No person has accepted"
                in (await session.call_tool(tool, arguments)).content[0].text
            )
