"""The change that a report is about, file by file, with what there is to read first."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from posixpath import basename

from attrs import evolve, field, frozen

from upheld.domain.assessment.assess import Assessment
from upheld.domain.canonical import escaped
from upheld.domain.change.trace.execution import ChangedStatement
from upheld.domain.files import FileRole, is_code, role_of, text_of
from upheld.domain.masking.secrets import is_env_file
from upheld.domain.masking.shapes import is_secret_file
from upheld.engine.contents import Versions, versions_of
from upheld.engine.report.listing import Listing, Remark, listing_of
from upheld.ports.workspace import Workspace

MOST_FILES = 60  # whose code is shown
MOST_LINES = 3_000
_MOST_LINES_OF_A_FILE = 400
_LARGEST_FILE = 256 << 10
_READING_ORDER = (FileRole.SOURCE, FileRole.TESTS, FileRole.SETTINGS, FileRole.PROSE)


@frozen(kw_only=True)
class ShownFile:
    path: str
    state: str = "changed"  # or "new", "deleted" or "unchanged"
    withheld: str = ""  # why its code is not shown
    statements: int = 0  # that changed, and were traced
    ran: int = 0  # of those
    is_untraced: bool = False  # it is source, and no trace tells of its changed statements
    listing: Listing = field(factory=Listing)


@frozen
class ShownChange:
    files: tuple[ShownFile, ...] = ()
    left_out: tuple[str, ...] = ()  # changed files for which there was no room

    @property
    def size(self) -> int:
        return len(self.left_out) + sum(each.state != "unchanged" for each in self.files)


def shown_change(
    workspace: Workspace,
    assessment: Assessment,
    origins: Mapping[str, str],
    remarks: Mapping[str, Sequence[Remark]],
    mask: Callable[[str], str],
) -> ShownChange:
    """A file that did not change is shown too, if a remark is about one of its lines."""
    tree = workspace.completed(assessment.tree)
    statements = defaultdict(list)
    for each in assessment.proof.execution.statements if assessment.proof is not None else ():
        statements[each.file].append(each)

    def urgency(path: str) -> tuple[int, bool, int, str]:
        said = (each.verdict.gravity if each.verdict else 0 for each in remarks.get(path, ()))
        has_all_run = all(each.ran for each in statements[escaped(path)])
        return -max(said, default=-1), has_all_run, _READING_ORDER.index(role_of(path)), path

    cited = {path: tree for path, said in remarks.items() if any(each.line for each in said)}
    sources = {**cited, **origins}
    paths = sorted(sources, key=urgency)
    versions = versions_of(workspace, {path: sources[path] for path in paths[:MOST_FILES]}, tree)
    files: dict[str, ShownFile] = {}
    room = MOST_LINES
    for path in paths[:MOST_FILES]:
        if room > 0 and (path in origins or any(versions.get(path, ()))):
            traced, said = statements[escaped(path)], remarks.get(escaped(path), ())
            file = _file(path, versions.get(path), traced, said, mask, room)
            files[path] = file if path in origins else evolve(file, state="unchanged")
            room -= file.listing.length
    left_out = (escaped(path) for path in paths if path in origins and path not in files)
    return ShownChange(tuple(files.values()), tuple(left_out))


def _file(
    path: str,
    versions: Versions | None,
    statements: Sequence[ChangedStatement],
    remarks: Sequence[Remark],
    mask: Callable[[str], str],
    room: int,
) -> ShownFile:
    before, after = versions or (b"", b"")
    withheld = _why_withheld(path, versions)
    texts = ("", "") if withheld else (text_of(before or b""), text_of(after or b""))
    # A line of several statements has run only if they all have.
    ran = {
        line: each.ran
        for each in sorted(statements, key=lambda each: not each.ran)
        for line in range(each.line, each.last_line + 1)
    }
    listing = listing_of(texts, ran, remarks, mask=mask, most=min(room, _MOST_LINES_OF_A_FILE))
    is_source = is_code(path) and role_of(path) is FileRole.SOURCE
    return ShownFile(
        path=escaped(path),
        state="new" if before is None else "deleted" if after is None else "changed",
        withheld=withheld,
        statements=len(statements),
        ran=sum(each.ran for each in statements),
        is_untraced=is_source and listing.added > 0 and not statements,
        listing=listing,
    )


def _why_withheld(path: str, versions: Versions | None) -> str:
    if is_secret_file(path) or is_env_file(basename(path)):
        return "It is named like a file of secrets, so it is not shown."
    if versions is None:
        return "Its content is not kept, so it cannot be shown."
    contents = [each or b"" for each in versions]
    if any(b"\0" in each for each in contents):
        return "It is not text."
    return "It is too large to show." if max(map(len, contents)) > _LARGEST_FILE else ""
