"""Lay out the dots and ticks of the report's plots."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.release.report.findings import Part

LEFT, RIGHT, TOP, BOTTOM = 46, 404, 12, 232


@dataclass(frozen=True)
class Dot:
    part: Part
    x: float
    y: float
    is_named: bool


@dataclass(frozen=True)
class Scatter:
    dots: tuple[Dot, ...]
    across: tuple[tuple[float, str], ...]  # each tick's place and text
    up: tuple[tuple[float, str], ...]


def scatter(parts: Sequence[Part]) -> Scatter | None:
    """Discrimination against the share of the points earned. A dot is named where its name would be legible."""
    known = [(each, each.share, each.discrimination) for each in parts]
    plotted = [(part, share, height) for part, share, height in known if share is not None and height is not None]
    if not plotted:
        return None
    lowest = min(0, math.floor(4 * min(height for *_, height in plotted)))

    def across(share: float) -> float:
        return round(LEFT + share * (RIGHT - LEFT), 1)

    def up(height: float) -> float:
        return round(BOTTOM - (4 * height - lowest) / (4 - lowest) * (BOTTOM - TOP), 1)

    places = [(across(share), up(height)) for _, share, height in plotted]
    dots: list[Dot] = []
    for (part, *_), (x, y) in zip(plotted, places, strict=True):
        covers_dot = any(0 < other_x - x < 26 and abs(other_y - y) < 9 for other_x, other_y in places)
        covers_name = any(dot.is_named and abs(dot.x - x) < 22 and abs(dot.y - y) < 12 for dot in dots)
        dots.append(Dot(part, x, y, not covers_dot and not covers_name))
    return Scatter(
        tuple(dots),
        tuple((across(step / 4), f"{25 * step}%") for step in range(5)),
        tuple((up(step / 4), f"{step / 4:g}".replace("-", "−")) for step in range(lowest, 5)),
    )
