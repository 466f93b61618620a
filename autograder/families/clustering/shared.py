"""What the clustering families share: comparing distances exactly, and a plot of numbered points."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from autograder.authoring import Points, plots

Coordinates = Sequence[Fraction | int]


def remoteness(a: Coordinates, b: Coordinates, distance: str) -> Any:
    """The Manhattan distance, or the square of the Euclidean one, which ranks points alike with no root to round."""
    return sum(abs(p - q) if distance == "manhattan" else (p - q) ** 2 for p, q in zip(a, b, strict=True))


def numbered_points(x: Sequence[Sequence[Fraction]]) -> Points:
    return Points(tuple(map(plots.plane, x)), labels=tuple(map(str, range(1, len(x) + 1))))
