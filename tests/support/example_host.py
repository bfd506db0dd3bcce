"""The manual's host on the Claude Agent SDK. As a program, this prints it."""

import re
from pathlib import Path

_PAGE = Path(__file__).parents[2] / "docs/reference/python.md"
_BLOCKS = re.findall(r"(?ms)^```python\n(.*?)^```", _PAGE.read_text("utf-8"))

[SOURCE] = (block for block in _BLOCKS if "claude_agent_sdk" in block)

if __name__ == "__main__":
    print(SOURCE, end="")
