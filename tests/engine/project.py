"""A project on the fakes, whose tests pass unless `app.py` holds a bug."""

import upheld
from upheld.fakes import World

CONTRACT = '[checks.tests]\nrun = "pytest"\n'
PASSED = "2 passed in 0.01s\n"
FAILED = (
    "=== short test summary info ===\n"
    "FAILED test_app.py::test_total - assert 1 == 2\n"
    "1 failed, 1 passed in 0.01s\n"
)


class Project(World):
    def __init__(self, contract=CONTRACT, seed=0, **files):
        super().__init__(
            {"upheld.toml": contract, "app.py": "fine", "README.md": "hi"} | files, seed=seed
        )
        self.commands.respond("pytest", self._pytest)
        self.workspace.commit("start")
        self.engine = upheld.Engine(**self.ports)
        self.engine.init()

    def _pytest(self, command):
        return (1, FAILED) if b"bug" in self.files.contents["app.py"] else (0, PASSED)

    def acting_as(self, name):
        self.engine.identity(name, create=True)
        return upheld.Engine(**self.ports, identity=name)

    def check(self, **options):
        """The verdict on the contract's first check."""
        return self.engine.verify(**options).checks[0]

    @property
    def ran(self):
        return [command.line for command in self.commands.ran]
