"""Copies in memory. While a command runs in one, the work tree's fake shows the copy's files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import Lock

from upheld.domain.confinement import Confiner
from upheld.domain.errors import CheckoutError, TreeGoneError
from upheld.domain.evidence.commands import Command, Ending
from upheld.domain.trees import Variant
from upheld.fakes.commands import FakeCommands
from upheld.fakes.files import FakeFiles
from upheld.fakes.workspace import FakeWorkspace
from upheld.ports.checkouts import Copy

_DEPENDENCIES = {"node_modules", ".venv"}


class FakeCheckouts:
    """So one scripted command answers for every tree. `ran` lists the commands run in copies."""

    def __init__(self, files: FakeFiles, workspace: FakeWorkspace, commands: FakeCommands) -> None:
        self.ran: list[Command] = []
        self._files = files
        self._workspace = workspace
        self._commands = commands
        self._in_use: set[int] = set()
        self._one_at_a_time = Lock()  # all copies borrow the same files

    def confiner(self) -> Confiner:
        return self._commands.confiner()

    def ignored(self) -> Sequence[str]:
        return sorted(path for path in self._beside_the_tree() if not _is_dependency(path))

    @contextmanager
    def open(
        self,
        number: int = 0,
        *,
        seconds: float | None = None,
        on_progress: Callable[[int, int], None] = lambda done, total: None,
        on_waiting: Callable[[], None] = lambda: None,
    ) -> Iterator[Copy]:
        if number in self._in_use:
            on_waiting()
            raise CheckoutError("Another caller is using the copy. Try again when it has finished.")
        self._in_use.add(number)
        try:
            yield _FakeCopy(self._contents_of, self._run_among)
        finally:
            self._in_use.remove(number)

    def remove(self) -> None:
        """Nothing is kept between calls."""

    def _beside_the_tree(self) -> dict[str, bytes]:
        with self._one_at_a_time:
            tree, contents = self._workspace.fingerprint(), self._files.contents
        in_tree = {entry.path for entry in self._workspace.entries(tree)}
        return {path: content for path, content in contents.items() if path not in in_tree}

    def _contents_of(self, variant: Variant) -> dict[str, bytes]:
        contents = {
            path: content
            for path, content in self._beside_the_tree().items()
            if _is_dependency(path) or not variant.is_clean
        }
        try:
            origins = {entry.path: variant.tree for entry in self._workspace.entries(variant.tree)}
            for path, tree in {**origins, **variant.undone}.items():
                if (content := self._workspace.read(tree, path)) is not None:
                    contents[path] = content
        except TreeGoneError as error:
            raise CheckoutError(f"{error} Commit, and try again.") from error
        return contents | dict(variant.rewritten)

    def _run_among(
        self, files: FakeFiles, command: Command, on_output: Callable[[bytes], None]
    ) -> Ending:
        with self._one_at_a_time:
            own, self._files.contents = self._files.contents, files.contents
            own_runs, self._commands.ran = self._commands.ran, self.ran
            try:
                return self._commands.run(command, on_output)
            finally:
                self._files.contents, self._commands.ran = own, own_runs


class _FakeCopy:
    def __init__(
        self,
        contents_of: Callable[[Variant], dict[str, bytes]],
        run_among: Callable[[FakeFiles, Command, Callable[[bytes], None]], Ending],
    ) -> None:
        self.files = FakeFiles()
        self._contents_of = contents_of
        self._run_among = run_among

    def fill(self, variant: Variant) -> None:
        self.files.contents = self._contents_of(variant)

    def run(self, command: Command, on_output: Callable[[bytes], None]) -> Ending:
        return self._run_among(self.files, command, on_output)


def _is_dependency(path: str) -> bool:
    return not _DEPENDENCIES.isdisjoint(path.split("/"))
