"""The checks of a Cargo package or workspace."""

import re
from collections.abc import Iterator

from upheld.domain.contracts.discovery.project import Folder, Proposal

_TEST = r"(?m)#\[(?:cfg\(test|[\w:]*test\b)|^[ \t]*//[/!] *```"  # an attribute or a doc test


def checks(folder: Folder) -> Iterator[Proposal]:
    if not folder.has("Cargo.toml"):
        return
    scope = "" if folder.toml("Cargo.toml", "workspace") is None else " --workspace"
    writes = _first_run_writes(folder)
    if _has_tests(folder):
        yield Proposal("tests", f"cargo test{scope}", writes)
    else:  # a run of zero tests is no pass
        yield Proposal("build", f"cargo build{scope}", writes)
    if (
        folder.has("clippy.toml", ".clippy.toml")
        or folder.toml("Cargo.toml", "lints", "clippy")
        or folder.toml("Cargo.toml", "workspace", "lints", "clippy")
    ):
        yield Proposal("lint", f"cargo clippy{scope}", writes)


def _has_tests(folder: Folder) -> bool:
    sources = (path for path in folder.walk() if path.endswith(".rs"))
    return any("tests/" in path or re.search(_TEST, folder.text(path)) for path in sources)


def _first_run_writes(folder: Folder) -> tuple[str, ...]:
    made = ["target/"] if folder.has("Cargo.lock") else ["Cargo.lock", "target/"]
    return tuple(f"/{path}" for path in made if not folder.ignores(path))
