"""Plots of points in the plane, and questions that ask which figure is right."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from autograder.authoring.tex import signed
from autograder.core.formula.build import any_of, argmax
from autograder.core.formula.text import listing
from autograder.core.formula.tree import Expr, Like
from autograder.core.formula.values import Number
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Diagram, Figure, Label, Mark, Plot, Point, Points
from autograder.core.problem.model import Mistake
from autograder.solver.dice import Dice
from autograder.solver.work import Work

__all__ = ["around", "class_marks", "plane", "signed_marks", "text", "which_figure"]

_LETTERS = "ABCD"


def plane(point: Sequence[Number]) -> Point:
    return float(point[0]), float(point[1])


def _span(values: Sequence[Number]) -> tuple[float, float]:
    """An axis that holds the values, with a little room at each end."""
    low, high = float(min(values)), float(max(values))
    if high - low >= 2 or high == low:
        room = max(1, round((high - low) / 12))
        return float(math.floor(low) - room), float(math.ceil(high) + room)
    return low - (high - low) / 5, high + (high - low) / 5


def around(points: Sequence[Sequence[Number]], marks: Sequence[Mark], **settings: Any) -> Plot:
    across, up = _span([point[0] for point in points]), _span([point[1] for point in points])
    ratio = (across[1] - across[0]) / (up[1] - up[0])
    return Plot(across, up, tuple(marks), **{"equal_scale": 1 / 3 <= ratio <= 3, **settings})


def class_marks(x: Sequence[Sequence[Number]], legends: Sequence[str], order: Sequence[str] = ()) -> list[Mark]:
    """The points, numbered by row, with a shape for each legend."""
    marks: list[Mark] = []
    for series, legend in enumerate(order or list(dict.fromkeys(legends))):
        rows = [index for index, each in enumerate(legends) if each == legend]
        if rows:
            marks.append(Points(tuple(plane(x[i]) for i in rows), series, legend, tuple(str(i + 1) for i in rows)))
    return marks


def signed_marks(x: Sequence[Sequence[Number]], y: Sequence[Number]) -> list[Mark]:
    return class_marks(x, [f"$y = {signed(label)}$" for label in y], ["$y = +1$", "$y = -1$"])


def text(at: Sequence[Number], words: str) -> Mark:
    """Words centred on a place in a plot."""
    return Label(plane(at), words)


def which_figure(
    work: Work,
    name: str,
    right: tuple[Plot | Diagram, str],
    wrong: Sequence[tuple[Mistake, Plot | Diagram, str]],
    caption: str = "",
    merits: Mapping[Any, Like] | None = None,
    **settings: Any,
) -> Expr:
    """Ask which of up to four lettered figures is right. Each comes with what it shows, in plain words.

    The first three wrong figures that differ from the right one and from each other are shown. In `why`, `{letter}`
    becomes the right figure's letter. With `merits`, a formula for each panel, the panel with the highest is right,
    so that the choice follows the student's earlier answers.
    """
    shown: dict[Plot | Diagram, tuple[Mistake | None, str]] = {right[0]: (None, right[1])}
    for mistake, panel, words in wrong:
        if len(shown) < len(_LETTERS):
            shown.setdefault(panel, (mistake, words))
    options = list(_LETTERS[: len(shown)])
    # The order comes from the data, so that a variant saved as a file keeps its letters.
    seed = [words for _, words in shown.values()] + [block for block in work.statement if isinstance(block, str)]
    seed += [repr(each) for each in (*work.statement, *shown) if isinstance(each, (Table, Diagram))]
    letters = Dice("figures", name, *seed).shuffled(options)
    lettered = sorted(zip(letters, shown, strict=True), key=lambda pair: pair[0])
    if work.asks(name):
        work.prefer(len(shown) >= min(len(_LETTERS), 1 + len(wrong)), "figures that all differ")
        if len(shown) == 1:
            work.warn(f"Every mistake gives the right figure, so the part {name!r} has only one option.")
        alt = " ".join(f"{letter}: {shown[panel][1].rstrip('.')}." for letter, panel in lettered if shown[panel][1])
        panels = tuple(replace(panel, title=f"**{letter}**") for letter, panel in lettered)
        work.say(Figure(panels, f"Figures {listing(options)}. {alt}".strip(), caption))
    slips: dict[Mistake, list[str]] = {}
    for letter, panel in lettered:
        if slip := shown[panel][0]:
            slips.setdefault(slip, []).append(letter)
    settings = {"symbol": r"\text{figure}", **settings, "why": settings.get("why", "").replace("{letter}", letters[0])}
    mistakes: dict[Mistake, Like] = {slip: any_of(*each) if len(each) > 1 else each[0] for slip, each in slips.items()}
    best = argmax({letter: merits[panel] for letter, panel in lettered}) if merits else letters[0]
    return work.step(name, best, mistakes=mistakes, options=options, **settings)
