"""The settings of `split-table`, and how a table is drawn for a lesson."""

from __future__ import annotations

from statistics import fmean
from typing import Literal

from pydantic import Field

from autograder.core.formula.algorithms.id3 import TIE, Rows, impurity
from autograder.families.trees.impurity import CLEAR_LEAD, LogBase, is_simple
from autograder.families.trees.stories import draw_table
from autograder.families.trees.table import TableData
from autograder.solver.dice import Dice
from autograder.solver.family import Fields, Lesson, Redraw

TRIES = 12
GOALS = {
    "gain-ratio-disagrees": "gain and gain ratio choosing different attributes",
    "pure-branch": "a pure branch in the first attribute",
    "useless-attribute": "an attribute of no gain",
}


class Conventions(Fields):
    criterion: Literal["gain", "gain-ratio", "gini"] = "gain"
    log_base: LogBase = 2


class Options(Lesson):
    rows: int | None = Field(None, ge=6, le=40)
    attributes: int | None = Field(None, ge=2, le=6)
    classes: int = Field(2, ge=2, le=3)
    goal: Literal["gain-ratio-disagrees", "pure-branch", "useless-attribute"] | None = None


def draw(dice: Dice, options: Options, conventions: Conventions) -> TableData:
    """Tables are screened with floats, which is far quicker than solving them."""
    by_hand = not options.calculator and conventions.criterion == "gini"
    sizes = (8, 8) if by_hand else options.sized((8, 9), (10, 12), (14, 16))
    fit = None
    for _ in range(TRIES):
        size = options.rows or dice.integer(*sizes)
        data = draw_table(dice, size, options.attributes or options.sized(2, 3, 4), options.classes)
        rows = Rows.of([data.columns, *data.rows], conventions.criterion)
        if by_hand and not _simple_impurities(rows):
            continue
        if _clear_winner(rows, conventions.criterion) and _meets(rows, options.goal):
            fit = data
            if _shows_mistakes(rows):
                break
    if fit is None:
        sought = GOALS.get(options.goal or "", "a clear winner")
        raise Redraw(f"{sought} and answers that need no calculator" if by_hand else sought)
    needs_table = not options.calculator and conventions.criterion != "gini"
    return fit.model_copy(update={"log_table": needs_table or None})


def _merits(rows: Rows, criterion: str) -> dict[str, float]:
    return Rows(rows.rows, rows.values, criterion).merits()


def _clear_winner(rows: Rows, criterion: str) -> str | None:
    merits = _merits(rows, criterion)
    *_, second, first = sorted(merits, key=merits.__getitem__)
    return first if merits[first] - merits[second] >= CLEAR_LEAD else None


def _meets(rows: Rows, goal: str | None) -> bool:
    if goal == "gain-ratio-disagrees":
        return len({_clear_winner(rows, "gain"), _clear_winner(rows, "gain-ratio")} - {None}) == 2
    if goal == "pure-branch":
        return any(len(branch.classes) == 1 for branch in rows.split(next(iter(rows.values))).values())
    return goal is None or min(_merits(rows, "gain").values()) < TIE


def _simple_impurities(rows: Rows) -> bool:
    nodes = [rows, *(branch for name in rows.values for branch in rows.split(name).values())]
    values = [*(impurity(node.classes.values(), "gini") for node in nodes), *rows.merits().values()]
    return all(map(is_simple, values))


def _shows_mistakes(rows: Rows) -> bool:
    """Whether each gain can be written to three decimals, and an unweighted average would be noticed."""
    for name in rows.values:
        branches = rows.split(name).values()
        each = [impurity(branch.classes.values(), rows.criterion) for branch in branches]
        after = fmean(each, [len(branch.rows) for branch in branches])
        gain = impurity(rows.classes.values(), rows.criterion) - after
        if gain > TIE and after and (abs(after - fmean(each)) <= 0.002 or (gain < 0.005 and rows.criterion != "gini")):
            return False
    return True
