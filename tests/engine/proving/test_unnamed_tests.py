"""Runners whose failures cannot be matched with the tests in a file."""

import shutil

import pytest

from tests.engine.proving.shop import shop
from upheld import Verdict

TEST = """\
const test = require('node:test'), assert = require('assert'), { one } = require('./one.js')
test(%s, () => { assert.equal(one(), 1) })
test('is a number', () => { assert.equal(typeof one(), 'number') })
"""


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
@pytest.mark.parametrize(
    ("name", "notes"),
    [("'gives one'", ('Did not fail without the change: "is a number".',)), ("`gives ${1}`", ())],
)
def test_no_test_is_said_to_pass_unless_the_red_ones_are_known(tmp_path, name, notes):
    before = {
        "upheld.toml": '[checks.tests]\nrun = "node --test"',
        "one.js": "exports.one = () => 0",
    }
    change = {"one.js": "exports.one = () => 1", "one.test.js": TEST % name}
    proof = shop(tmp_path, change, before).prove()
    assert (proof.verdict, proof.notes) == (Verdict.PASS, notes)
