"""A function that is constant on boxes, as step curves and regions are: how it is typed, and when two agree.

A case is (left, right, bottom, top, value), with "" for a side that is open. Where cases overlap, the first holds.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import islice, pairwise, product
from typing import Any, TypeAlias

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.limits import check_length, quoted
from autograder.core.formula.reader.readings import normalised
from autograder.core.formula.text import listing
from autograder.core.formula.values import Value
from autograder.core.kinds.drawn.canvas import Axis, axes_of, read_number
from autograder.core.kinds.numeric.shared import is_number
from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Step

Case: TypeAlias = tuple[Any, Any, Any, Any, Value]
Moves: TypeAlias = dict[tuple[int, float], float]  # from an axis and a cut across it, to where the cut goes

OPEN = ""
MOST_CASES = 40
_MOST_PLACINGS = 16
_INFINITY = float("inf")
_NEXT_CASE = r"[;\n]"
_THEN = lazy_pattern(r"(?:else ?|el)?if (.+?)(?:,? then |: ?| ?(?:->|=>|→) ?)(.+)", re.IGNORECASE)
_IF = lazy_pattern(r"(.+?)(?:,? (?:if|for|where|when) |: ?(?=.*[<>≤≥]))(.+)", re.IGNORECASE)
_LAST = r"(?:otherwise|else|elsewhere|everywhere(?: else)?)"
_OTHERWISE = lazy_pattern(rf"(.+?)[,:]? {_LAST}|{_LAST}[,:]? (.+)", re.IGNORECASE)
_AND = lazy_pattern(r" ?(?:,? \band\b|&+|, |,(?![0-9])) ?", re.IGNORECASE)


def read_cases(
    text: str, step: Step, names: Sequence[str], value_of: Callable[[str], Value], form: str
) -> tuple[Case, ...]:
    """Read cases such as "3 if x < 2; 5 otherwise". `names` are the axes that a condition may test."""
    check_length(text)
    pieces = [" ".join(piece.split()).rstrip(".,") for piece in re.split(_NEXT_CASE, text) if piece.strip(" .")]
    if not 0 < len(pieces) <= MOST_CASES:
        raise Unreadable(f"It needs from 1 to {MOST_CASES} cases. Write {form}.")
    cases: list[Case] = []
    for piece in pieces:
        if found := _THEN.fullmatch(piece):
            condition, value = found.groups()
        elif found := _IF.fullmatch(piece):
            value, condition = found.groups()
        elif found := _OTHERWISE.fullmatch(piece):
            condition, value = "", found[1] or found[2]
        else:
            raise Unreadable(f"{quoted(piece)} does not say where it holds. Write {form}.")
        case = (*_sides(condition, step, names), value_of(value.strip()))
        if any(_covers(earlier, case) for earlier in cases):
            raise Unreadable(f"{quoted(piece)} never applies, since an earlier case covers it. Give both of its ends.")
        cases.append(case)
    return tuple(cases)


def _sides(condition: str, step: Step, names: Sequence[str]) -> tuple[Any, Any, Any, Any]:
    spelt = {name.lower().replace("_", ""): axis for axis, name in enumerate(names)}
    spelt = dict(zip(("x", "y"), range(len(names)), strict=False)) | {"x1": 0} | spelt
    sides: list[Any] = [OPEN] * 4
    for test in filter(None, _AND.split(normalised(condition))):
        terms = re.split(r" ?([<>])=? ?", test)
        axes = [spelt.get(re.sub(r"[_(){} ]", "", term.lower())) for term in terms]
        pairs = [at for at in range(1, len(terms), 2) if (axes[at - 1] is None) != (axes[at + 1] is None)]
        if not pairs or 2 * len(pairs) + 1 != len(terms) or re.search(r"\bor\b|\b(?:if|for)\b", test):
            raise Unreadable(
                f"{quoted(test)} does not compare {listing(list(names), 'or')} with a number, as 2 < {names[0]} <= 5 "
                "does. Put a semicolon between cases."
            )
        for at in pairs:
            name, number = (at - 1, at + 1) if axes[at + 1] is None else (at + 1, at - 1)
            is_upper = (terms[at] == "<") == (name < at)
            side, bound = 2 * (axes[name] or 0) + is_upper, read_number(terms[number], step)
            sides[side] = bound if sides[side] == OPEN else (min if is_upper else max)(sides[side], bound)
    if any(low != OPEN and high != OPEN and low >= high for low, high in (sides[:2], sides[2:])):
        raise Unreadable(f"{quoted(condition)} holds nowhere. Check which way its signs point.")
    return sides[0], sides[1], sides[2], sides[3]


def bounds(case: Case) -> list[float]:
    return [(_INFINITY if at % 2 else -_INFINITY) if side == OPEN else float(side) for at, side in enumerate(case[:4])]


def _covers(outer: Case, inner: Case) -> bool:
    return all(a >= b if at % 2 else a <= b for at, (a, b) in enumerate(zip(bounds(outer), bounds(inner), strict=True)))


def are_cases(value: Value) -> bool:
    """Whether a value has the form of cases. One that the marker makes up, to trace a slip, may not."""
    return isinstance(value, tuple) and all(
        isinstance(case, tuple) and len(case) == 5 and all(side == OPEN or is_number(side) for side in case[:4])
        for case in value
    )


def applying(cases: Sequence[Case]) -> list[Case]:
    """The cases that hold somewhere. A student's own thresholds can leave one empty."""
    full = [case for case in cases if (box := bounds(case))[0] < box[1] and box[2] < box[3]]
    return [case for at, case in enumerate(full) if not any(_covers(earlier, case) for earlier in full[:at])]


