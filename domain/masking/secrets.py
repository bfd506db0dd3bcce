"""Which values are secrets. They are held in memory only."""

import re
from collections.abc import Iterator, Mapping
from io import StringIO
from typing import NamedTuple

SHORTEST_SECRET = 4  # with a secret's name
SHORTEST_UNNAMED = 8

_ENV_FILE = r"(?i)(?!.*\b(?:example|sample|template|dist)\b)(?:\.env.*|.*\.env|\.dev\.vars)"
# These are for a name's words in capitals, with a space between them.
_SECRET_WORD = (
    r"(?:SECRET|TOKEN|PASSWORD|PASSWD|PASSPHRASE|PASSCODE|CREDENTIAL|APIKEY|SSHPASS)S?\b| PWD\b"
    r"|\b(?:KEYS?|PASS|PW|PIN|PAT|AUTH|AUTHORIZATION|BEARER|JWT|CREDS|COOKIE|SALT|PEPPER|DSN"
    r"|WEBHOOK|MNEMONIC|SIG|SIGNATURE|(?:ACCESS|PRIVATE|SECRET)KEY|DBPASS)\b"
)
_ABOUT_A_SECRET = (
    r" (?:FILE|PATH|DIR|SOCK|NAME|USER|USERNAME|TYPE|MODE|METHOD|PROVIDER|ALGORITHM|HOST|PORT"
    r"|LENGTH|SIZE|LIMIT|TTL|TIMEOUT|SECONDS|ENABLED)$|\b(?:MAX|PUBLIC KEY|GIT CONFIG KEY)\b"
)
_EVERYDAY = (
    r"(?i)true|false|none|null|test|development|production|\$\{\w+\}"
    r"|(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?/?"
)
_PLAIN_WORD = r"[a-z]{1,8}|[A-Z]{1,8}"
_URL_PASSWORD = r"://[^\s/:@]*+:(?!\d+/)(\S{1,256})@|://([\w-]{16,}+)@"
_SETTING = r"""(?<![\w.-])([\w.-]++)["']? ?[=:] *+(?="([^"]++)"|'([^']++)'|([^\s"';&,]++))"""


class Secret(NamedTuple):
    value: str
    is_certain: bool  # or else it is none if a committed file holds it


def is_env_file(name: str) -> bool:
    return "." in name and re.fullmatch(_ENV_FILE, name) is not None


def has_secret_name(name: str) -> bool:
    """`DB_PASSWORD` and `apiKey` do. `PASSWORD_FILE`, `KEYBOARD` and `PWD` do not."""
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).upper()
    return bool(re.search(_SECRET_WORD, words)) and not re.search(_ABOUT_A_SECRET, words)


def in_variables(variables: Mapping[str, str]) -> Iterator[Secret]:
    for name, value in variables.items():
        if has_secret_name(name):
            yield from _named(value)
        yield from within(value)


def in_env_file(content: bytes) -> Iterator[Secret]:
    """Any value there may be one, whatever its name."""
    from dotenv.parser import parse_stream

    text = content.decode(errors="replace").replace("\0", "")  # PowerShell writes UTF-16
    for binding in parse_stream(StringIO(text, newline=None)):
        if binding.key and binding.value:
            settings = [(binding.key, binding.value)]
        else:  # a comment, or a line that a more lenient reader takes
            line = binding.original.string.strip()
            settings = re.findall(r"""(\w+) *[=:] *["']?(.+?)["']?$""", line)
            settings = [each for each in settings if binding.error or has_secret_name(each[0])]
        for name, value in settings:
            yield from in_variables({name: value})
            if len(value.strip()) >= SHORTEST_UNNAMED and not re.fullmatch(_EVERYDAY, value):
                yield Secret(value.strip(), is_certain=False)


def within(text: str) -> Iterator[Secret]:
    """Those inside a longer text: a URL, a connection string, JSON or a command."""
    for password in map("".join, re.findall(_URL_PASSWORD, text)):
        from urllib.parse import unquote

        yield from (*_named(password), *_named(unquote(password)))
    for name, *spellings in re.findall(_SETTING, text):
        value = "".join(spellings)
        if has_secret_name(name) and not value.startswith(("$", "/")):
            yield from _named(value)


def _named(value: str) -> Iterator[Secret]:
    """To mask a word that the project itself uses, such as `postgres`, would only give it away."""
    value = value.strip()
    if len(value) >= SHORTEST_SECRET and not re.fullmatch(_EVERYDAY, value):
        yield Secret(value, is_certain=not re.fullmatch(_PLAIN_WORD, value))
