import posixpath
from collections.abc import Mapping, Sequence
from contextlib import suppress

from upheld.domain.errors import InputError
from upheld.domain.masking.secrets import is_env_file
from upheld.fakes.files import FakeFiles
from upheld.fakes.workspace import FakeWorkspace


class FakeEnvironment:
    """To set a variable, put it in `exported`."""

    def __init__(self, files: FakeFiles, workspace: FakeWorkspace) -> None:
        self.exported: dict[str, str] = {}
        self._files = files
        self._workspace = workspace

    def variables(self) -> Mapping[str, str]:
        return dict(self.exported)

    def env_files(self) -> Sequence[bytes]:
        contents = self._files.contents
        return [contents[path] for path in contents if is_env_file(posixpath.basename(path))]

    def is_committed(self, text: str, ref: str) -> bool:
        with suppress(InputError):
            tree = self._workspace.tree_of(ref)
            files = (
                self._workspace.read(tree, each.path) for each in self._workspace.entries(tree)
            )
            return "\n" not in text and any(text.encode() in (each or b"") for each in files)
        return False
