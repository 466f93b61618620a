"""Divide a total into whole or half points, in proportion to weights."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from math import ceil, floor

from autograder.core.copying import replace
from autograder.core.problem.model import Step

HALF = Fraction(1, 2)
_LEAST_FOR_WHOLE_POINTS = 2  # a smaller share is distorted too much by rounding to a whole point


def apportion(
    total: Fraction, weights: Sequence[Fraction], likeness: Sequence[Hashable] = (), least: Sequence[Fraction] = ()
) -> list[Fraction] | None:
    """Share out the total by largest remainder, or return None where it has too few half points.

    Every share with any weight gets its `least`, by default half a point. Equal weights get equal points if they can,
    or else those of one `likeness` do. Whole points are preferred where every share is large.
    """
    least = [
        (each if weight else Fraction(0)) for each, weight in zip(least or [HALF] * len(weights), weights, strict=True)
    ]
    if total % HALF or total < sum(least) or not any(weights):
        return None
    quotas = _quotas(total, weights, least)
    if not any(quota % HALF for quota in quotas):
        return quotas
    is_large = min(filter(None, quotas)) >= _LEAST_FOR_WHOLE_POINTS and total.denominator == 1
    units = [Fraction(1), HALF] if is_large else [HALF]
    alike: list[Sequence[Hashable]] = [quotas, *([list(zip(quotas, likeness, strict=True))] if likeness else [])]
    ways = [(unit, groups) for groups in (*alike, range(len(quotas))) for unit in units]
    found = (_rounded(total, quotas, unit, groups) for unit, groups in ways)
    return next(each for each in found if each and all(a >= b for a, b in zip(each, least, strict=True)))


def _quotas(total: Fraction, weights: Sequence[Fraction], least: Sequence[Fraction]) -> list[Fraction]:
    """Exact shares, where any that falls short is raised to its least at the others' cost."""
    raised: set[int] = set()
    while True:
        rest = sum(weight for place, weight in enumerate(weights) if place not in raised)
        scale = (total - sum(least[place] for place in raised)) / rest
        quotas = [least[place] if place in raised else weight * scale for place, weight in enumerate(weights)]
        if not (short := {place for place, quota in enumerate(quotas) if quota < least[place]}):
            return quotas
        raised |= short


def _rounded(
    total: Fraction, quotas: Sequence[Fraction], unit: Fraction, groups: Sequence[Hashable]
) -> list[Fraction] | None:
    """Round each group's quotas all up or all down, so that they make the total and the largest remainders go up."""
    shares = [floor(quota / unit) * unit for quota in quotas]
    members: dict[Hashable, list[int]] = {}
    for place, group in enumerate(groups):
        if shares[place] != quotas[place]:
            members.setdefault(group, []).append(place)
    # By the number of places rounded up: the most remainder that they can have between them, and which they are.
    best: dict[int, tuple[Fraction, list[int]]] = {0: (Fraction(0), [])}
    for places in members.values():
        gain = sum(quotas[place] - shares[place] for place in places)
        for count, (remainder, chosen) in list(best.items()):
            more = count + len(places)
            if more not in best or remainder + gain > best[more][0]:
                best[more] = remainder + gain, chosen + places
    if (spare := int((total - sum(shares)) / unit)) not in best:
        return None
    for place in best[spare][1]:
        shares[place] += unit
    in_order = [share for _, share in sorted(zip(quotas, shares, strict=True))]
    return shares if in_order == sorted(in_order) else None


def least_points(steps: Sequence[Step]) -> Fraction:
    """The smallest total that gives every part with any weight half a point."""
    return HALF * sum(bool(step.points) for step in steps)


def next_half(points: Fraction) -> Fraction:
    return ceil(points / HALF) * HALF


def with_round_points(steps: Sequence[Step], total: Fraction) -> tuple[Step, ...]:
    """The steps with the total divided among them in whole or half points.

    Where there are too few, a table's cells share the table's points. Where there are too few even so, every part has
    its exact share. Such parts are marked `shares_points`, so that a sheet prints only what they have together.
    """
    is_exact = False
    for by_table in (False, True):
        groups: dict[Hashable, list[Step]] = {}
        for step in steps:
            groups.setdefault((step.cell.table,) if by_table and step.cell else step.id, []).append(step)
        weights = [sum((step.points for step in group), Fraction(0)) for group in groups.values()]
        # `gain.Wind` and `gain.Sky` are alike.
        if shares := apportion(total, weights, [group[0].id.partition(".")[0] for group in groups.values()]):
            break
    else:
        shares, is_exact = [weight * total / (sum(weights) or 1) for weight in weights], True
    rounded = {}
    for group, weight, share in zip(groups.values(), weights, shares, strict=True):
        points = [step.points * share / (weight or 1) for step in group]
        is_shared = is_exact or any(each % HALF for each in points)
        for step, own in zip(group, points, strict=True):
            spec = step.spec | {"shares_points": True} if is_shared and step.label else step.spec
            rounded[step.id] = replace(step, points=own, spec=spec)
    return tuple(rounded[step.id] for step in steps)
