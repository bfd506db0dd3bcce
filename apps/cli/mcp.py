"""`mcp`."""

from importlib.util import find_spec

import click

from upheld.cli.call import CliCall, with_call
from upheld.cli.output import as_json
from upheld.domain.confinement import Confinement
from upheld.domain.errors import InputError
from upheld.domain.trust.identities import DEFAULT_IDENTITY
from upheld.engine.facade import AgentsEngine
from upheld.hosts.registry import with_settings_read_only
from upheld.wiring import real_ports


@click.command()
@with_call
def mcp(call: CliCall) -> int:
    """Serve verify, run_check, prove, status and handoff_note to an MCP client.

    The client starts this in the project, and speaks over standard input and output. Only the
    contract that you accepted is run, and it is confined to the project.

    \b
    Example:
      upheld mcp
    """
    if find_spec("mcp") is None:
        raise InputError(
            "This needs the MCP SDK. Install Upheld again with its `mcp` extra, as in "
            "`pip install '.[mcp]'`."
        )
    from upheld.hosts.mcp_server import server_for

    def open_engine() -> AgentsEngine:
        sandbox, identity = (
            with_settings_read_only(Confinement()),
            call.identity or DEFAULT_IDENTITY,
        )
        return AgentsEngine(sandbox, identity=identity, **real_ports(".", call.ledger))

    server_for(open_engine, as_json).run("stdio")
    return 0
