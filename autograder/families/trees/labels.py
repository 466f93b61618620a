"""Points whose `y` holds classes or real targets, as the trees on continuous features take them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator

from autograder.core.errors import InputError
from autograder.core.formula.build import any_of, gap
from autograder.core.formula.text import listing, literal
from autograder.core.formula.tree import Expr
from autograder.core.formula.values import Gap, number_text
from autograder.core.problem.blocks import Table
from autograder.core.problem.model import Mistake
from autograder.families.points import Dataset
from autograder.families.spelling import one_spelling
from autograder.solver.family import number_as_written

SUM_NOT_MEAN = Mistake("sum-not-mean", "That is the sum of the leaf's targets. Squared error is least at their mean.")
SWAPPED = Mistake("swapped-branches", "That belongs to the other branch. Check which points pass the test.")
ON_THE_POINT = Mistake(
    "on-the-point", "A point that lies on the threshold goes left. Check which side each point falls on.", True
)

MOST_ACROSS = 16
WIDEST = 90  # characters

# Only these count as numbers, so that a class such as "1-5" stays a word.
_NUMERAL = re.compile(r"[-+]?(?:\d{1,15}/[1-9]\d{0,14}|(?:\d{1,15}\.?\d{0,20}|\.\d{1,20})(?:[eE][-+]?[01]?\d)?)")


def _read_label(value: Any) -> Fraction | str:
    if not isinstance(value, (str, int, float, Fraction)) or not str(value).strip():
        raise ValueError(f"write a class or a number, not {value!r}")
    text = str(value).lower() if isinstance(value, bool) else " ".join(str(value).split())
    if _NUMERAL.fullmatch(numeral := text.replace("−", "-")):
        return Fraction(numeral)
    if isinstance(value, float):
        raise ValueError(f"{value} is out of range for a target")
    return text


def _write_label(label: Fraction | str) -> int | float | str:
    return label if isinstance(label, str) else number_as_written(label)


class Labelled(Dataset):
    story: str | None = None  # Markdown
    y: list[Annotated[Any, PlainValidator(_read_label), PlainSerializer(_write_label)]]

    def column(self, feature: int) -> list[Fraction]:
        """Features count from 1."""
        return [point[feature - 1] for point in self.x]

    def classes(self) -> list[str]:
        """`Yes` and `yes` are one class, spelt as it first was."""
        return one_spelling(label if isinstance(label, str) else number_text(label) for label in self.y)

    def targets(self) -> list[Fraction]:
        for number, label in enumerate(self.y, 1):
            if isinstance(label, str):
                raise InputError(f"data.y: squared error needs a number in every row, but row {number} has {label!r}.")
        return list(self.y)


def any_gap(gaps: Iterable[Gap]) -> Expr:
    return any_of(*(gap(each.low, each.high) for each in gaps))


def census(classes: Iterable[str]) -> str:
    """`3 of class red and 1 of class blue`, as Markdown."""
    return listing([f"{count} of class {literal(name)}" for name, count in Counter(classes).items()])


def points_across(names: Sequence[str], points: Sequence[Sequence[str]]) -> Table:
    """A column for each point where they fit across a page, and otherwise a row."""
    down = [("Point", *names), *((str(number), *cells) for number, cells in enumerate(points, 1))]
    width = sum(max(len(cell.strip("$")) for cell in cells) + 2 for cells in down)
    header, *body = list(zip(*down, strict=True)) if len(points) <= MOST_ACROSS and width <= WIDEST else down
    return Table(header, tuple(body))
