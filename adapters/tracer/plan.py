"""Making a folder ready for a traced run. The tap does so too, so this imports little."""

import json
import os
from collections.abc import Iterable, Mapping
from hashlib import sha256

from upheld.adapters.tracer.runtime import FOLDER_VARIABLE, Plan, Runtime


def plan_for(files: Mapping[str, bytes]) -> Plan:
    return {path: sha256(content).hexdigest() for path, content in files.items()}


def write_plan(folder: str, plan: Plan) -> None:
    with open(os.path.join(folder, "plan.json"), "x") as file:
        json.dump(plan, file)


def prepare(
    folder: str, plan: Plan, runtimes: Iterable[Runtime], variables: Mapping[str, str]
) -> dict[str, str]:
    """The variables to set on top of the command's own."""
    write_plan(folder, plan)
    added = {FOLDER_VARIABLE: folder}
    for runtime in runtimes:
        added |= runtime.prepare(folder, plan, {**variables, **added})
    return added
