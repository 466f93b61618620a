"""The processor time that each bank entry takes to draw, screen and solve one variant."""

from __future__ import annotations

import time
from collections.abc import Iterator
from statistics import mean

from measuring import duration

from autograder.bank import list_bank, load_problem
from autograder.release.workers import collect_garbage_rarely

MOST_SECONDS = 0.1


def _seconds_each(name: str, variants: int) -> float:
    """The mean, since a class pays for the variants that need many draws too."""
    source = load_problem(name)
    source.issue(0)  # loads the family and sympy
    start = time.process_time()
    for seed in range(1, variants + 1):
        source.issue(seed)
    return (time.process_time() - start) / variants


def _row(name: str, seconds: float) -> tuple[str, str, str]:
    return name, duration(seconds), "yes" if seconds < MOST_SECONDS else "**no**"


def issuing_rows(variants: int) -> Iterator[tuple[str, str, str]]:
    """The mean over every drawn entry, and then each entry, slowest first: its time, and whether that meets the aim."""
    collect_garbage_rarely()  # as `build` does
    times = {entry.name: _seconds_each(entry.name, variants) for entry in list_bank() if entry.random}
    yield _row(f"the mean of all {len(times)} drawn entries", mean(times.values()))
    for name in sorted(times, key=times.__getitem__, reverse=True):
        yield _row(f"`{name}`", times[name])
