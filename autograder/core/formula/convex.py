"""The point of a convex hull that is nearest the origin (Wolfe's method)."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeVar

from autograder.core.formula.linear_system import Row, combination, inner, solve_linear, whole_multiple
from autograder.core.formula.values import Undefined

Corner = TypeVar("Corner")

MOST_ROUNDS = 2000


def nearest_to_origin(
    lowest: Callable[[Row], tuple[Corner, Row]], dimension: int
) -> tuple[list[Fraction], list[tuple[Corner, Fraction]]]:
    """The nearest point, and the corners that it is a weighted mean of.

    `lowest` names the hull's corner that lies lowest along a direction, and gives its coordinates. Every round ends
    nearer than the last, so no set of corners comes twice.
    """
    corners = [lowest([0] * dimension)]
    weights = [Fraction(1)]
    for _ in range(MOST_ROUNDS):
        point = combination(weights, [place for _, place in corners])
        corner = lowest(whole_multiple(point))
        if inner(point, corner[1]) >= inner(point, point):
            return point, [(name, weight) for (name, _), weight in zip(corners, weights, strict=True)]
        corners, weights = [*corners, corner], [*weights, Fraction(0)]
        while weights != (aim := _nearest_in_plane([place for _, place in corners])):
            # Move towards the aim until a weight reaches zero, and drop that corner.
            pairs = list(zip(weights, aim, strict=True))
            share = min((now / (now - then) for now, then in pairs if then < 0), default=Fraction(1))
            moved = [now + share * (then - now) for now, then in pairs]
            corners = [each for each, weight in zip(corners, moved, strict=True) if weight]
            weights = [weight for weight in moved if weight]
            if share == 1:
                break
    raise Undefined(f"the search did not end in {MOST_ROUNDS} rounds")


def _nearest_in_plane(places: Sequence[Row]) -> list[Fraction]:
    """Find the point of these corners' plane that is nearest the origin, as weights of any sign that add up to 1."""
    solved = solve_linear([[inner(a, b) + 1 for b in places] for a in places], [[1]] * len(places))
    assert solved is not None  # a corner is added only from outside the plane of the others
    scale = sum(row[0] for row in solved)
    return [row[0] / scale for row in solved]
