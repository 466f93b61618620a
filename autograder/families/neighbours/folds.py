"""Hold each fold out in turn, and classify its points from the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.core.errors import InputError
from autograder.core.formula.algorithms.neighbours import nearest, vote
from autograder.core.formula.arithmetic import FAST
from autograder.core.formula.values import Undefined
from autograder.families.neighbours.search import Coordinates, remoteness
from autograder.families.neighbours.voting import Voting


@dataclass(frozen=True)
class Trial:
    """One held-out point. Rows count from 1."""

    row: int
    fold: int
    label: str
    neighbours: list[int]  # nearest first
    classes: dict[int, tuple[str, ...]]  # by k: every class that a valid tie-break gives, the key's first


def trials(
    x: Sequence[Coordinates],
    y: Sequence[str],
    folds: Sequence[Sequence[int]],
    counts: Sequence[int],
    voting: Voting,
    hold_out: bool = True,
) -> list[Trial]:
    found = []
    for number, fold in enumerate(folds, 1):
        training = [row for row in range(1, len(x) + 1) if row not in fold or not hold_out]
        for row in fold:
            ranked = sorted((remoteness(x[row - 1], x[other - 1], voting.distance), other) for other in training)
            labelled = [(distance, y[other - 1]) for distance, other in ranked]
            try:
                classes = {k: _classes(labelled, k, voting) for k in counts}
            except Undefined as reason:
                raise InputError(f"data: around point {row}, {reason}.") from None
            found.append(Trial(row, number, y[row - 1], [other for _, other in ranked[: max(counts)]], classes))
    return found


def _classes(ranked: Sequence[tuple[int, str]], k: int, voting: Voting) -> tuple[str, ...]:
    """Tied points of one class are interchangeable, so no more of them are tried than there is room for."""
    last = ranked[k - 1][0]
    kept = [point for point in ranked[:k] if point[0] < last]
    room, seen = k - len(kept), Counter[str]()
    for distance, label in ranked[len(kept) :]:
        if distance > last:
            break
        seen[label] += 1
        if seen[label] <= room:
            kept.append((distance, label))
    distances, labels = zip(*kept, strict=True)
    neighbours = nearest(FAST, k, distances, voting.distance_ties)
    return vote(FAST, neighbours, labels, distances if voting.ties == "nearest" else None, voting.distance_ties).values


def missed(held_out: Sequence[Trial], k: int) -> frozenset[int]:
    """The points that the key's tie-breaks get wrong."""
    return frozenset(trial.row for trial in held_out if trial.classes[k][0] != trial.label)


def doubtful(held_out: Sequence[Trial], k: int) -> frozenset[int]:
    """The points that one valid tie-break gets right and another wrong."""
    return frozenset(trial.row for trial in held_out if len(trial.classes[k]) > 1 and trial.label in trial.classes[k])
