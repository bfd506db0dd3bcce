"""Timing for benchmarks: each figure is a ratio to a baseline measured in the same run."""

import time
from statistics import median


def compare(name, subject, baseline, *, target=None, runs=15, prepare=lambda: None):
    """Print one row, and return whether the ratio of the medians is within `target`.

    The two take turns to go first, so that a busy machine slows both alike. `prepare` runs,
    untimed, before each pair.
    """
    ours, theirs = [], []
    for run in range(runs):
        prepare()
        turns = [(subject, ours), (baseline, theirs)]
        for action, times in reversed(turns) if run % 2 else turns:
            times.append(seconds(action))
    return report(name, median(ours), median(theirs), target)


def report(name, subject_seconds, baseline_seconds, target=None):
    ratio = subject_seconds / baseline_seconds
    met = target is None or ratio <= target
    outcome = "no target" if target is None else f"target {target:g}x, {'met' if met else 'MISSED'}"
    times = f"{subject_seconds * 1000:8.1f} ms / {baseline_seconds * 1000:7.1f} ms"
    print(f"{name:<40}{times} = {ratio:5.2f}x  ({outcome})", flush=True)
    return met


def seconds(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began
