import pytest

from upheld.domain.contracts.parsing import parse_contract
from upheld.domain.contracts.reviewer import Reviewer
from upheld.domain.errors import ContractError
from upheld.domain.maip.vocabulary import VERIFIERS

ALPHA = '[reviewers.alpha]\nrole = "VER-TECH"\nrun = "claude -p"\n'


def panel(text):
    return parse_contract(text.encode()).reviewers


def test_the_panel_keeps_its_order_and_has_defaults():
    zeta = '[reviewers.Zeta]\nrole = "VER-FACT"\nrun = "llm"\ntier = "COLD"\ntimeout = "2m"\n'
    assert panel(zeta + ALPHA) == (
        Reviewer(name="Zeta", role="VER-FACT", run="llm", tier="COLD", timeout=120),
        Reviewer(name="alpha", role="VER-TECH", run="claude -p", tier="HOT", timeout=600),
    )
    assert panel("") == panel("[reviewers]") == ()


@pytest.mark.parametrize("role", VERIFIERS)
@pytest.mark.parametrize("spell", [str.upper, str.lower, str.title, " {} ".format])
def test_roles_and_tiers_are_read_in_any_letter_case(role, spell):
    (read,) = panel(ALPHA.replace("VER-TECH", spell(role)) + f'tier = "{spell("COLD")}"')
    assert (read.role, read.tier) == (role, "COLD")


def test_a_file_saved_on_windows_is_the_same_contract():
    saved = ALPHA.replace("\n", "\r\n").encode("utf-8-sig")
    assert parse_contract(saved) == parse_contract(ALPHA.encode())


def test_another_command_is_another_contract():
    other = parse_contract(ALPHA.replace("claude", "codex").encode())
    assert other.digest != parse_contract(ALPHA.encode()).digest


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ALPHA.replace("VER-TECH", "ver_tech"), r"alpha.role` cannot be 'ver_tech'.*VER-TECH"),
        (ALPHA.replace("VER-TECH", "ADJ"), "alpha.role` cannot be 'ADJ'"),
        (ALPHA + 'tier = "HUMAN"', "alpha.tier` cannot be 'HUMAN'"),
        (ALPHA + "timeout = 0", "alpha.timeout` must be more than zero"),
        (ALPHA.replace("run", "command"), "alpha.command` is no setting.*run"),
        (ALPHA.replace("alpha", '"a/b"'), "cannot name a reviewer"),
        (ALPHA.replace("reviewers", "reviewer"), "`reviewer` is no setting.*reviewers"),
        ('[reviewers.alpha]\nrun = "x"', "has no `role`.*VER-NORM"),
        ('[reviewers.alpha]\nrole = "VER-TECH"', "has no command"),
        ('[reviewers]\nalpha = "claude -p"', r"must be a table: \[reviewers.alpha\]"),
        ('[[reviewers]]\nrun = "x"', "`reviewers` must be a table"),
        ('[checks.a]\nrun = "x"\ntier = "HOT"', r"belongs under \[reviewers.NAME\]"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(ContractError, match=message):
        panel(text)
