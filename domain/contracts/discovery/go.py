"""The checks of a Go module."""

from collections.abc import Iterator

from upheld.domain.contracts.discovery.project import Folder, Proposal


def checks(folder: Folder) -> Iterator[Proposal]:
    if not folder.has("go.mod"):
        return
    if any(path.endswith("_test.go") for path in folder.walk()):
        yield Proposal("tests", "go test ./...")
    # It compiles every package too, and unlike `go build` it leaves no binary in the tree.
    yield Proposal("lint", "go vet ./...")
