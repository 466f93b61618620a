"""Axis-parallel regions, each with one of `classes` or a number. The value is a vector of cases (see cases.py)."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby, pairwise, product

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
from autograder.core.kinds.drawn.cases import OPEN, applying, are_cases, cells_of, read_cases, share_alike, write_cases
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
        """Each region is shaded to go with its class's points, and has a border wherever the label changes."""
        labels = step.spec.get("classes") or list(dict.fromkeys(case[4] for case in value))
        xs, ys, holders = cells_of(value, step)
        marks: list[Mark] = []
        for at, case in enumerate(value):
            cells = [(i, j) for i, column in enumerate(holders) for j, holder in enumerate(column) if holder == at]
            name = f"{legend or 'predicts'} {literal(_written(case[4], step))}"
            boxes = [(xs[i], xs[i_end], ys[j], ys[j_end]) for i, i_end, j, j_end in _rectangles(cells)]
            boxes.sort(key=lambda box: (box[0] - box[1]) * (box[3] - box[2]))  # the largest first, to carry the name
            for index, (left, right, bottom, top) in enumerate(boxes):
                corners = (left, bottom), (right, bottom), (right, top), (left, top)
                marks.append(Region(corners, labels.index(case[4]), "" if index else name))
        grid = [[None if holder is None else value[holder][4] for holder in column] for column in holders]
        marks += [Path(((x, low), (x, high))) for x, low, high in _borders(grid, xs, ys)]
        return marks + [Path(((low, y), (high, y))) for y, low, high in _borders([*zip(*grid, strict=True)], ys, xs)]


def _rectangles(cells: list[tuple[int, int]]) -> list[tuple[int, int, int, int]]:
    """Sorted cells as one rectangle if they fill one, and else each by itself: its first and next column and row."""
    if not cells:
        return []
    (i, j), (last_i, last_j) = cells[0], cells[-1]
    if cells == list(product(range(i, last_i + 1), range(j, last_j + 1))):
        return [(i, last_i + 1, j, last_j + 1)]
    return [(i, i + 1, j, j + 1) for i, j in cells]


def _borders(strips: Sequence[Sequence[Value]], across: list[float], along: list[float]) -> Iterator[tuple[float, ...]]:
    """Each stretch along which two neighbouring strips differ: the cut between them, and where it starts and ends."""
    for cut, (one, other) in zip(across[1:], pairwise(strips), strict=False):
        at = 0
        for differs, run in groupby(a != b for a, b in zip(one, other, strict=True)):
            start, at = at, at + len(list(run))
            if differs:
                yield cut, along[start], along[at]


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
