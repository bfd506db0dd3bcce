"""Having every Python that a command starts load `python_probes.py`."""

import os
from collections.abc import Mapping

from upheld.adapters.tracer.runtime import Plan, Runtime

# Any Python may find this, however old. It steps aside for the `sitecustomize` that it hides, and
# if there is none, `site` takes the ImportError as it would have.
_START = """\
import sys
sys.path[:] = [entry for entry in sys.path if entry != entrance]
sys.path_importer_cache.pop(entrance, None)
try:
    if sys.version_info >= (3, 8):
        runtime = {"__name__": "upheld_probes"}
        eval(compile(source, "<upheld>", "exec"), runtime)
        runtime["start"](folder, entrance, plan)
except Exception:
    pass
del sys.modules["sitecustomize"]
import sitecustomize
"""


def _watches(path: str) -> bool:
    from upheld.domain.files import is_program

    return path.endswith(".py") or not is_program(path)


def _prepare(folder: str, plan: Plan, variables: Mapping[str, str]) -> dict[str, str]:
    return probe_python(folder, {path: plan[path] for path in filter(_watches, plan)}, variables)


def probe_python(folder: str, plan: Plan, variables: Mapping[str, str]) -> dict[str, str]:
    """The variables that have it watch every file of the plan."""
    entrance = os.path.join(folder, "python")
    if os.pathsep in entrance:
        return {}
    with open(os.path.join(os.path.dirname(__file__), "python_probes.py")) as file:
        given = {"source": file.read(), "folder": folder, "entrance": entrance, "plan": dict(plan)}
    os.mkdir(entrance)
    # The code comes from no file, so the project's coverage tool does not count it.
    with open(os.path.join(entrance, "sitecustomize.py"), "x") as file:
        file.write(f"eval(compile({_START!a}, '<upheld>', 'exec'), {given!a})\n")
    return {"PYTHONPATH": os.pathsep.join(filter(None, [entrance, variables.get("PYTHONPATH")]))}


PYTHON = Runtime("python", _watches, _prepare)
