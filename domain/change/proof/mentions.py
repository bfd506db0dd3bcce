"""Which files name another. It is a guess at who may load it, and shows only that nobody does."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from upheld.domain.change.proof.experiment import ExperimentRunner
from upheld.domain.files import FileRole, declares_dependencies, is_program, is_test_file, role_of

MAX_FILES_SEARCHED = 20_000
_NAMED_BY_FOLDER = ("__init__", "__main__", "index", "mod", "lib", "main")


class Mentions:
    def __init__(self, experiments: ExperimentRunner) -> None:
        self._experiments = experiments

    def of_module(self, path: str) -> bool:
        """Whether another file may import it."""
        if _stem(path) in _NAMED_BY_FOLDER or self._texts is None:
            return True
        if path.endswith(".go"):  # its own package's tests, and all others, are built from source
            return False
        return any(other != path for other in self._naming([_stem(path)]))

    def of_data(self, path: str) -> bool:
        """Whether some code may open it. A framework finds the product's own files unasked."""
        if self._texts is None or role_of(path) is FileRole.SOURCE:
            return True
        words = filter(
            None, [posixpath.basename(path), posixpath.basename(posixpath.dirname(path))]
        )
        return any(map(is_program, self._naming(words)))

    def in_source(self, word: str) -> int:
        """How often the source has it. As if it were common, where that is too much to search."""
        if self._texts is None:
            return MAX_FILES_SEARCHED
        pattern = _any_of([word])
        sources = (text for path, text in self._texts.items() if role_of(path) is FileRole.SOURCE)
        return sum(len(pattern.findall(text)) for text in sources)

    def tests_naming(self, paths: Iterable[str]) -> set[str]:
        words = [
            posixpath.basename(posixpath.dirname(path)) if stem in _NAMED_BY_FOLDER else stem
            for path in paths
            if (stem := _stem(path))
        ]
        return {*filter(is_test_file, self._naming(filter(None, words)))}

    def _naming(self, words: Iterable[str]) -> Iterator[str]:
        pattern = _any_of(words)
        return (path for path, text in (self._texts or {}).items() if pattern.search(text))

    @cached_property
    def _texts(self) -> dict[str, bytes] | None:
        """The files that might load another. None if there are too many to search."""
        paths = [p for p in self._experiments.paths() if is_program(p) or declares_dependencies(p)]
        if len(paths) > MAX_FILES_SEARCHED:
            return None
        return {path: content or b"" for path, content in self._experiments.contents(paths).items()}


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _any_of(words: Iterable[str]) -> re.Pattern[bytes]:
    either = b"|".join(re.escape(word.encode(errors="surrogateescape")) for word in words)
    return re.compile(rb"(?<!\w)(?:%b)(?!\w)" % (either or b"(?!)"))
