"""What each kind of setting may hold. A reader raises ValueError with the rest of a sentence."""

import posixpath
import re
from collections.abc import Callable, Iterable
from typing import Any

from upheld.domain.confinement import Reach
from upheld.domain.patterns import matcher
from upheld.domain.wording import span_seconds, suggestion

Reader = Callable[[Any], Any]

_LONGEST = 3_650 * 86_400


def text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError("must be some text in quotes.")
    return value.strip()


def texts(value: Any) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(i, str) and i.strip() for i in items):
        raise ValueError('must be a list of texts, such as ["one", "two"].')
    return tuple(item.strip() for item in items)


def line_with_files(value: Any) -> str:
    if not re.search(r"(?<!\S)\{files\}(?!\S)", text(value)):
        raise ValueError('needs {files} as a word with no quotes, as in "pytest {files}".')
    return text(value)


def boolean(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "false"):
        raise ValueError("must be true or false.")
    return word == "true"


def table(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("must be a table: a heading in single brackets, with settings below it.")
    return value


def one_of(choices: Iterable[str]) -> Reader:
    by_name = {str(choice): choice for choice in choices}
    spell = str.upper if all(map(str.isupper, by_name)) else str.lower

    def read(value: Any) -> str:
        if (word := spell(text(value))) not in by_name:
            raise ValueError(f"cannot be {value!r}. {suggestion(word, by_name)}")
        return by_name[word]

    return read


def seconds(value: Any) -> float:
    amount = span_seconds(str(value))
    if amount is None or amount > _LONGEST:
        raise ValueError(
            'must be seconds, or a span such as "15m", "12h" or "7d", up to ten years.'
        )
    return amount


def positive_seconds(value: Any) -> float:
    if not (amount := seconds(value)):
        raise ValueError("must be more than zero.")
    return amount


def folder(value: Any) -> str:
    path = posixpath.normpath(text(value))
    if path.startswith("/") or path.split("/")[0] == "..":
        raise ValueError("must be a folder inside the repository, given from its root.")
    return path


def patterns(value: Any) -> tuple[str, ...]:
    lines = tuple(_as_git_reads_it(line) for line in texts(value))
    if lines and all(line.startswith("!") for line in lines):
        raise ValueError('only excludes, so it matches nothing. Start the list with "*".')
    for line in lines:
        if re.search(r"\\(?![!#\[\] \\])|(^|/)\.\./", line):
            raise ValueError(f"has {line!r}. Write paths from the repository's root, with `/`.")
        if re.search(r"\{[^{},]*+,[^{}]*+\}", line):
            raise ValueError(f"has {line!r}, but braces do not expand. List each pattern.")
        if "\\" in line or "[" in line:  # only these can be malformed, and compiling is slow
            try:
                matcher((line,))
            except (ValueError, re.error):
                raise ValueError(f"has {line!r}, which is no gitignore pattern.") from None
    return lines


def _as_git_reads_it(line: str) -> str:
    """To git `./src` and `.` match nothing, and nobody who types them means that."""
    return "*" if line in (".", "./") else re.sub(r"^(!?)\./", r"\1/", line)


def reach(value: Any) -> Reach:
    found = Reach()
    for item in value if isinstance(value, list) else [value]:
        found = found.with_more(_one_reach(str(item) if type(item) is int else item))
    return found


def _one_reach(item: Any) -> Reach:
    word = item.strip() if isinstance(item, str) and "\0" not in item else ""
    port = re.fullmatch(r"(?i)(?:(?:localhost|127\.0\.0\.1)?:)?([0-9]{1,5})", word)
    if port and 0 < int(port[1]) < 1 << 16:
        return Reach(ports=(int(port[1]),))
    if word.lower() == "network":
        return Reach(network=True)
    if re.match(r"/|~/|\.\.?(/|$)", word):
        return Reach(paths=(word,))
    raise ValueError(
        f'has {item!r}. Give a port of this machine, such as 5432; "network", for any other host; '
        "or the path of a folder or a socket, starting with /, ~/ or ../."
    )


def environment(value: Any) -> dict[str, str]:
    for name, setting in table(value).items():
        if not re.fullmatch(r"[^=\0]+", name):
            raise ValueError(f"has {name!r}, which cannot name a variable.")
        if type(setting) not in (str, int) or "\0" in str(setting):
            raise ValueError(f"must give {name} as text in quotes.")
    return {name: str(setting) for name, setting in value.items()}


def public_keys(value: Any) -> dict[str, str]:
    keys = {}
    for name, line in table(value).items():
        if not (
            found := re.fullmatch(r"(?i)\s*ed25519:([0-9a-f]{64})(\s.*)?", str(line), re.DOTALL)
        ):
            raise ValueError(f"must give {name} as the line that `upheld trust export` prints.")
        keys[name] = found[1].lower()
    return keys
