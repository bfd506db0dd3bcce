"""A panel with no set-up: the agents that a person names, each started so that it can only read."""

import re
import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import cycle, islice

from upheld.domain.contracts.reviewer import Reviewer
from upheld.domain.errors import InputError
from upheld.domain.maip.vocabulary import QUORUM
from upheld.domain.wording import listed, suggestion

DEFAULT_QUESTION = (
    "Is this change correct, and safe to merge? Look for bugs, regressions, tests that prove "
    "nothing, and risks to security, privacy or licences. The diff, the project's files and the "
    "recorded runs are your sources."
)
MAX_SEATS = 12

# With no terminal, Gemini's model may leave plan mode, and every tool is then approved.
_GEMINI_POLICY = (
    "[[rule]]",
    'toolName = ["enter_plan_mode", "exit_plan_mode", "write_file", "replace", '
    '"run_shell_command"]',
    'decision = "deny"',
    "priority = 999",
)
_POLICY_FILE = '"${UPHELD_REQUEST%/*}/policy.toml"'  # in the call's own private folder
# Each agent's line. MODEL stands for the option that picks a model, if one was named.
RECIPES = {
    "claude": "claude -p MODEL --tools Read,Grep,Glob --strict-mcp-config --no-session-persistence",
    "codex": "codex exec MODEL --sandbox read-only --skip-git-repo-check --ephemeral -",
    "gemini": f"printf '%s\\n' {shlex.join(_GEMINI_POLICY)} > {_POLICY_FILE} && "
    f"gemini MODEL --skip-trust --approval-mode default --policy {_POLICY_FILE}",
    "copilot": "copilot -s MODEL --available-tools view grep glob",
    "opencode": """OPENCODE_PERMISSION='{"edit": "deny", "bash": "deny", "task": "deny"}' """
    "opencode run MODEL",
}
_OTHER_NAMES = {"claude-code": "claude", "gemini-cli": "gemini"}
_HOSTS = {"claude": "claude-code"}
_MODEL_NAME = r"\w[\w./:-]{0,39}"
_MODEL_OPTION = rf""" (?:--model|-m)[ =]["']?({_MODEL_NAME})"""
_ROLES = ("VER-TECH", "VER-FACT", "VER-NORM")


def agents_in(text: str) -> list[tuple[str, str]]:
    """Each agent in "claude, codex:gpt-5.5", with its model if one is named."""
    agents = []
    for word in re.findall(r"[^,;\s]+", text):
        name, _, model = word.partition(":")
        agent = _OTHER_NAMES.get(name.lower(), name.lower())
        if agent not in RECIPES:
            raise InputError(
                f"There is no recipe for the agent {name!a}. {suggestion(name, RECIPES)} "
                "Any other can be given a [reviewers.NAME] table in upheld.toml."
            )
        if model and not re.fullmatch(_MODEL_NAME, model, re.ASCII):
            raise InputError(f"{model!a} cannot name a model. Write it as in `codex:gpt-5.5`.")
        agents.append((agent, model))
    if not 1 <= len(agents) <= MAX_SEATS:
        raise InputError(f"Name from 1 to {MAX_SEATS} agents, as in `--with claude,codex`.")
    return agents


def seats_for(agents: Sequence[tuple[str, str]]) -> list[Reviewer]:
    """At least four, which the agents and the three roles fill in turn."""
    seats, taken = [], Counter[str]()
    turns = islice(cycle(agents), max(QUORUM, len(agents)))
    for (agent, model), role in zip(turns, cycle(_ROLES)):
        name = "-".join([agent, *re.findall(r"[A-Za-z0-9.]+", model)])
        taken[name] += 1
        line = RECIPES[agent].replace(" MODEL", f" --model {model}" if model else "")
        seat = name if taken[name] == 1 else f"{name}-{taken[name]}"
        seats.append(Reviewer(name=seat, role=role, run=line))
    return seats


def filler_of(seat: Reviewer) -> dict[str, str] | None:
    """The `agent` and `model` behind a seat, named as hooks name them, if its line shows them."""
    words = seat.run.split() if isinstance(seat.run, str) else []
    for index, word in enumerate(words):
        if word in RECIPES:
            model = re.search(_MODEL_OPTION, " ".join(words[index:]), re.ASCII)
            return {"agent": _HOSTS.get(word, word), "model": model[1] if model else ""}
    return None


def fillers_by_name(seats: Collection[str]) -> dict[str, dict[str, str]]:
    """For a case that does not say: `codex-2` beside `codex` is a second seat of that agent."""
    firsts = {seat: re.sub(r"-\d+$", "", seat) for seat in seats}
    return {
        seat: {"agent": first, "model": ""}
        for seat, first in firsts.items()
        if first in RECIPES and first in seats
    }


def shared_models(panel: Sequence[Reviewer]) -> Iterator[str]:
    """A note for each group of seats that one agent's command fills."""
    for line in dict.fromkeys(seat.run for seat in panel if isinstance(seat.run, str)):
        names = [seat.name for seat in panel if seat.run == line]
        if len(names) > 1 and not {*RECIPES, "llm", "ollama"}.isdisjoint(line.split()):
            yield f"{listed(names)} share a model, so their agreement is worth less."
