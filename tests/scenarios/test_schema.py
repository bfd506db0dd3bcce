"""The JSON Schema for editors says what the parser says."""

import json
import tomllib

import pytest
from jsonschema import Draft7Validator

from tests.support import ROOT
from upheld.domain.contracts import parsing
from upheld.domain.errors import ContractError

SCHEMA = json.loads((ROOT / "docs" / "upheld.schema.json").read_bytes())
SECTIONS = SCHEMA["properties"]


def fits(text):
    return Draft7Validator(SCHEMA).is_valid(tomllib.loads(text))


def test_it_names_every_setting_and_no_other():
    Draft7Validator.check_schema(SCHEMA)
    assert SECTIONS.keys() == parsing._SECTIONS.keys()
    assert SECTIONS["contract"]["properties"].keys() == parsing._TERMS.keys()
    for section, known in (("checks", parsing._CHECK), ("reviewers", parsing._REVIEWER)):
        assert SECTIONS[section]["additionalProperties"]["properties"].keys() == known.keys()


def test_this_projects_own_contract_fits():
    assert fits((ROOT / "upheld.toml").read_text())


@pytest.mark.parametrize(
    "text",
    [
        "[checks.tests]",
        '[checks.tests]\nrun = "x"\ninput = ["a"]',
        '[checks.tests]\nrun = "x"\nrun_files = "pytest"',
        '[checks.tests]\nrun = "x"\nkind = "style"',
        '[contract]\ngate = "off"',
        "[contract]\nscope = [1]",
        '[keys]\nci = "abc"',
        '[reviewers.a]\nrun = "x"',
    ],
)
def test_both_refuse_a_mistake(text):
    assert not fits(text)
    with pytest.raises(ContractError):
        parsing.parse_contract(text.encode())
