"""How long each family takes to draw, screen and solve one variant."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator
from statistics import mean

from measuring import duration

from autograder.bank import list_bank, load_problem
from autograder.release.workers import collect_garbage_rarely


def _seconds_each(name: str, variants: int) -> float:
    """The mean, since a class pays for the variants that need many draws too."""
    source = load_problem(name)
    source.issue(0)  # loads the family and sympy
    times = []
    for seed in range(1, variants + 1):
        start = time.perf_counter()
        source.issue(seed)
        times.append(time.perf_counter() - start)
    return mean(times)


def issuing_rows(variants: int) -> Iterator[tuple[str, str, str]]:
    """Slowest first: the family, the time of its plainest bank entry, and its slowest other one."""
    collect_garbage_rarely()  # as `build` does
    families: dict[str, dict[str, float]] = defaultdict(dict)
    for entry in list_bank():
        if entry.random:
            families[entry.family][entry.name] = _seconds_each(entry.name, variants)
    plain = {family: times.pop(family if family in times else min(times)) for family, times in families.items()}
    for family in sorted(plain, key=plain.__getitem__, reverse=True):
        others = families[family]
        slowest = max(others, key=others.__getitem__, default="")
        yield f"`{family}`", duration(plain[family]), slowest and f"`{slowest}`: {duration(others[slowest])}"
