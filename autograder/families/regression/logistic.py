"""Predict with a logistic classifier, and find its decision boundary."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Literal

from pydantic import Field, model_validator

from autograder.core.errors import InputError
from autograder.core.formula.build import any_of, dot, equation, exp, given, named, total, variable, when, worked
from autograder.core.formula.tex import value_tex
from autograder.core.formula.tree import Expr, Like
from autograder.core.formula.values import decimal_text
from autograder.core.problem.blocks import Table
from autograder.core.problem.model import Mistake
from autograder.families.points import Vector, feature_names, maths, point_tex
from autograder.families.regression import boundary_figures
from autograder.families.regression.boundary_figures import AXES_SWAPPED, HALF_SCORE, INTERCEPT_SIGN
from autograder.families.regression.loss import THETA, linear_tex
from autograder.solver.dice import Dice
from autograder.solver.family import Family, Fields, Lesson, Redraw
from autograder.solver.work import Work

NO_INTERCEPT = Mistake("no-intercept", "The intercept is part of the score, and it is missing.")
INTERCEPT_LAST = Mistake("intercept-last", "The first parameter is the intercept, not the last.", occasional=True)
OTHER_CLASS = Mistake("other-class", "That is the probability of class 0. Check the sign in the exponent.")
ODDS = Mistake("odds", "Those are the odds, which can exceed 1. Turn them into a probability.")

HALF = Fraction(1, 2)
LARGEST_SCORE = 700  # beyond this an exponential overflows


class Data(Fields):
    theta: Vector
    query: Vector
    lookup: bool | None = None  # the sheet tabulates exponentials

    @model_validator(mode="after")
    def _a_boundary_and_a_query(self) -> Data:
        if len(self.theta) != len(self.query) + 1:
            raise ValueError(
                f"theta has {len(self.theta)} entries but needs {len(self.query) + 1}: "
                "the intercept, then one for each feature of the query"
            )
        if not any(self.theta[1:]):
            raise ValueError("theta: every weight after the intercept is 0, so there is no boundary. Change one")
        return self


class Options(Lesson):
    features: int = Field(2, ge=1, le=4)
    goal: Literal["close-call"] | None = None


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    """The boundary meets the axes within sight, and the score keeps the probability away from 0 and 1."""
    unit = options.sized(Fraction(1), HALF, Fraction(1, 10)) if options.calculator else Fraction(1)
    most = int(options.sized(3, 3, 2) / unit)
    weights = [dice.choice([-1, 1]) * dice.integer(1, most) for _ in range(options.features)]
    intercept = dice.choice([-1, 1]) * dice.integer(1, 4 * most)
    query = [dice.integer(-6, 6) for _ in weights]
    score = unit * (intercept + sum(weight * each for weight, each in zip(weights, query, strict=True)))
    if not 0 < abs(score) <= (1 if options.goal else 4) or 0 in query:
        raise Redraw
    if not all(abs(weight) <= abs(intercept) <= 6 * abs(weight) for weight in weights):
        raise Redraw
    theta = [unit * each for each in (intercept, *weights)]
    return Data.model_validate({"theta": theta, "query": query, "lookup": None if options.calculator else True})


def solve(data: Data, conventions: Fields, work: Work) -> None:
    theta, (intercept, *weights) = given(data.theta, THETA), map(given, data.theta)
    linear = named(linear_tex(len(weights), "q"), dot(theta, given([1, *data.query])))
    if abs(value := work.value(linear)) > LARGEST_SCORE:
        raise InputError("data: the score is so large that the probability is 0 or 1 to 300 places. Scale theta down.")
    _introduce(data, value, work)
    score = work.step(
        "score",
        linear,
        symbol="z",
        prompt="The query's score, $z$",
        why="The score is linear in the features, and is the log of the odds of class 1.",
        mistakes={NO_INTERCEPT: linear - intercept, INTERCEPT_LAST: dot(theta, given([*data.query, 1]))},
    )
    probability = work.step(
        "probability",
        1 / (1 + worked(exp(-score))),
        symbol="p",
        prompt="$p$, the probability that the query has class 1",
        why="The sigmoid turns any score into a number between 0 and 1.",
        mistakes={OTHER_CLASS: 1 / (1 + exp(score)), ODDS: exp(score)},
    )
    work.step(
        "predict",
        any_of(_class_of(probability, HALF), _class_of(score, 0)),
        symbol=r"\hat{y}",
        prompt="The query's predicted class",
        why="The probability is above one half exactly where the score is positive.",
        options=["0", "1"],
    )
    if value == 0:
        work.warn("The query lies on the boundary, so either class is marked right.")
    _boundary_step(intercept, weights, work)
    if len(weights) <= 2:
        boundary_figures.figure_step(data.theta, data.query, work)


def _class_of(value: Expr, threshold: Like) -> Expr:
    return when(value > threshold, "1", when(value < threshold, "0", any_of("1", "0")))


def _boundary_step(intercept: Expr, weights: list[Expr], work: Work) -> None:
    names = feature_names(len(weights))

    def side(constant: Like, factors: list[Expr]) -> Expr:
        return total([constant, *(factor * variable(name) for factor, name in zip(factors, names, strict=True))])

    mistakes: dict[Mistake, Like] = {
        INTERCEPT_SIGN: equation(side(-intercept, weights), 0),
        HALF_SCORE: equation(side(intercept, weights), HALF),
    }
    if len(weights) == 2:
        mistakes[AXES_SWAPPED] = equation(side(intercept, weights[::-1]), 0)
    work.step(
        "boundary",
        equation(named(linear_tex(len(weights)), side(intercept, weights)), 0),
        symbol=r"\text{boundary}",
        prompt="The decision boundary, as an equation",
        why="The two classes are equally likely where the score is 0.",
        mistakes=mistakes,
        variables=names,
    )


def _exponentials(score: Fraction) -> Table:
    """Five sizes, with both signs, so that the table does not single out the score."""
    first = abs(score) - int(abs(score)) % 5
    sizes = [first + step for step in range(5)]
    rows = tuple(
        (name, *(f"${decimal_text(math.exp(sign * size), 4)}$" for size in sizes))
        for name, sign in (("$e^{t}$", 1), ("$e^{-t}$", -1))
    )
    return Table(("$t$", *map(maths, sizes)), rows, "c" + "r" * len(sizes))


def _introduce(data: Data, score: Fraction, work: Work) -> None:
    work.say(
        "A logistic regression classifier has been trained to tell class 1 from class 0.",
        f"Its score is $z = {linear_tex(len(data.query))}$, with ${THETA} = {value_tex(data.theta)}$. "
        rf"The query is $\mathbf{{q}} = {point_tex(data.query)}$.",
    )
    if data.lookup:
        work.say(
            "You need no calculator: use this table. The probability may be left as a quotient.", _exponentials(score)
        )
        work.has_lookup = True
    work.state(
        r"The probability of class 1 is the sigmoid of the score, $1 / (1 + e^{-z})$.",
        "The classifier predicts the more probable class.",
    )


FAMILY = Family("Logistic regression", Data, Fields, Options, draw, solve)
