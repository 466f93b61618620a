"""The numbers that a tolerance accepts, as the `value ± margin` bands that a quiz can hold."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from autograder.core.formula.values import Gap, Number, decimal_places, round_half_up
from autograder.core.problem.tolerance import (
    NEAR_CANCELLED_ZERO,
    NEAR_ZERO,
    RELATIVE,
    Tolerance,
    allowances,
    places_needed,
    within,
)

_NEARLY_ONE = 1 - Fraction(1, 7**7)


@dataclass(frozen=True)
class Band:
    centre: Fraction
    margin: Fraction = Fraction(0)
    open_top: bool = False  # its upper edge is wrong, as in the gap between two data points

    def holds(self, other: Band) -> bool:
        if self.open_top and other.centre + other.margin == self.centre + self.margin:
            return other.open_top and other.margin <= self.margin
        return abs(other.centre - self.centre) + other.margin <= self.margin

    def fits(self, places: int) -> bool:
        """Whether so many decimals can tell its numbers from wrong ones."""
        scale = 10**places
        if self.open_top or not self.margin:
            return all((number * scale).denominator == 1 for number in (self.centre, self.margin))
        # A band may widen to one unit where that is still a small share of its centre, as for a probability of 0.008.
        is_slight = 2 * self.margin * scale >= 1 and self.margin * 200 >= abs(self.centre)
        return self.margin * scale >= 2 or (is_slight and abs(self.centre) * scale >= 50) or not self.centre

    def rounded(self, places: int) -> list[Band]:
        """Closed bands in so many decimals, which hold every number of that length that this one does."""
        unit = Fraction(1, 10**places)
        centre = round_half_up(self.centre, places)
        if self.open_top:
            reach = round_half_up(self.margin, places)
            return [Band(centre, reach - unit), Band(centre - reach)]
        steps = math.ceil(self.margin / unit) if self.centre else math.floor(self.margin / unit)
        return [Band(centre, steps * unit)]

    def places(self) -> int:
        """Enough decimals that rounding moves an edge by a negligible share of the margin."""
        if not self.margin:
            return decimal_places(self.centre) or 0
        return max(0, math.ceil(-math.log10(self.margin))) + (8 if self.open_top else 4)


def bands_of(key: Number | Gap, tolerance: Tolerance, *, cancels: bool = False) -> list[Band]:
    """The band around the key, and then each rounding of the key that is right although it lies outside."""
    if isinstance(key, Gap):
        low, high = _tidy(key.low), _tidy(key.high)
        return [Band((low + high) / 2, (high - low) / 2, open_top=True)]
    centre = _tidy(key)
    bands = [Band(centre, _margin(key, tolerance, cancels))]
    for places in range(-len(str(int(abs(centre)))), max(4, places_needed(centre, RELATIVE))):
        unit = Fraction(10) ** -places
        for rounding in (math.floor(centre / unit) * unit, math.ceil(centre / unit) * unit):
            if within(rounding, key, tolerance, cancels=cancels):
                bands.append(Band(rounding))
    return without_repeats(bands)


def _margin(key: Number, tolerance: Tolerance, cancels: bool) -> Fraction:
    """How far from the key every number is right. The grader says which of the distances that it knows applies."""
    if tolerance.get("exact"):
        return Fraction(0)
    size = abs(_tidy(key))
    distances = [NEAR_ZERO, NEAR_CANCELLED_ZERO, size / 10, size / 1000, *allowances(_tidy(key), tolerance)]
    for distance in sorted(distances, reverse=True):
        # Just inside, at a number that never ends, which therefore is not right merely as a rounding.
        if within(Fraction(key) + distance * _NEARLY_ONE, key, tolerance, cancels=cancels):
            return distance
    return Fraction(0)


def without_repeats(bands: Iterable[Band]) -> list[Band]:
    kept: list[Band] = []
    for band in bands:
        if not any(earlier.holds(band) for earlier in kept):
            kept.append(band)
    return kept


def _tidy(number: Number) -> Fraction:
    """A float without its binary noise, so that 0.1 is a tenth."""
    return Fraction(f"{number:.15g}") if isinstance(number, float) else Fraction(number)
