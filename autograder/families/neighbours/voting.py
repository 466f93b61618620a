"""Classes, and the rule for a tied vote."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from autograder.core.formula.text import listing, literal
from autograder.core.formula.values import Number
from autograder.core.problem.figure import Mark
from autograder.families.neighbours.search import Search
from autograder.families.points import class_marks
from autograder.families.spelling import by_value, one_spelling
from autograder.solver.family import Word
from autograder.solver.work import Work

# In the order of a plot's markers, so that a square is drawn as one.
SHAPES = ("circle", "square", "triangle", "diamond")


Labels = Annotated[
    list[Annotated[Word, Field(min_length=1)]], AfterValidator(lambda labels: one_spelling(labels, by_value))
]


class Voting(Search):
    ties: Literal["any", "nearest"] = "any"


def classes_of(labels: Sequence[str]) -> list[str]:
    return sorted(set(labels))


def series_order(labels: Sequence[str]) -> list[str]:
    return list(SHAPES) if set(labels) <= set(SHAPES) else classes_of(labels)


def label_marks(x: Sequence[Sequence[Number]], labels: Sequence[str]) -> list[Mark]:
    return class_marks(x, list(map(literal, labels)), list(map(literal, series_order(labels))))


def state_vote(voting: Voting, labels: Sequence[str], work: Work) -> None:
    work.state(
        "Each neighbour has one vote. Where the vote ties, take any of the tied classes."
        if voting.ties == "any"
        else "Each neighbour has one vote. A tied vote goes to whichever tied class has the nearest point."
    )
    if len(set(labels)) == 1:
        work.warn(f"Every point has the class {labels[0]}, so there is nothing to decide.")


def tie_advice(voting: Voting) -> str:
    unset = ['ties = "nearest"'] * (voting.ties == "any") + ['distance_ties = "first"'] * (
        voting.distance_ties == "any"
    )
    return f"For one answer, set {listing(unset)} under [conventions]."
