"""The report's statistics. NaN stands for a mark that is not there."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.float64]
FEWEST = 5  # students, for a correlation or a fitted line
_FLAT = 1e-9
_LONE_SPREADS = 3


@dataclass(frozen=True)
class Summary:
    mean: float
    deviation: float | None
    low: float
    lower_quartile: float
    median: float
    upper_quartile: float
    high: float


@dataclass(frozen=True)
class Outlier:
    members: tuple[int, ...]
    share: float
    expected: float
    z: float


def summarise(scores: Column) -> Summary:
    deviation = float(scores.std(ddof=1)) if len(scores) > 1 else None
    return Summary(float(scores.mean()), deviation, *map(float, np.percentile(scores, (0, 25, 50, 75, 100))))


def histogram(shares: Column, bins: int) -> list[int]:
    """Count the scores in bins. An edge belongs to the bin above it, and full marks to the last."""
    places = np.clip(np.floor(shares * bins + _FLAT), 0, bins - 1).astype(int)
    return [int(count) for count in np.bincount(places, minlength=bins)]


def discrimination(part: Column, totals: Column) -> float | None:
    """The correlation of a part's points with the rest of the sheet's. None where either does not vary."""
    known = ~np.isnan(part)
    if known.sum() < FEWEST:
        return None
    own, rest = (each - each.mean() for each in (part[known], totals[known] - part[known]))
    if min(own.std(), rest.std()) < _FLAT:
        return None
    return float(own @ rest / math.sqrt((own @ own) * (rest @ rest)))


def outliers(shares: Column, elsewhere: Column, groups: Sequence[Hashable]) -> list[Outlier]:
    """The groups that scored far from what a line through their marks `elsewhere` predicts, the furthest first."""
    known = np.flatnonzero(~np.isnan(shares) & ~np.isnan(elsewhere))
    if len(known) < FEWEST:
        return []
    design = np.column_stack([np.ones(len(shares)), elsewhere])
    expected = design @ np.linalg.lstsq(design[known], shares[known], rcond=None)[0]
    residuals = shares - expected
    spread = math.sqrt(float(residuals[known] @ residuals[known]) / (len(known) - 2))
    if spread < _FLAT:
        return []
    members = defaultdict(list)
    for row in map(int, known):
        members[groups[row]].append(row)
    shared = sum(len(rows) > 1 for rows in members.values())
    limit = max(_LONE_SPREADS, NormalDist().inv_cdf(1 - 0.005 / max(shared, 1)))
    found = []
    for rows in members.values():
        z = float(residuals[rows].mean()) * math.sqrt(len(rows)) / spread
        if abs(z) > limit if len(rows) > 1 else z < -_LONE_SPREADS:
            predicted = float(np.clip(expected[rows].mean(), 0, 1))
            found.append(Outlier(tuple(rows), float(shares[rows].mean()), predicted, z))
    return sorted(found, key=lambda each: -abs(each.z))
