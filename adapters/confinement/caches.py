"""Tools write caches in the home folder, and many stop if they cannot."""

import os
from collections.abc import Mapping

# These hold downloads beside locks, so an empty folder would not do in their place.
_TOOL_FOLDERS = (
    *(".gradle", ".m2", ".ivy2", ".sbt", ".nuget", ".dotnet", ".npm", ".bun", ".yarn", ".mix"),
    *(".local/share/uv", ".local/share/pnpm", ".local/share/mise", ".local/state"),
)
_MOVED_BY = {
    "GOCACHE": "go-build",
    "UV_CACHE_DIR": "uv",
    "PIP_CACHE_DIR": "pip",
    "npm_config_cache": "npm",
    "CCACHE_DIR": "ccache",
    "ZIG_GLOBAL_CACHE_DIR": "zig",
}


def users_caches(environment: Mapping[str, str]) -> list[str]:
    """Those that exist. A confiner that can lay a throwaway layer over them does so."""
    home = _home(environment)
    folders = [_cache_home(environment), *(f"{home}/{name}" for name in _TOOL_FOLDERS)]
    folders += (environment[name] for name in _MOVED_BY if name in environment)
    return sorted({os.path.realpath(folder) for folder in folders if os.path.isdir(folder)})


def private_caches(
    environment: Mapping[str, str], kept: str, temporary: str, *, has_layer: bool
) -> dict[str, str]:
    """The variables that point tools at caches of their own, where no layer lets them write."""
    users = _cache_home(environment)
    if has_layer and os.path.isdir(users):
        # A layer keeps nothing, and Go would compile its standard library again in each run.
        is_go_warm = os.path.isdir(environment.get("GOCACHE") or f"{users}/go-build")
        return {} if is_go_warm else {"GOCACHE": f"{kept}/{_MOVED_BY['GOCACHE']}"}
    # What is there stays readable, since it includes browsers and package managers.
    os.mkdir(stand_in := f"{temporary}/cache")
    for name in os.listdir(users) if os.path.isdir(users) else ():
        os.symlink(f"{users}/{name}", f"{stand_in}/{name}")
    return {"XDG_CACHE_HOME": stand_in} | {name: f"{kept}/{to}" for name, to in _MOVED_BY.items()}


def _home(environment: Mapping[str, str]) -> str:
    return environment.get("HOME") or os.path.expanduser("~")


def _cache_home(environment: Mapping[str, str]) -> str:
    return environment.get("XDG_CACHE_HOME") or f"{_home(environment)}/.cache"
