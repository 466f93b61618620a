"""A number, vector or matrix that is picked from a lettered list. The step's formula and key stay numeric.

The step's `values` are the options as printed, in the order of the letters. A letter reads as its printed value, so
named mistakes and follow-through work as they do for a typed number.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from string import ascii_uppercase
from typing import Any

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.plain import plain
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.text import tex_text
from autograder.core.formula.tree import tree_of
from autograder.core.formula.values import Gap, Value, decimal_places, decimal_text, numbers_in, shape_of, single
from autograder.core.kinds.base import RIGHT, WRONG, Kind, Match, Reading
from autograder.core.kinds.numeric.matrix import MatrixKind
from autograder.core.kinds.numeric.number import NumberKind
from autograder.core.kinds.numeric.vector import VectorKind
from autograder.core.kinds.picked.choice import ChoiceKind
from autograder.core.kinds.picked.options import names_a_rival, options_of
from autograder.core.kinds.remarks import Remark
from autograder.core.problem.model import Step
from autograder.core.problem.tolerance import Tolerance, within

NAME = "numeric-choice"
DRIFT = Fraction(1, 100)  # how far rounding on the way may take a value from its option, as a share of it
_OPENING_LETTER = re.compile(r"\W*([A-Z]|[a-z](?! ?=))\b[).:= ]*")  # but "b = 2" gives a value
_TYPED: tuple[Kind, ...] = (NumberKind(), VectorKind(), MatrixKind())  # by the number of dimensions


def offering(step: Step, values: Sequence[Value], places: int) -> Step:
    """The step as multiple choice among these values, each printed to the same decimal places."""
    printed = [_printed(value, places) for value in values]
    spec = {name: value for name, value in step.spec.items() if name not in ("previous", "start", "finished")}
    spec |= {
        "options": list(ascii_uppercase[: len(values)]),
        "values": printed,
        "choices": [f"${_tex(each)}$" for each in printed],
    }
    return replace(step, kind=NAME, spec=spec, cell=None)


def is_near(option: Value, target: Value, tolerance: Tolerance, places: int) -> bool:
    """Whether a student who worked out `target` would take an option, printed to so many places, to be it."""
    if isinstance(target, Gap):
        return shape_of(option) == () and bool(target.low <= option < target.high)
    if shape_of(option) != shape_of(target):
        return False
    tolerance = {} if tolerance.get("exact") else tolerance
    # Both may have been rounded, and one of them on the way too.
    slack = Fraction(3 if places > 2 else 1, 2 * 10**places) if places > 1 else 0
    return all(
        -slack <= one - other <= slack or within(one, other, tolerance) or within(other, one, tolerance)
        for one, other in zip(numbers_in(option), numbers_in(target), strict=True)
    )


def distance(one: Value, other: Value) -> float:
    """The largest difference between two values' entries."""
    return max(abs(float(a - b)) for a, b in zip(numbers_in(one), numbers_in(other), strict=True))


def _printed(value: Value, places: int) -> Any:
    return [_printed(each, places) for each in value] if isinstance(value, tuple) else decimal_text(value, places)


def _value(printed: Any) -> Value:
    return tuple(map(_value, printed)) if isinstance(printed, list) else Fraction(printed)


def _tex(printed: Any) -> str:
    if not isinstance(printed, list):
        return str(printed)
    if not isinstance(printed[0], list):
        return "[" + r",\ ".join(printed) + "]"
    return r"\begin{bmatrix}" + r" \\ ".join(" & ".join(row) for row in printed) + r"\end{bmatrix}"


def _offered(step: Step) -> dict[str, Value]:
    return dict(zip(options_of(step), map(_value, step.spec["values"]), strict=True))


def _letter_for(target: Value, step: Step, *, strictly: bool = False) -> str | None:
    """The letter of the nearest option, if it is near enough to stand for the value.

    A student whose rounding has drifted a little still finds their option, unless it must be matched `strictly`.
    """
    offered = _offered(step)
    places = max(decimal_places(number) or 0 for value in offered.values() for number in numbers_in(value))
    is_worked_out = not (strictly or isinstance(target, Gap)) and places > 1
    tolerances = [step.tolerance, *([{"rel": str(DRIFT)}] if is_worked_out else [])]
    near = (letter for letter in offered if any(is_near(offered[letter], target, each, places) for each in tolerances))
    return min(near, key=lambda letter: distance(offered[letter], single(target)), default=None)


def _typed_kind(step: Step) -> Kind:
    return _TYPED[len(shape_of(_value(step.spec["values"][0])) or ())]


def _letter_beside(text: str, step: Step) -> str:
    """The letter of the value that was typed, if it is offered."""
    # A student's own check knows neither the key nor the tolerance.
    keyless = replace(step, key=[tree_of(_value(step.spec["values"][0]))], tolerance={})
    try:
        return _letter_for(_typed_kind(step).parse(text, keyless).value, keyless, strictly=True) or ""
    except Unreadable:
        return ""


class NumericChoiceKind(ChoiceKind):
    may_be_approximate = True
    public_spec = ("options", "values", "log_base", "decimal", "rules", "units")

    def parse(self, text: str, step: Step) -> Reading:
        """Read a letter, the value that is printed beside one, or both where they agree."""
        offered = _offered(step)
        try:
            letter = super().parse(text, step).shown
        except Unreadable:
            opening = _OPENING_LETTER.match(text)
            named = opening[1].upper() if opening and opening[1].upper() in offered else ""
            letter = _letter_beside(text[opening.end() :] if opening and named else text, step)
            if not letter or named not in ("", letter):
                raise
        return Reading(offered[letter], letter)

    def offers_another(self, remark: Remark, reading: Reading, step: Step) -> bool:
        return names_a_rival(remark, [reading.shown], step) or Kind.offers_another(self, remark, reading, step)

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        if isinstance(target, Gap):
            return RIGHT if is_near(reading.value, target, {}, 0) else WRONG
        return RIGHT if _offered(step).get(_letter_for(target, step) or "") == reading.value else WRONG

    def write(self, value: Value, step: Step) -> str:
        """The value's letter. One that is not offered is written out, and does not read back."""
        return _letter_for(value, step) or _typed_kind(step).write(value, step)

    def exact(self, step: Step) -> str:
        return plain(step.exact)

    def to_json(self, value: Value, step: Step) -> Any:
        return _typed_kind(step).to_json(value, step)

    def slip(self, value: Value, step: Step) -> Value:
        right = _letter_for(evaluate(step.key[0]), step)
        return next(each for letter, each in _offered(step).items() if letter != right)

    def fault(self, step: Step, keys: Sequence[Value]) -> str:
        return "" if "values" in step.spec else "cannot be given this kind. Set `choices` in the problem file instead."

    def tex(self, typed: str, step: Step) -> str:
        letter = self.read(typed, step).shown
        return rf"{tex_text(f'({letter})')}\ {{{_tex(step.spec['values'][options_of(step).index(letter)])}}}"
