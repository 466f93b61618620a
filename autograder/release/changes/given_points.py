"""Read the points that a person gives, and refuse a list of marks for its faults."""

import re
from collections.abc import Sequence
from fractions import Fraction

from autograder.core.errors import StaffError
from autograder.render.points import points_text

_POINTS = re.compile(r"[0-9]{1,6}([.,][0-9]{0,15})?|[.,][0-9]{1,15}")
_MOST_FAULTS = 10


def read_points(text: str, most: Fraction) -> Fraction:
    if _POINTS.fullmatch(text):
        points = Fraction(text.replace(",", "."))
        if points == Fraction(points_text(most)):  # 1.67 is all of 5/3
            return most
        if points <= most:
            return points
    raise StaffError(f"the points should be a number from 0 to {points_text(most)}, not {text[:40]!r}.")


def refusal_of(faults: Sequence[str]) -> StaffError:
    more = [f"... and {len(faults) - _MOST_FAULTS} more."] if len(faults) > _MOST_FAULTS else []
    return StaffError("\n  ".join([*faults[:_MOST_FAULTS], *more, "No mark was recorded."]))
