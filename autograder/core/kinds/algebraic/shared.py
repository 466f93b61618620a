"""Compare formulas in a part's variables: by their coefficients, or else by their values at fixed points."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import TypeAlias

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.polynomial import Polynomial, degree, expand
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.tree import Tree, walk
from autograder.core.formula.values import Undefined
from autograder.core.kinds.base import Match, Reading
from autograder.core.kinds.numeric.shared import match_all, match_number, no_value
from autograder.core.problem.model import Step
from autograder.core.problem.tolerance import Tolerance, within

Point: TypeAlias = dict[str, Fraction]

SAMPLE_COUNT = 48
DOMAIN_SAMPLE_COUNT = 12
MAX_KINKS = 12  # looked at in each formula
_ZERO = Fraction(0)
_SPREADS = (1, 3, 10, 40)
_BESIDE = Fraction(23, 1009)  # far enough from a kink that rounded coefficients do not move it past the point


def variables_of(step: Step) -> tuple[str, ...]:
    return tuple(step.spec.get("variables") or ("x1", "x2"))


def first_reading(trees: Iterable[Tree | Unreadable], fit: Callable[[Tree], Reading | None], needed: str) -> Reading:
    """Read the first tree that `fit` takes. Otherwise raise the last refusal, or say what is `needed`."""
    refusal = None
    for tree in trees:
        try:
            if isinstance(tree, Unreadable):
                refusal = tree
            elif reading := fit(tree):
                return reading
        except Undefined as reason:
            refusal = no_value(reason)
    raise refusal or Unreadable(needed)


def match_coefficients(typed: Polynomial, key: Polynomial, step: Step) -> Match:
    return match_all([match_number(typed.get(powers, _ZERO), key.get(powers, _ZERO), step) for powers in typed | key])


@lru_cache(maxsize=64)
def sample_points(variables: tuple[str, ...]) -> list[Point]:
    """Points at several scales. A third are positive in every variable, for logarithms and roots."""
    points, state = [], 1
    for index in range(SAMPLE_COUNT):
        point = {}
        for name in variables:
            state = state * 48271 % 2147483647
            # The prime denominator keeps the points off the places where sign() jumps.
            size = Fraction(state // 2 % 1008 + 1, 1009) * _SPREADS[index % len(_SPREADS)]
            point[name] = -size if index % 3 and state % 2 else size
        points.append(point)
    return points


def _beside_kinks(tree: Tree, variables: tuple[str, ...]) -> Iterator[Point]:
    """A point on each side of where sign() or abs() turns. Scattered points could miss a kink that is slightly off."""
    start = sample_points(variables)[4]
    for node in islice((node for node in walk(tree) if node[0] in ("sign", "abs")), MAX_KINKS):
        try:
            inside = expand(node[1], variables, max_degree=1)
        except Undefined:
            continue
        if degree(inside) != 1 or (height := _value_at(node[1], start)) is None:
            continue
        slopes = {variables[powers.index(1)]: Fraction(number) for powers, number in inside.items() if any(powers)}
        steepest = max(slopes, key=lambda name: abs(slopes[name]))
        for side in (_BESIDE, -_BESIDE):
            yield start | {steepest: start[steepest] - height / slopes[steepest] + side}


def _value_at(tree: Tree, point: Mapping[str, Fraction | float]) -> Fraction | None:
    try:
        value = evaluate(tree, variables=point)
    except Undefined:
        return None
    return Fraction(value) if isinstance(value, (Fraction, float)) else None


def _values_at(tree: Tree, points: Iterable[Point]) -> list[tuple[Point, Fraction]]:
    return [(point, value) for point in points if (value := _value_at(tree, point)) is not None]


@lru_cache(maxsize=64)
def _key_values(written: str, variables: tuple[str, ...]) -> list[tuple[Point, Fraction]]:
    """A key's values at the points that every answer is tried on. It is given as JSON, to be cached."""
    key = json.loads(written)
    return _values_at(key, [*sample_points(variables), *_beside_kinks(key, variables)])


def agree(typed: Tree, key: Tree, variables: tuple[str, ...], tolerance: Tolerance) -> bool:
    keys = _key_values(json.dumps(key), variables) + _values_at(key, _beside_kinks(typed, variables))
    # By default a value may be 0.2% out, which is what coefficients rounded to three decimals cause. Near zero
    # that share is of 1, or of the key's largest value where that is less.
    share = Fraction(1, 10**9 if tolerance else 499)
    floor = min(Fraction(1), max((abs(wanted) for _, wanted in keys), default=Fraction(0))) or Fraction(1, 10**6)
    missing = 0
    for point, wanted in keys:
        value = _value_at(typed, point)
        if value is None:
            # Forms such as 2 ln x and ln x^2 have different domains, so some points may be missing, but not most.
            missing += 1
            if 4 * missing > 3 * len(keys):
                return False
        elif abs(value - wanted) > share * max(abs(wanted), floor) and not within(value, wanted, tolerance):
            return False
    return bool(keys)


@lru_cache(maxsize=64)
def _values_on_domain(written: str, variables: tuple[str, ...]) -> list[Fraction | None]:
    """A formula's values at points spread over a box, and never on its edge. Both are given as JSON, to be cached."""
    tree, domain = json.loads(written)
    values = []
    for index in range(1, DOMAIN_SAMPLE_COUNT + 1):
        # Each variable strides through its range at its own pace, so that no two move together.
        shares = (index * pow(389, place, 1009) % 1009 / 1009 for place in range(1, len(variables) + 1))
        places = zip(variables, domain, shares, strict=True)
        values.append(_value_at(tree, {name: low + (high - low) * share for name, (low, high), share in places}))
    return values


def agree_on_domain(typed: Tree, key: Tree, step: Step) -> bool:
    """Whether two formulas agree throughout the step's `domain`, or with `up_to_constant`, differ by a constant."""
    from statistics import median  # slow to load, and few sheets need it

    values, keys = (
        _values_on_domain(json.dumps([tree, step.spec["domain"]]), variables_of(step)) for tree in (typed, key)
    )
    pairs = [
        (value, wanted) for value, wanted in zip(values, keys, strict=True) if value is not None and wanted is not None
    ]
    # The logarithm of a long product may underflow at the far end of a range, so a few points may be missing.
    missing = len(keys) - keys.count(None) - len(pairs)
    if len(pairs) <= 3 * missing:
        return False
    if step.spec.get("up_to_constant"):
        typed_mean, key_mean = (sum(side, Fraction(0)) / len(pairs) for side in zip(*pairs, strict=True))
        pairs = [(value - typed_mean, wanted - key_mean) for value, wanted in pairs]
    # Rounded coefficients move a value by a share of its terms, which may cancel. So near zero, the share is of
    # the key's usual size.
    share, usual = Fraction(1, 10**9 if step.tolerance else 499), median(abs(wanted) for _, wanted in pairs)
    return all(
        abs(value - wanted) <= share * max(abs(wanted), usual)
        or (step.tolerance and within(value, wanted, step.tolerance))
        for value, wanted in pairs
    )
