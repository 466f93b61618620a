"""An expression in the part's variables, right in any equivalent form."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import Any

from autograder.formula.evaluate import evaluate
from autograder.formula.plain import plain
from autograder.formula.polynomial import NotPolynomial, Polynomial, expand, polynomial_tree
from autograder.formula.reader import Unreadable
from autograder.formula.reader.readings import normalised, readings
from autograder.formula.reader.working import members
from autograder.formula.text import listing
from autograder.formula.tree import Expr, Tree, names_in, tree_of
from autograder.formula.values import Number, Undefined, Value
from autograder.grading.kinds.base import RIGHT, WRONG, Kind, Match, Reading
from autograder.grading.kinds.shared import (
    has_decimals,
    has_floats,
    is_number,
    match_all,
    match_number,
    no_value,
    notation_of,
)
from autograder.grading.tolerance import within
from autograder.problem.model import Step

SAMPLE_COUNT = 48
_SPREADS = (1, 3, 10, 40)


def variables_of(step: Step) -> tuple[str, ...]:
    return tuple(step.spec.get("variables") or ("x1", "x2"))


def match_coefficients(typed: Polynomial, key: Polynomial, step: Step) -> Match:
    zero = Fraction(0)
    return match_all([match_number(typed.get(powers, zero), key.get(powers, zero), step) for powers in typed | key])


@lru_cache(maxsize=64)
def sample_points(variables: tuple[str, ...]) -> list[dict[str, Fraction]]:
    """Fixed points at several scales, so that each piece of abs() or sign() is met.

    A third are positive in every variable, for logarithms and roots. The prime denominator keeps them off the kinks.
    """
    points, state = [], 1
    for index in range(SAMPLE_COUNT):
        point = {}
        for name in variables:
            state = state * 48271 % 2147483647
            size = Fraction(state // 2 % 1008 + 1, 1009) * _SPREADS[index % len(_SPREADS)]
            point[name] = -size if index % 3 and state % 2 else size
        points.append(point)
    return points


def _value_at(tree: Tree, point: dict[str, Fraction]) -> Number | None:
    try:
        value = evaluate(tree, variables=point)
    except Undefined:
        return None
    return value if is_number(value) else None


def _match_samples(typed: Tree, key: Tree, step: Step) -> Match:
    pairs = []
    for point in sample_points(variables_of(step)):
        if (wanted := _value_at(key, point)) is not None:
            pairs.append((_value_at(typed, point), wanted))
    # Forms such as 2 ln x and ln x^2 have different domains, so some points may be missing, but not most of them.
    both = [(value, wanted) for value, wanted in pairs if value is not None]
    if not both or 3 * len(both) < len(pairs):
        return WRONG
    return RIGHT if all(_agree(value, wanted, step) for value, wanted in both) else WRONG


def _agree(value: Number, wanted: Number, step: Step) -> bool:
    """A value at a sample point is not something that a student rounded, so the default is 0.2%, or 0.002."""
    error, size = abs(Fraction(value) - Fraction(wanted)), abs(Fraction(wanted))
    if error <= max(size, 1) / 10**9:
        return True
    return within(value, wanted, step.tolerance) or (not step.tolerance and error <= size / 500)


class ExpressionKind(Kind):
    def hint(self, step: Step) -> str:
        return f"an expression in {listing(list(variables_of(step)))}"

    def read(self, text: str, step: Step) -> Reading:
        variables = variables_of(step)
        refusal = Unreadable(f"This part needs {self.hint(step)}.")
        for tree in readings(members(normalised(text), variables)[-1], notation_of(step, variables), (False,)):
            if isinstance(tree, Unreadable):
                refusal = tree
                continue
            try:
                if (value := _expression(tree, variables)) is not None:
                    return Reading(value, plain(tree), not has_decimals(tree))
            except Undefined as reason:
                refusal = no_value(reason)
        raise refusal

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        typed, key = tree_of(reading.value), tree_of(target)
        try:
            return match_coefficients(expand(typed, variables_of(step)), expand(key, variables_of(step)), step)
        except Undefined:
            return _match_samples(typed, key, step)

    def write(self, value: Value, step: Step) -> str:
        try:
            tree = polynomial_tree(expand(tree_of(value), variables_of(step)), variables_of(step))
        except NotPolynomial:
            tree = tree_of(value)
        if has_floats([tree]) and step.exact is not None and step.key and evaluate(step.key[0]) == value:
            return plain(step.exact)
        return plain(tree)

    def to_json(self, value: Value, step: Step) -> Any:
        return self.write(value, step)


def _expression(tree: Tree, variables: tuple[str, ...]) -> Value | None:
    """The tree as a value of this kind, or None where it is a list. Raises `Undefined` where it has no value at all."""
    reason = None
    for point in sample_points(variables):
        try:
            value = evaluate(tree, variables=point)
        except Undefined as error:
            reason = reason or error
            continue
        if not is_number(value):
            return None
        return Expr(tree) if names_in(tree, "var") else value
    raise reason or Undefined("it has no value")
