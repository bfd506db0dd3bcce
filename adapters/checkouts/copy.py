"""One relocated copy, while a caller has it."""

import errno
import os
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha256
from stat import S_IFREG, S_ISDIR
from threading import Event, Lock

from upheld.adapters.checkouts.history import borrow_history
from upheld.adapters.checkouts.mirror import Mirror, Wanted, remove
from upheld.adapters.checkouts.outside_python import OutsidePython
from upheld.adapters.checkouts.relocation import OutputAsAtHome, Relocation
from upheld.adapters.checkouts.survey import Listing, Survey
from upheld.adapters.commands import run_in_shell
from upheld.adapters.confinement.walls import Walls, around_copy
from upheld.adapters.files import DiskFiles
from upheld.adapters.git.absent import SUBMODULE
from upheld.adapters.git.location import locate
from upheld.adapters.git.stamps import stamp
from upheld.adapters.git.store import Store
from upheld.adapters.git.workspace import GitWorkspace
from upheld.adapters.kill_on_exit import KillOnExit
from upheld.adapters.process import inherited_environment
from upheld.domain.built_files import built_from
from upheld.domain.confinement import Confinement
from upheld.domain.errors import CheckoutError, TreeGoneError
from upheld.domain.evidence.commands import Command, Ending
from upheld.domain.trees import Entry, Variant
from upheld.domain.wording import size_in_words

# The environment is as the user left it, and no tool should set about renewing it.
_LEAVE_AS_INSTALLED = {
    "UV_NO_SYNC": "1",
    "UV_OFFLINE": "1",
    "pnpm_config_verify_deps_before_run": "false",
    "NX_DAEMON": "false",
}
# Builds that would otherwise land on the user's own, each with its folder beside the copy.
_OWN_BUILDS = {
    "CARGO_TARGET_DIR": "cargo",
    "CARGO_BUILD_BUILD_DIR": "cargo",
    "HATCH_DATA_DIR": "hatch",
}
_WORTH_SHOWING = 20 << 20  # bytes
_ROOM_TO_RUN = 4 << 20  # with fewer bytes free, a test may fail for that alone


