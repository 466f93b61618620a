"""A line, or a plane in more variables. It is right at any scale and in any arrangement."""

import re
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from autograder.core.formula.plain import plain
from autograder.core.formula.polynomial import NotPolynomial, Polynomial, degree, expand, polynomial_tree
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.readings import normalised, readings
from autograder.core.formula.reader.working import members
from autograder.core.formula.tree import Symbolic, Tree, symbolic, tree_of
from autograder.core.formula.values import Number, Undefined, Value
from autograder.core.kinds.algebraic.shared import first_reading, match_coefficients, variables_of
from autograder.core.kinds.base import RIGHT, WRONG, Kind, Match, NoField, Reading, Syntax
from autograder.core.kinds.numeric.shared import has_decimals, has_floats, notation_of, write_number
from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Step

_FUNCTION_OF_X = lazy_pattern(r"[fgh] ?\([\w, ]+\)")
_NUMBERED_AXIS = lazy_pattern(r"[xX][_(\[]*[0-9]")
_SCHOOL_AXES = lazy_pattern(r"(?<![a-z])[xy](?![a-z0-9_(\[])", re.IGNORECASE)
_MAPPED_AXES = lazy_pattern(r"(?<![a-z])(?:z|phi)(?=_?[0-9])", re.IGNORECASE)
_DOTTED = lazy_pattern(r"[(\[]([^()\[\]]+,[^()\[\]]+)[)\]](?:\^T|')? ?\*? ?x(?![\w(\[])")


def _written_out(dotted: re.Match[str], variables: tuple[str, ...]) -> str:
    """Expand `[2, 3]·x`, which is how the sheets write a weighted sum."""
    weights = dotted[1].split(",")
    if len(weights) != len(variables):
        raise Unreadable(f"The vector in it needs {len(variables)} entries, one for each variable.")
    return "(" + " + ".join(f"({weight})*{name}" for weight, name in zip(weights, variables, strict=True)) + ")"


@lru_cache(maxsize=64)
def _form(variables: tuple[str, ...]) -> str:
    terms = (f"{chr(ord('a') + index % 26)}*{name}" for index, name in enumerate(variables))
    return f"an equation {' + '.join(terms)} + {chr(ord('a') + len(variables) % 26)} = 0"


class LineKind(Kind):
    by_value = True
    syntax = Syntax.EQUATION
    quiz = NoField("a line is right at any scale")

    def hint(self, step: Step) -> str:
        return _form(variables_of(step))

    def parse(self, text: str, step: Step) -> Reading:
        variables = variables_of(step)
        text = normalised(text)
        if variables[0] == "x1":
            text = _MAPPED_AXES.sub("x", text)
            text = _DOTTED.sub(lambda found: _written_out(found, variables), text) if "," in text else text
        if variables in (("x1",), ("x1", "x2")) and not _NUMBERED_AXIS.search(text):
            text = _SCHOOL_AXES.sub(lambda found: "x1" if found[0] in "xX" else "x2", text)
        *earlier, last = members(text, variables)
        if not earlier or not earlier[-1] or _FUNCTION_OF_X.fullmatch(earlier[-1]):
            raise Unreadable(f"A line is an equation between its variables. Write {self.hint(step)}.")
        # In "f(x) = x1 + x2 - 3 = 0" the line starts at the first side that is a formula.
        for side in earlier[:-1][:3]:
            with suppress(Unreadable):
                return self._line(f"{side} = {last}", step)
        return self._line(f"{earlier[-1]} = {last}", step)

    def _line(self, text: str, step: Step) -> Reading:
        variables = variables_of(step)
        trees = readings(text, notation_of(step, variables, linear=True))
        needed = f"It is not a straight line. Write {self.hint(step)}."
        return first_reading(trees, lambda tree: _straight(tree, variables), needed)

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        variables = variables_of(step)
        try:
            return _match_lines(expand(tree_of(reading.value), variables), expand(tree_of(target), variables), step)
        except (Undefined, OverflowError):
            return WRONG

    def write(self, value: Value, step: Step) -> str:
        variables = variables_of(step)
        key = expand(tree_of(value), variables)
        exact = _equation(key, variables)
        if not has_floats(exact):
            return plain(exact)
        rounded: Polynomial = {powers: Fraction(write_number(number, step)) for powers, number in key.items()}
        for tree in (_equation(rounded, variables), step.exact):
            if isinstance(tree, list) and self.compare(Reading(Symbolic(tree), ""), value, step).right:
                return plain(tree)
        return plain(exact)

    def slip(self, value: Value, step: Step) -> Value:
        return symbolic("equation", symbolic("add", Symbolic(value.tree[1]), 1), Symbolic(value.tree[2]))

    def relation(self, *, first: bool, approximate: bool) -> str:
        return ":" if first else r"\Rightarrow"


def _straight(tree: Tree, variables: tuple[str, ...]) -> Reading | None:
    try:
        is_straight = degree(expand(tree, variables)) == 1
    except NotPolynomial:
        return None
    return Reading(Symbolic(tree), plain(tree), not has_decimals(tree)) if is_straight else None


def _equation(polynomial: Polynomial, variables: tuple[str, ...]) -> Tree:
    return ["equation", polynomial_tree(polynomial, variables), 0]


def _match_lines(typed: Polynomial, key: Polynomial, step: Step) -> Match:
    if degree(typed) != 1 or degree(key) != 1:
        return WRONG
    if typed == key:
        return RIGHT
    size: Number = max(max(typed.values()), -min(typed.values()))
    largest = next(powers for powers, number in typed.items() if number in (size, -size))
    if step.tolerance and size < Fraction(1, 10):
        # Any line written small enough would pass an absolute tolerance.
        typed = {powers: number / size for powers, number in typed.items()}
    # The largest coefficient may itself be rounded, so one that is exactly 1, as in x2 = ..., can also set the scale.
    anchors = [largest, *(powers for powers, number in typed.items() if number in (1, -1))]
    scales = [typed[powers] / key[powers] for powers in anchors if powers in key]
    if size >= Fraction(1, 10):
        scales.append(Fraction(1))
    matches = [
        match_coefficients(typed, {powers: number * scale for powers, number in key.items()}, step)
        for scale in dict.fromkeys(scales)
    ]
    if any(match.right for match in matches):
        return RIGHT
    # Whole numbers that are near the key at some scale are another line, not a rounding of this one.
    rounded = any(number != int(number) for number in typed.values())
    return next((match for match in matches if match.too_coarse and rounded), WRONG)
