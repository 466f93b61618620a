"""Axis-parallel regions, each with one of `classes` or a number. The value is a vector of cases (see cases.py)."""

from fractions import Fraction

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.limits import quoted
from autograder.core.formula.reader.readings import normalised
from autograder.core.formula.tex import BREAK, value_tex
from autograder.core.formula.text import listing, literal
from autograder.core.formula.tree import Symbolic
from autograder.core.formula.values import Value
from autograder.core.kinds.algebraic.shared import variables_of
from autograder.core.kinds.base import Control, Match, Reading, Syntax
from autograder.core.kinds.drawn.canvas import DrawnKind, axes_of, match_share, read_number
from autograder.core.kinds.drawn.cases import OPEN, applying, are_cases, on_plot, read_cases, share_alike, write_cases
from autograder.core.kinds.numeric.shared import is_number, match_number, write_number
from autograder.core.problem.figure import Mark, Path, Region
from autograder.core.problem.model import Step


class RegionsKind(DrawnKind):
    tool = "regions"
    syntax = Syntax.BLOCK

    def hint(self, step: Step) -> str:
        x, y = variables_of(step)
        what = "class" if step.spec.get("classes") else "value"
        return f"each region's {what} and place, as in P if {x} <= a; Q if {x} > a and {y} <= b; R otherwise"

    def parse(self, text: str, step: Step) -> Reading:
        cases = read_cases(text, step, variables_of(step), lambda typed: _label(typed, step), self.hint(step))
        return Reading(cases, self.write(cases, step))

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        def same(drawn: Value, key: Value) -> bool:
            return match_number(drawn, key, step).right if is_number(drawn) and is_number(key) else bool(drawn == key)

        share = share_alike(reading.value, target, step, same) if are_cases(target) else Fraction(0)
        return match_share(share, "some regions have the wrong edges or the wrong label, or are missing")

    def write(self, value: Value, step: Step) -> str:
        return write_cases(value, step, variables_of(step), lambda label: _written(label, step))

    def summary(self, value: Value, step: Step) -> str:
        names, axes = [value_tex(Symbolic(["var", name])) for name in variables_of(step)], axes_of(step)
        sides = ((at // 2, side) for case in applying(value) for at, side in enumerate(case[:4]) if side != OPEN)
        cuts = dict.fromkeys(f"{names[axis]} = {axes[axis].write(side)}" for axis, side in sides)
        return r"\text{cuts at } " + rf",\ {BREAK}".join(cuts) if cuts else r"\text{no cuts}"

    def slip(self, value: Value, step: Step) -> Value:
        first, *others = value
        rivals = [each for each in step.spec.get("classes", ()) if each != first[4]]
        return ((*first[:4], rivals[0] if rivals else first[4] + 1), *others)

    def control(self, step: Step) -> Control:
        return Control("lines")

    def marks(self, value: Value, step: Step, legend: str = "") -> list[Mark]:
        """Each region is shaded to go with its class's points, and named in the legend."""
        labels = step.spec.get("classes") or list(dict.fromkeys(case[4] for case in value))
        marks: list[Mark] = []
        for case in applying(value):
            left, right, bottom, top = on_plot(case, step)
            corners = (left, bottom), (right, bottom), (right, top), (left, top)
            name = f"{legend or 'predicts'} {literal(_written(case[4], step))}"
            # A later case shows only where no earlier one holds, so it is painted first.
            marks[:0] = [Region(corners, labels.index(case[4]), name), Path((*corners, corners[0]))]
        return marks


def _label(typed: str, step: Step) -> Value:
    if not (classes := step.spec.get("classes")):
        return read_number(normalised(typed), step)
    if typed in classes:
        return typed
    spelt = typed.strip("'\"").casefold().replace("−", "-").removeprefix("class ").removeprefix("+")
    found = [each for each in classes if each.casefold().removeprefix("+") == spelt]
    if len(found) != 1:
        raise Unreadable(f"{quoted(typed)} is not a class. Label each region {listing(classes, 'or')}.")
    return found[0]


def _written(label: Value, step: Step) -> str:
    return label if isinstance(label, str) else write_number(label, step)
