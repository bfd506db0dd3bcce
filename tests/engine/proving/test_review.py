"""Reviewers are told what the experiments found."""

import pytest

from tests.engine.proving.shop import CART, CART_TESTS, CONTRACT, FIXED, TESTS, VACUOUS_TEST, shop

pytestmark = pytest.mark.slow

ROLES = {"a": "VER-TECH", "b": "VER-FACT", "c": "VER-NORM", "d": "VER-TECH"}
SEATS = "".join(f'[reviewers.{n}]\nrole = "{role}"\nrun = "true"\n' for n, role in ROLES.items())


def test_the_packet_holds_the_findings_of_prove(tmp_path):
    change = {CART: FIXED, CART_TESTS: TESTS + VACUOUS_TEST, "shop/tax.py": "RATE = 2\n"}
    engine = shop(tmp_path, change, {"upheld.toml": CONTRACT + SEATS})
    findings = engine.prove().findings
    assert [each.kind for each in findings] == ["test_passes_without_change", "file_untested"]
    packet = engine.plan_review("Is it right?").packet
    assert [each for each in findings if f"{each.kind}: {each}" not in packet] == []
