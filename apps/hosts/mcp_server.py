"""Upheld's tools for any MCP client, over standard input and output.

The server runs outside the agent's sandbox. So it confines what it runs, obeys only the contract
that a person accepted, takes no command or path, and offers nothing that is a person's to do, such
as accepting a contract, pausing the gate or trusting a key.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from upheld.domain.contracts.verdict import outcome_unless_blocked
from upheld.domain.errors import UpheldError
from upheld.engine.facade import AgentsEngine

_INSTRUCTIONS = (
    "Upheld checks work against signed runs of the project's checks. Call `verify` before you say "
    "that anything passes, and `prove` after you add a test for a fix. UNKNOWN is no pass."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
# Tests may change any file of the project. To promise less would make clients waive their approval.
_RUNS = ToolAnnotations(read_only_hint=False)

Json = dict[str, Any]


def server_for(
    open_engine: Callable[[], AgentsEngine], as_json: Callable[[Any], Json]
) -> MCPServer:
    """Each call gets an engine of its own, since calls come on any thread."""
    server = MCPServer("upheld", instructions=_INSTRUCTIONS, version=version("upheld"))

    @contextmanager
    def opened() -> Iterator[AgentsEngine]:
        try:
            yield open_engine()
        except UpheldError as error:
            raise ToolError(str(error)) from error

    @server.tool(annotations=_RUNS)
    def verify(claim: str | None = None) -> Json:
        """Judge the work tree by the project's contract, running the checks that lack a fresh run.

        Give what you are about to tell the person as `claim`, and that is judged too.
        """
        with opened() as engine:
            return as_json(engine.verify(claim=claim))

    @server.tool(annotations=_RUNS)
    def run_check(name: str) -> Json:
        """Run one check of the contract by its name, such as `tests`, and record the result."""
        with opened() as engine:
            *_, run = runs = engine.run(name)
            facts = {"pin": run.pin.id, "evidence": run.evidence}
            outcome = outcome_unless_blocked(run)
            return as_json(outcome) | as_json(facts | {"notes": engine.rewrites_by(runs)})

    @server.tool(annotations=_RUNS)
    def prove(base: str = "HEAD", hunks: bool = False, clean: bool = False) -> Json:
        """Run the tests in a copy, with and without the change since the commit `base`.

        It shows whether the new tests need the change, and whether a failure is old. `hunks` also
        undoes each hunk in turn, and `clean` also runs without the files that git ignores.
        """
        with opened() as engine:
            return as_json(engine.prove(base=base, hunks=hunks, clean=clean))

    @server.tool(annotations=_READS)
    def status() -> Json:
        """The receipt of the last turn that Upheld's hooks judged in this work tree."""
        with opened() as engine:
            return as_json(engine.status())

    @server.tool(annotations=_ADDS)
    def handoff_note(text: str) -> Json:
        """Leave a note that later sessions in this work tree are shown, in any host."""
        with opened() as engine:
            return {"pin": engine.handoff.note(text)}

    return server
