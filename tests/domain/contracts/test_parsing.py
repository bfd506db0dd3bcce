import attrs
import pytest

from upheld.domain.contracts.parsing import parse_contract
from upheld.domain.errors import ContractError
from upheld.domain.evidence.record import Kind

CHECK = '[checks.tests]\nrun = "pytest"\n'
CLEAN = CHECK + 'timeout = 120\ninputs = ["/src/"]\n[contract]\ngate = "warn"\n'


def settings(text):
    return attrs.evolve(parse_contract(text.encode()), digest="")


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "# Our checks\n\n" + CLEAN.replace("\n", "  \n\n"),
        CLEAN.replace("120", '"2m"'),
        CLEAN.replace("120", '"120"'),
        CLEAN.replace("warn", "Warn"),
        CLEAN.replace('["/src/"]', '"./src/"'),
    ],
)
def test_a_contract_as_people_type_it(typed):
    assert settings(typed) == settings(CLEAN)


def test_kind_defaults_to_the_name():
    names = ("tests", "Lint", "typecheck", "docs")
    contract = settings("".join(f'[checks.{name}]\nrun = "x"\n' for name in names))
    assert [c.kind for c in contract.checks] == [Kind.TESTS, Kind.LINT, Kind.TYPES, Kind.OTHER]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CHECK + "timout = 5", "`checks.tests.timout` is no setting. Did you mean `timeout`?"),
        ('[check.tests]\nrun = "x"', "Did you mean `checks`?"),
        ('[checks.tests]\nRUN = "x"', "Did you mean `run`?"),
        ('[checks.tests]\ncommand = "x"', "Did you mean `run`?"),
        (CHECK + 'scope = ["a"]', "belongs under [contract]"),
        ("[checks.tests]", "has no command"),
        ('[checks]\ntests = "pytest"', "must be a table"),
        ('[[checks]]\nrun = "x"', "must be a table"),
        ("[checks.tests]\nrun = 5", "must be some text"),
        (CHECK + "timeout = 0", "more than zero"),
        (CHECK + "timeout = -1", "must be seconds"),
        (CHECK + "timeout = true", "must be seconds"),
        (CHECK + "timeout = inf", "must be seconds"),
        (CHECK + 'kind = "test"', "Did you mean `tests`?"),
        (CHECK + 'cwd = "../x"', "inside the repository"),
        (CHECK + "env = { A = [1] }", "must give A as text"),
        (CHECK + "inputs = ['src\\app']", "with `/`"),
        (CHECK + 'inputs = ["!docs/"]', "matches nothing"),
        (CHECK + '[contract]\nrequire = ["test"]', "Did you mean `tests`?"),
        (CHECK + "[contract]\nversion = 2\nnew = 1", "upgrade Upheld"),
        (CHECK + "run = ", "not valid TOML"),
        pytest.param("a = " + "[" * 50_000, "nested too deeply", id="deep"),
        pytest.param("#" * 2_000_000, "over the limit", id="large"),
    ],
)
def test_a_refusal_says_what_to_mend(text, message):
    with pytest.raises(ContractError, match=r"^upheld\.toml: ") as refusal:
        parse_contract(text.encode())
    assert message in str(refusal.value)


def test_another_encoding_is_named():
    with pytest.raises(ContractError, match="not UTF-8"):
        parse_contract(CHECK.encode("utf-16"))
