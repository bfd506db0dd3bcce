"""Secrets of no known shape. Each is made up."""

import json
import time
from base64 import b64encode
from html import escape
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from upheld.domain.masking.masker import Masker
from upheld.domain.masking.secrets import has_secret_name, in_env_file, in_variables

WALRUS, ODD = "plumWalrusKettle91", "ot\"ter's <lämp> & 7/kite\\9"


def masker(committed="", **variables):
    return Masker(in_variables(variables), committed.__contains__)


@pytest.mark.parametrize(
    "name",
    ["STRIPE_SECRET", "PGPASSWORD", "MYSQL_PWD", "apiKey", "DB_PASS_2", "npm_config__authToken"],
)
def test_secret_names(name):
    assert has_secret_name(name)


@pytest.mark.parametrize(
    "name",
    [
        *("PWD", "OLDPWD", "KEYBOARD", "GIT_AUTHOR_NAME", "SSH_AUTH_SOCK", "PASSWORD_FILE"),
        *("TOKENIZERS_PARALLELISM", "MAX_TOKENS", "GIT_CONFIG_KEY_0", "BYPASS", "PATH"),
    ],
)
def test_other_names(name):
    assert not has_secret_name(name)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"x{WALRUS}y", "x[secret]y"),
        ("assert 'plumWal...ttle91' == 'x'", "assert '[secret]...[secret]' == 'x'"),
        ("FAILED a.py::t - assert 'plumW...", "FAILED a.py::t - assert '[secret]..."),
        ("'user_plum[9 chars]tle91'", "'user_[secret][9 chars][secret]'"),
        ("…Kettle91", "…[secret]"),
        ("expected:<plum[Walrus]Kettle91>", "expected:<[secret]>"),
        ("│ plumWal   │\n│ rusKettle91 │", "│ [secret]   │\n│ [secret] │"),
        ("E   plumWalrusKett\nE   le91", "E   [secret]\nE   [secret]"),
        (str(list(WALRUS)), "['[secret]']"),
        ("- rusKettle91\n?   ^", "- [secret]\n?   ^"),
        ("+ plumWalrusKettle92", "+ [secret]2"),
        ("plum, Walrus and Kettle...", "[secret] and Kettle..."),
        ("a plum... a Walrus", "a [secret]... a Walrus"),
    ],
)
def test_what_runners_make_of_a_value(text, masked):
    assert masker(API_TOKEN=WALRUS).mask(text) == masked


@pytest.mark.parametrize(
    "spell", [str, repr, ascii, json.dumps, quote, escape, lambda text: repr(text.encode())]
)
def test_escapes(spell):
    masked = masker(DB_PASSWORD=ODD).mask(f"got {spell(ODD)} there")
    assert masked.replace("b'", "").translate(dict.fromkeys(b"'\"")) == "got [secret] there"


@pytest.mark.parametrize("user", ["a", "ab", "abc"])
def test_base64(user):
    header = b64encode(f"{user}:{WALRUS}".encode()).decode()
    assert len(masker(API_TOKEN=WALRUS).mask(header).replace("[secret]", "")) <= 12


def test_each_line_of_a_value_that_has_several():
    lines = ["quartzHeron42lamp", "mossyAnvil77drum"]
    mask = masker(DEPLOY_KEY="\n".join(lines)).mask
    assert mask(f"E  - {lines[1]}\nE  + other") == "E  - [secret]\nE  + other"
    assert mask(repr("\n".join(lines))) == "'[secret]'"


@pytest.mark.parametrize(
    ("value", "secret"),
    [
        ("postgres://app:fig%2FTrumpet@db:5432/shop", "fig/Trumpet"),
        ("redis://:fig@Trumpet@cache", "fig@Trumpet"),
        ("https://example.org/hook?id=7&token=figTrumpet", "figTrumpet"),
        ("Server=db;User Id=app;Password=figTrumpet;", "figTrumpet"),
        ('{"db": {"user": "app", "password": "fig Trumpet"}}', "fig Trumpet"),
    ],
)
def test_a_secret_inside_a_variable_of_any_name(value, secret):
    assert masker(STORE=value).mask(f"app said {secret}") == "app said [secret]"


def test_a_short_secret_is_masked_where_it_stands_alone():
    assert masker(DB_PASS="fig7").mask("fig7 config7 fig77") == "[secret] config7 fig77"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("1", "1 passed"),
        ("true", "true"),
        ("postgres", "tests/postgres/test_db.py"),
        ("my-password-1", "password is too short"),
        ("test_secret_key_for_dev", "test_secret_key_rotation"),
        ("secret", "[secret]"),
    ],
)
def test_everyday_words_stay(value, text):
    assert masker("image: postgres", DB_PASSWORD=value).mask(text) == text


def test_a_secret_name_counts_though_the_value_is_committed():
    assert masker(WALRUS, DB_PASSWORD=WALRUS).mask(WALRUS) == "[secret]"


def test_values_and_shapes_do_not_spoil_each_other():
    prefix = "sk-ant-" + "api03-"
    mask = masker(API_KEY=prefix + "a1B2" * 9, DB_PASSWORD="two words").mask
    assert mask(f"{prefix}{'c3D4' * 9} password=two words") == "[secret] password=[secret]"


@pytest.mark.parametrize(
    "content",
    [
        *(f"A=1\n{line}\nB=2".encode() for line in (
            f"STRIPE={WALRUS}",
            f"export STRIPE = '{WALRUS}'  # live",
            f'STRIPE="first line\n{WALRUS}"',
            f"STRIPE: {WALRUS}",
            f'STRIPE="{WALRUS}',
            f"set STRIPE={WALRUS}",
            f"# OLD_TOKEN={WALRUS}",
            f"STRIPE={WALRUS}\nSTRIPE=other",
        )),
        *(f"STRIPE={WALRUS}\r\n# é\r\n".encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")),
        f"A=1\rSTRIPE={WALRUS}\r".encode(),
    ],
)  # fmt: skip
def test_env_files_as_people_save_them(content):
    assert Masker(in_env_file(content)).mask(f"got {WALRUS}.") == "got [secret]."


def test_settings_in_an_env_file_are_no_secrets():
    content = b"DEBUG=1\nHOST=localhost\nAPP=corner-shop\nCOLOUR=green\nDATA=/srv/shop2/data\n"
    text = "1 corner-shop on localhost is green in /srv/shop2/app.py"
    assert Masker(in_env_file(content), "name = corner-shop".__contains__).mask(text) == text


@given(st.text(min_size=8).filter(lambda text: len(text.strip()) > 11), st.text(), st.text())
def test_no_value_survives(value, before, after):
    assert value.strip() not in masker(API_TOKEN=value).mask_values(before + value + after)


@pytest.mark.parametrize("unit", ["a", "a ", "aaaa...", "aaaaaaaab "])
def test_time_is_linear(unit):
    started = time.process_time()
    masker(API_TOKEN="a" * 2000).mask_values(unit * (300_000 // len(unit)))
    assert time.process_time() - started < 10
