"""What the hosts' sandboxes have in common."""

import json
import os
from contextlib import suppress
from functools import reduce

from upheld.domain.confinement import Confinement
from upheld.hosts.payloads import Payload, table
from upheld.hosts.places import PLACES

# What is written here would later run outside the sandbox, or steer the gate.
_STEERS_A_HOST = (".mcp.json", ".vscode", ".idea", ".husky", "upheld.toml")


def of_any_host(*read_only: str) -> Confinement:
    """It may write the project, but for the hosts' settings and these paths, and reach nothing."""
    hooks = (os.path.dirname(places.shared) for places in PLACES.values())
    return Confinement(read_only=(*read_only, *hooks, *_STEERS_A_HOST))


def is_set(host: str, root: str, *keys: str) -> bool:
    """Whether any of the host's settings turns this on. To confine too much is the safe mistake."""
    from upheld.hosts.setup.splicing import without_comments

    places = PLACES[host]
    user = map(places.in_user_folder, ("settings.json", "config.json"))
    for path in filter(os.path.isfile, (*places.files(root), *user, *places.managed)):
        with (
            suppress(OSError, ValueError, RecursionError),
            open(path, encoding="utf-8-sig") as file,
        ):
            settings: Payload = {"all": json.loads(without_comments(file.read()))}
            if reduce(table, ("all", *keys[:-1]), settings).get(keys[-1]) is True:
                return True
    return False
