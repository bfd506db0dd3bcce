"""Having every Node that a command starts load `preload.cjs`."""

import json
import os
from collections.abc import Mapping

from upheld.adapters.tracer.runtime import Plan, Runtime

_PRELOAD = "preload.cjs"


def _watches(path: str) -> bool:
    from upheld.domain.files import is_program, language_of

    return language_of(path) == "js" or not is_program(path)


def _prepare(folder: str, plan: Plan, variables: Mapping[str, str]) -> dict[str, str]:
    if all(path.endswith((".py", ".go")) for path in plan):
        return {}
    preload = os.path.join(folder, _PRELOAD)
    with open(os.path.join(os.path.dirname(__file__), _PRELOAD), "rb") as source:
        content = source.read()
    with open(preload, "xb") as file:
        file.write(content)
    option = f"--require {json.dumps(preload, ensure_ascii=False)}"
    return {"NODE_OPTIONS": f"{option} {variables.get('NODE_OPTIONS', '')}".strip()}


NODE = Runtime("node", _watches, _prepare)
