"""Parts that are drawn on a plot. Each is a formula over earlier steps, so it has follow-through and named mistakes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from autograder.core.errors import AuthorError
from autograder.core.formula.build import vector
from autograder.core.formula.tree import Expr, Like, Symbolic
from autograder.core.formula.values import Number, shape_of
from autograder.core.kinds import kind_of
from autograder.core.kinds.drawn.canvas import DrawnKind
from autograder.core.kinds.drawn.cases import MOST_CASES, OPEN, are_cases
from autograder.core.problem.blocks import block_to_json
from autograder.core.problem.figure import Figure, Plot
from autograder.solver.work import Work, matches

__all__ = ["asked", "box", "circled", "curve", "lines", "placed", "regions", "steps"]

Span = tuple["Like | None", "Like | None"]


def asked(work: Work, name: str) -> bool:
    """Whether a part is asked by a pattern that starts as its id does: `draw.*` asks `draw.curve`, and `*` does not.

    A family that gains a drawing defines it only where this holds, so that existing problems keep their parts.

    >>> asked(Work(["*"]), "draw.curve"), asked(Work(["*", "draw.*"]), "draw.curve")
    (False, True)
    """
    return any(pattern.startswith(name.split(".")[0]) and matches(pattern, name) for pattern in work.ask)


def lines(work: Work, name: str, formula: Like, plot: Plot, **settings: Any) -> Expr:
    """Ask for a line, given as an `equation`, or for a list of them in any order."""
    value = work.value(formula)
    each = value if isinstance(value, tuple) else (value,)
    _require(all(isinstance(line, Symbolic) and line.tree[0] == "equation" for line in each), name, "equations")
    return _drawn(work, name, formula, plot, "drawn-lines", count=len(each), **settings)


def placed(work: Work, name: str, formula: Like, plot: Plot, **settings: Any) -> Expr:
    """Ask for points anywhere on the plot, in any order. The formula has a row of two coordinates for each."""
    shape = shape_of(work.value(formula)) or ()
    _require(shape[1:] == (2,), name, "a list of points with two coordinates")
    return _drawn(work, name, formula, plot, "placed-points", count=shape[0], **settings)


def circled(
    work: Work, name: str, formula: Like, plot: Plot, among: Iterable[Sequence[Number]], **settings: Any
) -> Expr:
    """Ask for some of the plot's points. The formula is the set of their numbers in `among`, counted from 1."""
    value, points = work.value(formula), _floats(among)
    _require(isinstance(value, frozenset) and value <= set(range(1, len(points) + 1)), name, "a set of points' numbers")
    return _drawn(work, name, formula, plot, "circled-points", among=points, **settings)


def box(value: Like, x: Span = (None, None), y: Span = (None, None)) -> Expr:
    """One region: its class or number, and its (low, high) along each axis. `None` leaves a side open."""
    return vector([*(OPEN if side is None else side for side in (*x, *y)), value])


def curve(jumps: Sequence[Like], heights: Sequence[Like]) -> Expr:
    """A step curve, from left to right. It has one more height than jumps."""
    spans = zip([None, *jumps], [*jumps, None], strict=True)
    return vector(box(height, span) for height, span in zip(heights, spans, strict=True))


def steps(work: Work, name: str, formula: Like, plot: Plot, between: Iterable[Number] = (), **settings: Any) -> Expr:
    """Ask for a `curve`. A jump may be anywhere in its gap between the positions in `between`."""
    _require_cases(work, name, formula, "a curve")
    settings.setdefault("variables", ["x"])
    if gaps := _floats((x, 0) for x in between):
        settings["between"] = gaps
    return _drawn(work, name, formula, plot, "drawn-steps", **settings)


def regions(
    work: Work,
    name: str,
    formula: Like,
    plot: Plot,
    classes: Sequence[str] = (),
    between: Iterable[Sequence[Number]] = (),
    **settings: Any,
) -> Expr:
    """Ask for a list of `box`es, each with one of the `classes`, or else with a number.

    A cut may be anywhere that leaves each of the points in `between` on the same side.
    """
    _require_cases(work, name, formula, "a list of boxes")
    labels = [case[4] for case in work.value(formula)]
    fitting = all(label in classes if classes else not isinstance(label, str) for label in labels)
    _require(fitting, name, "boxes that each have one of its classes, or else all have numbers")
    if any(";" in each or not each.strip() for each in classes):
        raise AuthorError(f"The part {name!r} has a class that is empty or holds a semicolon. Rename the class.")
    spec: Mapping[str, Any] = {"classes": list(classes), "between": _floats(between)}
    return _drawn(work, name, formula, plot, "drawn-regions", **{k: v for k, v in spec.items() if v}, **settings)


def _floats(points: Iterable[Sequence[Number]]) -> list[list[float]]:
    return [[float(x), float(y)] for x, y in points]


def _require(holds: bool, name: str, needed: str) -> None:
    if not holds:
        raise AuthorError(f"The part {name!r} cannot be drawn: its formula must give {needed}.")


def _require_cases(work: Work, name: str, formula: Like, needed: str) -> None:
    value = work.value(formula)
    _require(are_cases(value) and 0 < len(value) <= MOST_CASES, name, f"{needed} of at most {MOST_CASES} pieces")


def _drawn(work: Work, name: str, formula: Like, plot: Plot, kind: str, legend: str = "", **settings: Any) -> Expr:
    """Define the step, and give its solution the plot with the key drawn on it."""
    if not all(low < high for low, high in (plot.x_range, plot.y_range)):
        raise AuthorError(f"The part {name!r} cannot be drawn: each range of its plot must run from low to high.")
    settings.setdefault("variables", ["x1", "x2"])  # named, so that an instructor's symbols can replace them
    reference = work.step(name, formula, kind=kind, plot=block_to_json(plot), **settings)
    step, key = work.steps[name], work.value(reference)
    drawn = kind_of(step)
    assert isinstance(drawn, DrawnKind)
    work.steps[name] = replace(step, spec={"tex": drawn.summary(key, step), **step.spec})
    solved = replace(plot, marks=(*drawn.marks(key, step, legend), *plot.marks))
    work.explain(Figure((solved,), f"Drawn on the plot: {drawn.write(key, step)}."), under=name)
    return reference
