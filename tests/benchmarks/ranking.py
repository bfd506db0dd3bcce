"""Reading and ranking 67,000 outcomes, as a ratio to `csv.DictReader`, and ten times as many.

Run it as `python tests/benchmarks/ranking.py`. It exits with 1 if a target is missed. The
outcomes are SWE-bench Verified's where that data is present, or else simulated in its shape.
"""

import csv
import io
import json
import random
import sys
import tracemalloc
from math import exp
from pathlib import Path

from measure import compare

from upheld.domain.ranking.outcome_files import read_outcomes
from upheld.domain.ranking.posterior import rank

READ_TARGET, GROWTH_TARGET = 25, 12
AGENTS, TASKS = 134, 500
LEADERBOARD = Path(__file__).resolve().parents[3] / "shared/ranking/swebench-verified.json"


def results():
    if LEADERBOARD.exists():
        return json.loads(LEADERBOARD.read_text())["agents"]
    chance = random.Random(0)
    difficulties = [chance.gauss(0, 3) for _ in range(TASKS)]
    abilities = [chance.gauss(0, 2) for _ in range(AGENTS)]
    return {
        f"agent-{number}": [int(chance.random() < 1 / (1 + exp(d - ability))) for d in difficulties]
        for number, ability in enumerate(abilities)
    }


def table(agent_copies=1, task_copies=1):
    rows = (
        f"{agent}-{agent_copy},task-{task}-{task_copy},{success}\n"
        for agent, row in results().items()
        for task, success in enumerate(row)
        for agent_copy in range(agent_copies)
        for task_copy in range(task_copies)
    )
    return ("agent,task,success\n" + "".join(rows)).encode()


def ranking_of(content):
    return lambda: rank(read_outcomes(content, "outcomes.csv").outcomes)


def peak_bytes(action):
    tracemalloc.start()
    action()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def benchmark():
    content = table()
    small, large = ranking_of(content), ranking_of(table(agent_copies=2, task_copies=5))

    def read():
        return list(csv.DictReader(io.StringIO(content.decode())))

    yield compare("67,000 outcomes / DictReader", small, read, target=READ_TARGET, runs=5)
    yield compare("ten times the outcomes: time", large, small, target=GROWTH_TARGET, runs=3)
    growth = peak_bytes(large) / peak_bytes(small)
    print(f"{'ten times the outcomes: memory':<40}{growth:5.2f}x  (target {GROWTH_TARGET}x)")
    yield growth <= GROWTH_TARGET


if __name__ == "__main__":
    sys.exit(not all(list(benchmark())))