class RelocatedCopy:
    def __init__(
        self,
        workspace: GitWorkspace,
        home: str,
        limit: int,
        deadline: float,
        on_progress: Callable[[int, int], None],
        hidden: Sequence[str],
    ) -> None:
        self._hidden = hidden
        self._workspace = workspace
        self._home = home
        self._limit = limit
        self._deadline = deadline
        self._on_progress = on_progress
        # Some tools take the project's name from its folder.
        root = f"{home}/project/{os.path.basename(workspace.root)}"
        self._relocation = Relocation(workspace.root, root)
        self._mirror = Mirror(self._relocation, f"{home}/inventory.json")
        self._has_environments = False
        self._listings: dict[str, dict[str, Entry]] = {}
        self._pythons: dict[tuple[str, str, str], OutsidePython] = {}
        self._closing = Event()
        self._busy = Lock()
        self._watcher: KillOnExit | None = None
        self.files = DiskFiles(lambda: root)

    def fill(self, variant: Variant) -> None:
        with self._in_use():
            self._end_processes()
            survey = self._survey
            wanted = self._wanted(variant)
            if not self._has_environments:
                wanted |= _as_on_disk(survey.in_environments())
            self._refuse_if_too_large(wanted)
            untouched = survey.environments if self._has_environments else ()
            lacking = {path: wanted[path] for path in self._mirror.prepare(wanted, untouched)}
            self._write(lacking)
            self._refuse_if_edited([path for path, file in lacking.items() if file.is_of_tree])
            if not self._has_environments:
                borrow_history(locate(survey.root), self._relocation.new, f"{self._home}/objects")
            self._has_environments = True

    def run(self, command: Command, on_output: Callable[[bytes], None]) -> Ending:
        relocation, at_home = self._relocation, {**inherited_environment(), **command.env}
        with self._in_use():
            key = command.line, command.cwd, at_home.get("PYTHONPATH", "")  # each trace has its own
            if key not in self._pythons:
                self._pythons[key] = OutsidePython(relocation.old, command, at_home)
            environment = {
                **{name: relocation.of_text(value) for name, value in at_home.items()},
                **_LEAVE_AS_INSTALLED,
                **{name: f"{self._home}/{folder}" for name, folder in _OWN_BUILDS.items()},
                **self._pythons[key].variables(relocation),
            }
            watcher = self._watcher = self._watcher or KillOnExit(gently=False)
            walls = self._walls(command.confinement) if command.confinement else None
            moved = Command(relocation.of_text(command.line), command.cwd, timeout=command.timeout)
            output = OutputAsAtHome(relocation, on_output)
            try:
                ending = run_in_shell(
                    moved,
                    relocation.new,
                    environment,
                    output.feed,
                    watcher,
                    walls,
                    self._closing.is_set,
                )
            finally:
                self._pythons[key].restore()
            output.finish()
            if ending.exit_code != 0:
                self._require_room(0)
            return ending

    def close(self) -> None:
        """Another thread may still be at work in it."""
        self._closing.set()
        with self._busy:
            self._end_processes()
            if os.path.isdir(self._relocation.new):
                with explained_errors():
                    self._mirror.save()

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        """A copy that has filled the disk is deleted, so that the user can go on working."""
        with self._busy, explained_errors():
            if self._closing.is_set():
                raise CheckoutError("The copy has been given back. Open it again.")
            try:
                yield
            except OSError as error:
                if _is_disk_full(error):
                    self._end_processes()
                    self._has_environments = False
                    for name in ("project", "caches", *_OWN_BUILDS.values()):
                        remove(f"{self._home}/{name}")
                    error.filename = self._home  # it may name the file that was being read
                raise

    def _end_processes(self) -> None:
        watcher, self._watcher = self._watcher, None
        if watcher:
            watcher.close()

    def _walls(self, confinement: Confinement) -> Walls:
        """The copy is shown at the project's path too, since settings may name that in full."""
        root, copy = self._relocation.old, self._relocation.new
        *builds, caches = (f"{self._home}/{name}" for name in (*_OWN_BUILDS.values(), "caches"))
        for folder in (*builds, caches):
            os.makedirs(folder, exist_ok=True)
        objects = f"{locate(root).common_dir}/objects", f"{self._home}/objects"
        confinement = confinement._replace(hidden=(*confinement.hidden, *self._hidden))
        walls = around_copy(confinement, root, dict.fromkeys([copy, *builds]), caches)
        # What the agent may not read in the work tree, its code may not read in the copy.
        copied = filter(os.path.exists, map(self._relocation.of_text, walls.hidden))
        hidden = tuple(dict.fromkeys([*walls.hidden, *copied]))
        # An environment may be a link to one elsewhere.
        needed = tuple(os.path.realpath(f"{root}/{each}") for each in self._survey.environments)
        return walls._replace(shown_at=(objects, (copy, root)), hidden=hidden, needed=needed)

    def _require_room(self, size: int) -> None:
        if shutil.disk_usage(self._home).free < size + _ROOM_TO_RUN:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), self._home)

    @cached_property
    def _survey(self) -> Survey:
        return Survey(self._workspace)

    def _wanted(self, variant: Variant) -> dict[str, Wanted]:
        """A file that the work tree has is copied from there, as git's filters have left it."""
        survey, entries = self._survey, self._entries_of(variant)
        ignored = {path: each for path, each in survey.files.items() if path not in survey.entries}
        lacking = survey.entries.keys() - entries.keys() - variant.rewritten.keys()
        for path in built_from(lacking, entries, ignored):
            del ignored[path]
        wanted = {} if variant.is_clean else _as_on_disk(ignored)
        on_disk = {
            path
            for path in entries.keys() & survey.files
            if entries[path] == survey.entries.get(path)
        }
        stored = {path: entry for path, entry in entries.items() if path not in on_disk}
        blobs = Store(locate(survey.root)).blobs({entry.id for entry in stored.values()})
        for path, entry in entries.items():
            content = blobs.get(entry.id) if path in stored else None
            if content is None and path in stored:
                raise CheckoutError(
                    f"An earlier version of {path} is not kept. Commit, and try again."
                )
            size = survey.files[path].st_size if content is None else len(content)
            origin = f"{entry.mode} {entry.id}"
            wanted[path] = Wanted(origin, int(entry.mode, 8), size, content, is_of_tree=True)
        for path, content in variant.rewritten.items():
            mode = wanted[path].mode if path in wanted else S_IFREG | 0o644
            wanted[path] = Wanted(sha256(content).hexdigest(), mode, len(content), content, True)
        return {path: file for path, file in wanted.items() if _stays_inside(path, wanted)}

    def _entries_of(self, variant: Variant) -> dict[str, Entry]:
        entries = dict(self._listing(variant.tree))
        for path, tree in variant.undone.items():
            entries.pop(path, None)
            if entry := self._listing(tree).get(path):
                entries[path] = entry
        for path, entry in entries.items():
            if entry.mode == SUBMODULE and entry != self._survey.entries.get(path):
                raise CheckoutError(
                    f"The submodule {path} has changed, and a copy cannot hold its earlier state. "
                    "Commit that change by itself, and prove the rest."
                )
        return {path: entry for path, entry in entries.items() if entry.mode != SUBMODULE}

    def _listing(self, tree: str) -> Mapping[str, Entry]:
        if tree == self._survey.tree:
            return self._survey.entries
        if tree not in self._listings:
            self._listings[tree] = {entry.path: entry for entry in self._workspace.entries(tree)}
        return self._listings[tree]

    def _write(self, files: Mapping[str, Wanted]) -> None:
        total, done = sum(file.size for file in files.values()), 0
        self._require_room(total)
        if total >= _WORTH_SHOWING:
            self._on_progress(0, total)

        def after_each(file: Wanted) -> None:
            nonlocal done
            done += file.size
            if total >= _WORTH_SHOWING:
                self._on_progress(done, total)
            if self._closing.is_set() or time.monotonic() > self._deadline:
                raise CheckoutError(
                    "The time ran out while the project was being copied. Run `upheld prove`, "
                    "which goes on from there."
                )

        try:
            self._mirror.write(files, after_each)
        except BaseException:  # nothing has shown that the work tree stood still
            self._mirror.forget([path for path, file in files.items() if file.is_of_tree])
            raise

    def _refuse_if_too_large(self, wanted: Mapping[str, Wanted]) -> None:
        sizes: Counter[str] = Counter()
        for path, file in wanted.items():
            sizes[path.partition("/")[0]] += file.size
        if sizes.total() > self._limit:
            [(largest, size)] = sizes.most_common(1)
            raise CheckoutError(
                f"A copy would take {size_in_words(sizes.total())}, over the limit of "
                f"{size_in_words(self._limit)}, so none was made. The largest part is {largest}, "
                f"with {size_in_words(size)}. Move it out of the project, and link to it."
            )

    def _refuse_if_edited(self, copied: list[str]) -> None:
        """A file that was edited after the survey does not hold what its id says."""
        survey = self._survey
        edited = [
            path
            for path in copied
            if path in survey.files
            and _stamp_at(f"{survey.root}/{path}") != stamp(survey.files[path])
        ]
        self._mirror.forget(edited)
        if edited:
            raise CheckoutError(f"{edited[0]} was edited during the experiment. Try again.")


