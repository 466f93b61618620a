"""Decide, from its formula, whether a part is judged relatively or to three decimals.

A small product or probability keeps its significant digits through the working, so it is judged relatively.
A difference of rounded values loses them, and shares that sum to 1 are rounded together: both get three decimals.
"""

import math
from collections.abc import Sequence
from decimal import Decimal
from random import Random

from autograder.core.copying import replace
from autograder.core.formula.arithmetic import FAST
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.operations import OPERATIONS
from autograder.core.formula.tree import ENTRYWISE, WRAPPERS, Tree, names_in
from autograder.core.formula.values import (
    Number,
    Value,
    alternatives,
    decimal_places,
    map_numbers,
    numbers_in,
    shape_of,
    single,
)
from autograder.core.kinds import kind_of
from autograder.core.problem.model import Step, upstream
from autograder.core.problem.tolerance import ABSOLUTE, LEAST_SHARE, RELATIVE, Tolerance
from autograder.solver.work import Work

SMALL = 0.2  # from here up, three decimals are as strict as the relative rule
_USUAL = 0.002  # what the default rule allows
_STUDENTS = 8
_SAFETY = 1.5  # so few students do not meet the worst roundings


def with_rounding_rules(steps: Sequence[Step], work: Work) -> list[Step]:
    """Give a rule to each asked number, vector or matrix whose author has set no tolerance."""
    working = _Working(steps, work)
    return [
        replace(step, tolerance=dict(working.rule_for(step)))
        if step.label and step.rules >= 2 and kind_of(step).rounded and step.tolerance in ({}, RELATIVE)
        else step
        for step in steps
    ]


class _Working:
    def __init__(self, steps: Sequence[Step], work: Work) -> None:
        self._steps = {step.id: step for step in steps}
        self._defined = work.steps  # which already know their inputs
        self._keys = {step.id: single(work.valid[step.id][0]) for step in steps}
        self._results: dict[tuple[str, bool], list[Value]] = {}

    def rule_for(self, step: Step) -> Tolerance:
        try:
            return self._rule_for(step)
        except OverflowError:  # numbers too large for a float have no decimals to lose
            return step.tolerance

    def _rule_for(self, step: Step) -> Tolerance:
        key, is_open = self._keys[step.id], not step.tolerance
        if shape_of(key) is None or not list(numbers_in(key)):
            return step.tolerance
        has_small, is_ratio = _has_small(key), self._is_ratio_of_shares(step)
        if is_open and (_are_shares(key) or self._is_difference(step.formula)):
            rule = ABSOLUTE if has_small or is_ratio else {}
        elif not has_small:
            # The rule still says how the small values on the way are rounded.
            uses_small = any(_has_small(self._keys[each.id]) for each in self._upstream(step))
            rule = RELATIVE if uses_small or is_ratio else step.tolerance
        else:
            spreads = [(size, spread) for size, spread in self._spreads(step, carried=False) if size < SMALL]
            cancels = any(spread >= 0.001 and spread > 2 * LEAST_SHARE * size for size, spread in spreads)
            rule = ABSOLUTE if is_open and cancels else {**RELATIVE, **_room(spreads, LEAST_SHARE, _USUAL)}
        if is_ratio and (spreads := [each for each in self._spreads(step, carried=True) if each[1] > _USUAL]):
            room = _room(spreads, 0, max(spread for _, spread in spreads))
            rule = {**rule, **room, "share": max(room["share"], rule.get("share", "0"), key=float)}
        return rule

    def _upstream(self, step: Step) -> list[Step]:
        return upstream(self._defined, [self._defined[step.id]])

    def _operands(self, tree: Tree, operation: str) -> list[list[float]]:
        """The sizes of the numbers on each side, where this is a formula's last operation."""
        name = tree[0].removeprefix(ENTRYWISE) if isinstance(tree, list) else ""
        if name in (*WRAPPERS, "given", "abs", "any_of", "vec"):
            return self._operands(tree[1 if name in ("any_of", "vec") else -1], operation)
        sides = tree[1:] if name == operation else ()
        return [[abs(float(number)) for number in numbers_in(evaluate(side, self._keys))] for side in sides]

    def _is_difference(self, tree: Tree) -> bool:
        """Whether a formula subtracts two values that are rounded to three decimals."""
        sides = self._operands(tree, "sub")
        are_fractional = all(any(size % 1 and size >= 0.1 for size in side) for side in sides)
        return are_fractional and any(_places(size) >= 3 for side in sides for size in side)

    def _is_ratio_of_shares(self, step: Step) -> bool:
        """Whether it divides a value below 1 by a larger one, as Bayes' rule does. That magnifies their rounding."""
        top, bottom = self._operands(step.formula, "div") or ([], [])
        return bool(top and bottom) and SMALL * min(bottom) <= max(top) <= min(bottom) < 1

    def _spreads(self, step: Step, *, carried: bool) -> list[tuple[float, float]]:
        """For each entry of the key but zeros, its size and how far honest rounding can move it."""
        for each in (*self._upstream(step), step):
            if (each.id, carried) not in self._results:
                self._results[each.id, carried] = self._worked(each.id, carried)
        keys = list(numbers_in(self._keys[step.id]))
        results = [list(numbers_in(each)) for each in self._results[step.id, carried]]
        # A key that is written out, such as 0.029, may itself be a rounding.
        least = 0.0005 if _is_written_out(step.formula) and max(map(_places, keys)) == 3 else 0
        return [
            (abs(key), max([least, *(_SAFETY * abs(each[at] - key) for each in results if len(each) == len(keys))]))
            for at, key in enumerate(map(float, keys))
            if key
        ]

    def _worked(self, name: str, carried: bool) -> list[Value]:
        """What a step comes to for students whose every result is as far out as rounding can put it.

        With `carried`, the rounding of earlier parts is left out, since the marker works from what was typed there.
        """
        step, results = self._steps[name], []
        inputs = {
            each: [self._keys[each]] * _STUDENTS
            if carried and self._steps[each].label
            else self._results[each, carried]
            for each in names_in(step.formula, "ref")
        }
        for seed in range(_STUDENTS):
            student = _Student(
                {each: values[seed] for each, values in inputs.items()}, Random(f"{name} {seed}") if seed else None
            )
            try:
                results.append(single(alternatives(student.value(step.formula))[0]))
            except (ArithmeticError, TypeError):  # as where a share is rounded to more than 1
                results.append(self._keys[name])
            if not student.has_rounded and all(len(set(values)) == 1 for values in inputs.values()):
                return results * _STUDENTS
        return results


