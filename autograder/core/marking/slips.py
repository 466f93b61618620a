"""Trace a wrong answer to this sheet's own data: would one small slip in the right working give it?

Such an answer is evidence of honest work. It earns nothing itself, but what follows from it is paid.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.operations import CALCULATIONS
from autograder.core.formula.operations.selecting import kept
from autograder.core.formula.polynomial import expand
from autograder.core.formula.tree import ENTRYWISE, WRAPPERS, Symbolic, Tree, names_in
from autograder.core.formula.values import (
    Number,
    Undefined,
    Value,
    alternatives,
    decimal_places,
    decimal_text,
    map_numbers,
    numbers_in,
    shape_of,
    single,
)
from autograder.core.problem.model import Step

MOST_SLIPS = 150  # kept for each piece of a formula
MOST_WAYS = 12  # of working one step
_PASSED_THROUGH = ("vec", "neg", "abs", "min", "max", "item", "entry", "sum", "mean", "min_of", "max_of", "relu")
_MISCOUNTS = (1, -1, 2, -2, 10, -10)


def significant_digits(value: Value) -> int:
    """Count the digits in a number or array, without leading or trailing zeros. The more, the less it is luck."""
    return sum(len(_digits(number, _places(number)).strip("0")) for number in numbers_in(value))


def _places(number: Number) -> int:
    places = decimal_places(number)
    return 3 if places is None else min(places, 20)


def _digits(number: Number, places: int) -> str:
    return decimal_text(number, places).replace(".", "").lstrip("-0")


def is_miscopied(typed: Value, right: Value) -> bool:
    """Whether a number is the right one with two digits swapped, one digit out or the point moved."""
    if not isinstance(typed, Fraction) or not isinstance(right, (Fraction, float)) or typed * right <= 0:
        return False
    ours, theirs = _digits(right, _places(typed)), _digits(typed, _places(typed))
    moved = (_digits(right * Fraction(10) ** power, _places(typed)) for power in (-2, -1, 1, 2))
    if significant_digits(typed) > 1 and theirs in moved:
        return True
    ours, theirs = ours.zfill(len(theirs)), theirs.zfill(len(ours))
    differ = [place for place, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b]
    if len(differ) == 2 and differ[1] == differ[0] + 1:
        return sorted(ours) == sorted(theirs)
    is_one_out = len(differ) == 1 and abs(int(ours[differ[0]]) - int(theirs[differ[0]])) == 1
    return is_one_out or (len(differ) == 1 and significant_digits(typed) > 2)


def pieces_in_common(typed: Value, right: Value) -> int:
    """Count the entries, members or terms that an answer shares with the right one, if only one is wrong. Else 0."""
    ours, theirs = _pieces(right), _pieces(typed)
    return len(ours & theirs) if len(ours - theirs) <= 1 and len(theirs - ours) <= 1 else 0


def _pieces(value: Value, place: tuple[int, ...] = ()) -> set[object]:
    if isinstance(value, frozenset):
        return set(value)
    if isinstance(value, tuple):
        return {piece for index, entry in enumerate(value) for piece in _pieces(entry, (*place, index))}
    if isinstance(value, Symbolic):
        names = sorted(names_in(value.tree, "var"))
        terms = expand(value.tree, names).items()
        return {
            (*(each for each in zip(names, powers, strict=True) if each[1]), f"{float(size):.3g}")
            for powers, size in terms
        }
    return {(place, value if isinstance(value, str) else f"{float(value):.3g}")}


def _ways(tree: Tree) -> Iterator[Tree]:
    match tree:
        case ["any_of", *ways]:
            for way in ways:
                yield from _ways(way)
        case [name, *_, inner] if name in WRAPPERS:
            yield from _ways(inner)
        case _:
            yield tree


class Slips:
    """The values that a step comes to with one slip, in it or in the unanswered steps that it rests on.

    A slip drops an operation or a term, changes a sign, swaps two operands or takes the wrong one of several.
    With `miscounts`, it may also put a whole number out by one, two or ten.
    """

    def __init__(self, steps: Mapping[str, Step], typed: Mapping[str, Value], miscounts: bool) -> None:
        self._steps, self._miscounts = steps, miscounts
        self._right = dict(typed)
        self._wrong: dict[str, list[Value]] = {name: [] for name in typed}

    def of(self, step: Step, earlier: list[Step]) -> Iterator[tuple[Value, list[Value]]]:
        """Yield the right value and the slipped ones, for each valid way to work the step that has a value."""
        for each in earlier:
            if each.id not in self._right:
                try:
                    self._right[each.id], self._wrong[each.id] = self._traced(each.formula)
                except (Undefined, KeyError):  # it may be needed only by a mistake
                    continue
        for way in islice(_ways(step.formula), MOST_WAYS):
            with suppress(Undefined, KeyError):
                yield self._traced(way)

    def _value(self, tree: Tree) -> Value:
        return single(alternatives(evaluate(tree, self._right))[0])

    def _traced(self, tree: Tree) -> tuple[Value, list[Value]]:
        name = tree[0].removeprefix(ENTRYWISE) if isinstance(tree, list) else ""
        if name in (*WRAPPERS, "any_of"):
            return self._traced(tree[1] if name == "any_of" else tree[-1])
        if name == "ref":
            return self._right[tree[1]], self._wrong[tree[1]]
        if name == "when" and not isinstance(holds := self._value(tree[1]), tuple):
            return self._traced(tree[2] if holds else tree[3])
        if name == "where":
            return self._traced(kept(self._value, *tree[1:]))
        right = self._value(tree)
        if name not in CALCULATIONS and name not in _PASSED_THROUGH:
            return right, []
        try:
            operands = [self._traced(branch) for branch in tree[1:]]
        except Undefined:  # as in 0 log 0
            return right, []
        return right, list(islice(self._slipped(tree[0], right, operands), MOST_SLIPS))

    def _slipped(self, name: str, right: Value, operands: list[tuple[Value, list[Value]]]) -> Iterator[Value]:
        values = [value for value, _ in operands]
        yield from (value for value in values if shape_of(value) == shape_of(right))
        if self._miscounts and name in CALCULATIONS and isinstance(right, Fraction) and right.denominator == 1:
            yield from (right + error for error in _MISCOUNTS)
        ways = [values[::-1]] if len(values) == 2 else []
        for place, (value, wrong) in enumerate(operands):
            before, after = values[:place], values[place + 1 :]
            ways += [[*before, *after]] if len(values) > 2 and name != "vec" else []
            ways += [[*before, each, *after] for each in (map_numbers(lambda number: -number, value), *wrong)]
        for way in ways:
            inputs = {str(place): value for place, value in enumerate(way)}
            try:
                if (value := evaluate([name, *(["ref", place] for place in inputs)], inputs)) != right:
                    yield value
            except (Undefined, TypeError):  # the operands no longer fit
                continue