def write_cases(cases: Sequence[Case], step: Step, names: Sequence[str], written: Callable[[Value], str]) -> str:
    def conditions(case: Case) -> Iterator[str]:
        for name, axis, (low, high) in zip(names, axes_of(step), (case[:2], case[2:4]), strict=False):
            if high != OPEN:
                yield f"{'' if low == OPEN else f'{axis.write(low)} < '}{name} <= {axis.write(high)}"
            elif low != OPEN:
                yield f"{name} > {axis.write(low)}"

    wheres = ((case[4], " and ".join(conditions(case))) for case in applying(cases))
    return "; ".join(f"{written(value)} {f'if {where}' if where else 'otherwise'}" for value, where in wheres)


def on_plot(case: Case, step: Step) -> list[float]:
    """A case's sides, cut to the plot."""
    return [min(max(side, axis.low), axis.high) for side, axis in zip(bounds(case), _by_side(step), strict=True)]


def _by_side(step: Step) -> list[Axis]:
    return [axis for axis in axes_of(step) for _ in range(2)]


def _cuts(boxes: Sequence[Sequence[float]], axis: int) -> list[float]:
    return sorted({side for box in boxes for side in box[2 * axis : 2 * axis + 2]})


def _holder(boxes: Sequence[Sequence[float]], x: float, y: float) -> int | None:
    return next((at for at, (a, b, c, d) in enumerate(boxes) if a < x <= b and c < y <= d), None)


def cells_of(cases: Sequence[Case], step: Step) -> tuple[list[float], list[float], list[list[int | None]]]:
    """Cut the plot along every side. Return the cuts on each axis, and by column and row, the case that holds there."""
    boxes = [on_plot(case, step) for case in cases]
    xs, ys = (sorted({axis.low, axis.high, *_cuts(boxes, index)}) for index, axis in enumerate(axes_of(step)))
    return xs, ys, [[_holder(boxes, x, y) for y in ys[1:]] for x in xs[1:]]


def _placings(drawn: list[list[float]], key: Sequence[Case], step: Step) -> Iterator[Moves]:
    """Each way to move the key's cuts onto drawn ones without crossing any of the points in `between`."""
    boxes = list(map(bounds, key))
    held = [(point, at) for point in step.spec.get("between", ()) if (at := _holder(boxes, *point)) is not None]
    choices: dict[tuple[int, float], list[float]] = {}
    for index, axis in enumerate(axes_of(step) if held else ()):
        for cut in (each for each in _cuts(boxes, index) if axis.low < each < axis.high):
            beside = [point[index] for point, at in held if cut in boxes[at][2 * index : 2 * index + 2]]
            low = max((each for each in beside if each <= cut), default=cut - axis.slack)
            high = min((each for each in beside if each > cut), default=cut + axis.slack)
            # A gap may be too narrow for a snapped cut to land in.
            near = axis.grid / 4 * (1 + 1e-9)
            inside = [each for each in _cuts(drawn, index) if low <= each < high or abs(each - cut) <= near]
            if inside:
                choices[index, cut] = sorted(inside, key=lambda each: abs(each - cut))
    for way in islice(product(*choices.values()), _MOST_PLACINGS):
        yield dict(zip(choices, way, strict=True))


def share_alike(
    drawn: Sequence[Case], key: Sequence[Case], step: Step, same: Callable[[Value, Value], bool]
) -> Fraction:
    """The share of the key's boxes that a drawing has: the right value all over, and not spilling into the next."""
    sides = [on_plot(case, step) for case in drawn]
    alike = [[same(case[4], other[4]) for other in key] for case in drawn]
    return max(_share(sides, key, moves, alike, step) for moves in _placings(sides, key, step))


def _share(
    drawn: list[list[float]], key: Sequence[Case], moves: Moves, alike: list[list[bool]], step: Step
) -> Fraction:
    axes = axes_of(step)
    wanted = [[moves.get((at // 2, side), side) for at, side in enumerate(on_plot(case, step))] for case in key]
    # A cut that had a gap to lie in gets no slack besides, which could carry it across a point.
    pulling = [
        [*(to for (on, _), to in moves.items() if on == index), axis.low, axis.high]
        if step.spec.get("between")
        else [*_cuts(wanted, index), axis.low, axis.high]
        for index, axis in enumerate(axes)
    ]

    def snapped(side: float, index: int) -> float:
        nearest = min(pulling[index], key=lambda cut: abs(cut - side))
        return nearest if abs(nearest - side) <= axes[index].slack else side

    drawn = [[snapped(side, at // 2) for at, side in enumerate(box)] for box in drawn]
    across, up = ([(a + b) / 2 for a, b in pairwise(_cuts([*drawn, *wanted], index))] for index in (0, 1))
    cells = {
        (i, j): (_holder(drawn, x, y), _holder(wanted, x, y)) for i, x in enumerate(across) for j, y in enumerate(up)
    }
    shown, spoilt = {box for _, box in cells.values() if box is not None}, set()
    for (i, j), (given, box) in cells.items():
        if box is not None and (given is None or not alike[given][box]):
            beside = (cells.get(at, (None, None))[1] for at in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)))
            spoilt |= {box, *(each for each in beside if given is not None and each is not None and alike[given][each])}
    return Fraction(len(shown - spoilt), len(shown) or 1)
