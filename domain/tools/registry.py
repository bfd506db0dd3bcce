"""Every tool that Upheld knows."""

from upheld.domain.tools import cargo, go, jest, mocha, node, pytest, unittest, vitest
from upheld.domain.tools.tool import Tool

TOOLS: tuple[Tool, ...] = (
    *pytest.TOOLS,
    *unittest.TOOLS,
    *jest.TOOLS,
    *vitest.TOOLS,
    *mocha.TOOLS,
    *node.TOOLS,
    *go.TOOLS,
    *cargo.TOOLS,
)
