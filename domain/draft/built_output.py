"""Which checks load what a build makes. Compilers of other languages rebuild before they test."""

import json
import re
from collections.abc import Sequence
from itertools import islice

from upheld.domain.draft.model import Draft
from upheld.domain.draft.workspaces import Package, with_dependencies
from upheld.domain.evidence.record import Kind
from upheld.domain.files import JAVASCRIPT, FileRole, role_of
from upheld.domain.tools.project import Folder

_TEST_FILES_READ = 200
_RELATIVE_PATH = r"""["'`](?:\.\.?/)+([\w.-]+)[/"'`]"""
_PACKAGE_ITSELF = r"""(?:from|require\(|import\()\s*["'](?:\.\.(?:/\.\.)*/?|{name}(?:/.*)?)["']"""


def needed_build(
    draft: Draft, drafts: Sequence[Draft], root: Folder, packages: Sequence[Package]
) -> Draft | None:
    if draft.proposal.kind not in (Kind.TESTS, Kind.TYPES) or draft.ecosystem != "node":
        return None
    builds = [each for each in drafts if each.proposal.kind is Kind.BUILD]
    builds = [each for each in builds if each.ecosystem == "node"]
    nearest = [each for place in (draft.folder, ".") for each in builds if each.folder == place]
    tested = [each for each in packages if draft.folder in (".", each.folder.path)]
    used = [other for each in tested for other in with_dependencies(each, packages)[1:]]
    loads = any(_is_entered_by_output(each.folder) for each in used) or _loads_output(
        root.at(draft.folder), draft.effects.commands
    )
    return nearest[0] if nearest and loads else None


def _loads_output(folder: Folder, commands: Sequence[str]) -> bool:
    paths = (p for p in folder.walk() if p.endswith(JAVASCRIPT) and role_of(p) is FileRole.TESTS)
    tests = "\n".join(map(folder.text, islice(paths, _TEST_FILES_READ)))
    named = {
        *re.findall(_RELATIVE_PATH, tests),
        *re.findall(r" (?:\./)?(\w+)/", " ".join(commands)),
    }
    name = re.escape(str((folder.json("package.json") or {}).get("name")))
    imports_itself = re.search(_PACKAGE_ITSELF.format(name=name), tests) is not None
    return any(_is_output(folder, each) for each in named) or (
        imports_itself and _is_entered_by_output(folder)
    )


def _is_entered_by_output(folder: Folder) -> bool:
    manifest = folder.json("package.json") or {}
    entries = json.dumps([manifest.get(key) for key in ("main", "module", "exports")])
    return any(_is_output(folder, each) for each in re.findall(r'"(?:\./)?([\w-]+)/', entries))


def _is_output(folder: Folder, name: str) -> bool:
    return name not in ("node_modules", "coverage", "tmp") and folder.ignores(f"{name}/index.js")
