"""The protocol's cases, through the use case that `handoff state --pins` calls."""

import json

import pytest

import upheld
from tests.support import FIXTURES
from upheld.fakes import World

CASES = json.loads((FIXTURES / "handoff" / "state-cases.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_state(case):
    found = upheld.Engine(**World().ports).handoff.state(
        case["offer"], pins=json.dumps(case["pins"])
    )
    assert found.state == case["expect"]["state"]