def _room(spreads: list[tuple[float, float]], least: Number, most: float) -> dict[str, str]:
    """The allowance for rounding on the way, where it is over the `least` share of the key."""
    share = min(max((spread / size for size, spread in spreads), default=0), 0.1)
    return {"share": f"{share:.2g}", "most": f"{most:.2g}"} if share > least else {}


class _Student:
    """Works out a formula, and rounds each result up or down as the `coin` falls; with none, always up."""

    def __init__(self, values: dict[str, Value], coin: Random | None) -> None:
        self._values, self._coin = values, coin
        self.has_rounded = False

    def value(self, tree: Tree) -> Value:
        if not isinstance(tree, list) or tree[0] not in OPERATIONS:
            leaf = evaluate(tree, self._values)
            never_ends = isinstance(tree, list) and tree[0] == "num" and decimal_places(leaf) is None
            return self._rounded(leaf) if never_ends else leaf
        match tree:  # short cuts, where nothing that is skipped would be rounded or used
            case ["any_of", first, *_]:
                return self.value(first)
            case ["item", ["ref", _], int()]:
                return evaluate(tree, self._values)
        operation = OPERATIONS[tree[0]]
        operands: list[Value] = []

        def operand(branch: Tree) -> Value:
            operands.append(found := self.value(branch))
            return found

        arguments = (operand, *tree[1:]) if operation.lazy else map(operand, tree[1:])
        result = operation.compute(FAST, *arguments)
        if any(result is each for each in operands) or not any(map(_places_kept, numbers_in(result))):
            return result
        seen = set(map(_size, numbers_in(tuple(operands))))  # a value that is only passed on is not rounded again
        return map_numbers(lambda number: number if _size(number) in seen else self._rounded(number), result)

    def _rounded(self, number: Number) -> Number:
        if not (places := _places_kept(number)):
            return number
        self.has_rounded = True
        direction = 1 if self._coin is None or self._coin.random() < 0.5 else -1
        return float(number) + direction * 10.0**-places / 2


def _size(number: Number) -> tuple[int, int]:
    """A number without its sign, in a form that is far quicker to hash and compare than a fraction."""
    top, bottom = number.as_integer_ratio()
    return abs(top), bottom


def _places_kept(number: Number) -> int | None:
    """The decimals that a student rounds a number to, or None where it needs no rounding."""
    if not (size := abs(float(number))):
        return None
    places = max(3, 2 - math.floor(math.log10(size)))
    return places if _places(number) > places else None


def _places(number: Number) -> float:
    if isinstance(number, float):
        return 0 if number.is_integer() else -int(Decimal(repr(number)).as_tuple().exponent)
    places = decimal_places(number)
    return math.inf if places is None else places


def _has_small(value: Value) -> bool:
    return any(0 < abs(float(number)) < SMALL for number in numbers_in(value))


def _is_written_out(tree: Tree) -> bool:
    if isinstance(tree, list) and tree[0] in ("vec", "neg"):
        return all(map(_is_written_out, tree[1:]))
    return not isinstance(tree, list) or tree[0] == "num"


def _are_shares(value: Value) -> bool:
    """Whether a vector, or each row of a matrix, is of shares that sum to 1."""
    if len(shape_of(value) or ()) == 2:
        return all(map(_are_shares, value))
    shares = list(numbers_in(value))
    return len(shares) > 1 and min(shares) >= 0 and math.isclose(sum(shares), 1)
