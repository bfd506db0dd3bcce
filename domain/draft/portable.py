"""A command from CI, respelt to run in anyone's work tree."""

import re
import shlex
from collections.abc import Sequence

from upheld.domain.shell.steps import Step
from upheld.domain.shell.words import MARK, is_literal
from upheld.domain.shell.wrappers import bare_name

# They write reports that only CI collects. `--no-build` and its like rest on an earlier step.
_FOR_CI_ALONE = (
    r"--cov(=.*)?|--cov-(branch|append)|--(no-)?coverage([.=].*)?|--coverage-text|-cover|--cover"
    r"|--enable-code-coverage|--no-(build|restore)|--skip-(build|pkg-install)|--scan|-[pP]:Co\w*ver.*"
    r"|\+stable|--shepherd"
)
_FOR_CI_ALONE_WITH_VALUE = (
    r"--cov-(report|config|context|fail-under)|--coverage-(clover|xml|html|cobertura)"
    r"|--?cover(profile|mode|pkg)|--collect|--shard|--installpkg"
)
_NAMES_A_REPORT = (
    r"--junit-?(xml|path|file)|--log-junit|--logger|--results-directory|--xunit-output"
)
_HOLDS_OPTIONS = (
    r"(?i)flags?\b|opt(ion)?s?\b|arg(ument)?s?\b|params?\b"  # said of a variable's name
)
_TAKES_NO_VALUE = r"--(locked|frozen|verbose|release|workspace|all.*|no-.*)?|-[vB]|-race"
_SAYS_WHAT_TO_RUN = r"-s|--sessions?|--filter|-F|-p|--package|-C|--prefix|-w|-run"


def portable_line(step: Step) -> str | None:
    """None if what it runs rests on a value that only CI has."""
    words = _without_unknowns(_without_ci_options(step.words))
    if not words:
        return None
    return " ".join(w if w in step.patterns else shlex.quote(w) for w in _for_one_machine(words))


def report_options(line: str) -> list[str]:
    """The options by which a line asks for a report of its tests, with their values."""
    return re.findall(rf"(?:{_NAMES_A_REPORT})[ =](?:'[^']*'|\"[^\"]*\"|\S+)", line)


def _without_ci_options(words: Sequence[str]) -> list[str]:
    valued = f"{_FOR_CI_ALONE_WITH_VALUE}|{_NAMES_A_REPORT}"
    kept: list[str] = []
    for before, word in zip(["", *words], words, strict=False):
        is_value = re.fullmatch(f"{valued}|--cov", before) and not word.startswith("-")
        if not (is_value or re.fullmatch(f"{_FOR_CI_ALONE}|({valued})([=:].*)?", word)):
            kept.append(word)
    return kept[:-1] if kept[-1:] == ["--"] else kept


def _without_unknowns(words: Sequence[str]) -> list[str] | None:
    """An option that varies with CI's matrix is left to its default."""
    kept: list[str] = []
    for word in words:
        if is_literal(word):
            kept.append(word)
        elif not kept or re.fullmatch(_SAYS_WHAT_TO_RUN, kept[-1]):
            return None
        elif word.startswith(("-", "+")) or re.search(_HOLDS_OPTIONS, word):
            continue
        elif kept[-1].startswith("-") and not re.fullmatch(f"{_TAKES_NO_VALUE}|.*=.*", kept[-1]):
            kept.pop()
        elif "feature" not in word.lower() and not _is_label(word):
            return None
    return kept


def _is_label(word: str) -> bool:
    """Such as "Report for $COMMIT"."""
    return " " in word.partition(MARK)[0]


def _for_one_machine(words: list[str]) -> list[str]:
    programs = set(map(bare_name, words))
    if "nx" in programs:  # `affected` tests nothing on the main branch
        kept = [word for word in words if not re.match("--(base|head)=", word)]
        return ["run-many" if word == "affected" else word for word in kept]
    if programs & {"mvn", "mvnw"}:  # `install` also changes the user's own repository of packages
        return ["verify" if word == "install" else word for word in words if word != "-X"]
    if words[:2] == ["go", "test"]:
        return _without_benchmarks(words)
    if "nox" in programs:
        return [re.sub(r"^(\w+)-\d[\d.]*$", r"\1", word) for word in words]
    return _for_one_python(words) if "tox" in words else words


def _without_benchmarks(words: list[str]) -> list[str]:
    """Go runs them after the tests. With `-run`, the line is usually there for them alone."""
    if any(word.startswith("-run") for word in words):
        return words
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not word.startswith("-bench") and before not in ("-bench", "-benchtime")
    ]


def _for_one_python(words: list[str]) -> list[str]:
    """Unless it is told which environments, tox wants every Python that the project supports."""
    start = words.index("tox")
    end = words.index("--", start) if "--" in words[start:] else len(words)
    is_told = any(re.match("-[efm]", word) for word in words[start:end])
    return words if is_told else [*words[:end], "-e", "py", *words[end:]]