def _stamp_at(place: str) -> str:
    return stamp(os.lstat(place)) if os.path.lexists(place) else ""


def _as_on_disk(listing: Listing) -> dict[str, Wanted]:
    """The bytecode of an editable install's finder holds the old path, so it is left out."""
    return {
        path: Wanted(
            stamp(status), status.st_mode, 0 if S_ISDIR(status.st_mode) else status.st_size
        )
        for path, status in listing.items()
        if not (path.endswith(".pyc") and "editable" in os.path.basename(path))
    }


def _stays_inside(path: str, wanted: Mapping[str, Wanted]) -> bool:
    """A tree may come from anyone, and an ignored link may stand where it has a folder."""
    parts = path.split("/")
    around = ("/".join(parts[:end]) for end in range(1, len(parts)))
    is_under_a_file = any(each in wanted and not S_ISDIR(wanted[each].mode) for each in around)
    return not is_under_a_file and {"..", ".git"}.isdisjoint(map(str.lower, parts))


def _is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def explained_errors() -> Iterator[None]:
    try:
        yield
    except TreeGoneError as error:
        raise CheckoutError(f"{error} Commit, and try again.") from error
    except OSError as error:
        cure = "Free some space" if _is_disk_full(error) else "Put that right"
        where = f" ({error.filename})" if error.filename else ""
        raise CheckoutError(
            f"Cannot use a copy of the project: {error.strerror}{where}. {cure}, and try again."
        ) from error
