"""The contract that `init` drafts for a few files."""

import json
import tomllib

from upheld.domain.contracts.parsing import parse_contract
from upheld.domain.draft import draft_contract
from upheld.fakes.files import FakeFiles


class Project(FakeFiles):
    def text(self, path):
        return self.contents[path].decode() if path in self.contents else None


def checks(files, committed=()):
    text = draft_contract(Project(files), committed=committed)
    if text is None:
        return {}
    parse_contract(text.encode())  # every draft must be a valid contract
    return tomllib.loads(text)["checks"]


def lines(files):
    return {name: check["run"] for name, check in checks(files).items()}


def package(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}
