"""Fill in a depth-2 tree for points in the plane: its thresholds, and its leaves' classes or means."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from autograder.core.errors import InputError
from autograder.core.formula.algorithms.thresholds import least
from autograder.core.formula.build import any_of, argmax, given, named, result_of, sqrt, total, when, worked
from autograder.core.formula.tex import value_tex
from autograder.core.formula.text import listing, literal
from autograder.core.formula.tree import Expr, Like, call
from autograder.core.formula.values import single
from autograder.core.problem.model import Mistake
from autograder.families.points import maths, point_tex
from autograder.families.trees.labels import ON_THE_POINT, SUM_NOT_MEAN, SWAPPED, any_gap, census, points_across
from autograder.families.trees.regions_data import LEAVES, Data, Options, draw
from autograder.families.trees.regions_figures import blank_figure, solved_figure
from autograder.solver.family import Family, Fields
from autograder.solver.work import Work

WRONG_AXIS = Mistake("wrong-axis", "That value belongs to the other test. Check which feature the root looks at.")
NOT_AVERAGED = Mistake(
    "not-averaged", "That is the sum of the squared errors. The MSE divides by the number of points."
)
ROOT = Mistake("root-mean-square", "That is the square root of the MSE. No root is taken here.", True)
ABSOLUTE = Mistake("absolute-error", "You averaged the sizes of the errors. Square each one first.", True)


def solve(data: Data, conventions: Fields, work: Work) -> None:
    _say(data, work)
    alpha, beta = _thresholds(data, work) if data.alpha is None or data.beta is None else (data.alpha, data.beta)

    def at_leaf(point: Sequence[Fraction], outcomes: Sequence[Like]) -> Expr:
        """The outcome for the leaf that the point reaches, under the student's own thresholds."""
        root, inner = given(point[data.first - 1]) <= alpha, given(point[data.inner - 1]) <= beta
        one, two, three = outcomes
        if data.branch == "left":
            return when(root, when(inner, one, two), three)
        return when(root, one, when(inner, two, three))

    reached = [work.value(at_leaf(point, LEAVES)) for point in data.x]
    if empty := sorted(set(LEAVES) - set(reached)):
        raise InputError(f"data: no point reaches leaf {empty[0]}. Move alpha or beta, or add a point.")
    members = {leaf: [at_leaf(point, [each == leaf for each in LEAVES]) for point in data.x] for leaf in LEAVES}
    leaves = _leaves(data, members, reached, work)
    if data.is_real:
        _mse([given(y) - at_leaf(point, leaves) for point, y in zip(data.x, data.targets(), strict=True)], work)
    if data.query:
        own = at_leaf(data.query, leaves)
        others = sorted(data.best_predictions(data.query) - {work.value(own)}) if data.alpha is None else []
        work.step(
            "predict",
            any_of(own, *others) if others else own,
            symbol=r"\hat y",
            prompt=f"The tree's prediction for the point ${point_tex(data.query)}$",
            why=f"The point reaches leaf {work.value(at_leaf(data.query, LEAVES))}."
            + " Other trees fit the points as well and predict otherwise, so their predictions are right too."
            * bool(others),
            **({} if data.is_real else {"options": sorted(set(data.classes()))}),  # type: ignore[arg-type]
        )
        if others and work.asks("predict"):
            work.warn(
                "Equally good trees predict differently at the query, so each of their predictions is marked right. "
                "For one answer, move the query out of the thresholds' gaps, or give alpha and beta."
            )
    predictions = [work.valid[f"leaf.{leaf}"][0] for leaf in LEAVES]
    work.explain(solved_figure(data, single(work.value(alpha)), single(work.value(beta)), predictions))


def _say(data: Data, work: Work) -> None:
    aim = (
        "its mean squared error (MSE) on these points is least"
        if data.is_real
        else "it misclassifies the fewest points"
    )
    labels = map(maths, data.targets()) if data.is_real else map(literal, data.classes())
    work.say(
        data.story or f"Each point below has two features and a {'real target' if data.is_real else 'class'} $y$.",
        f"Fill in the tree so that {aim}, and draw its regions on the plot. "
        "The leaves are numbered 1 to 3, from left to right.",
        blank_figure(data),
        points_across(["$x_1$", "$x_2$", "$y$"], [(*map(maths, at), y) for at, y in zip(data.x, labels, strict=True)]),
    )
    work.state("A point that lies on a threshold passes the test, and goes left. Every leaf gets a point.")


def _thresholds(data: Data, work: Work) -> tuple[Expr, Expr]:
    errors = data.root_errors()
    if not errors:
        raise InputError("data.x: no thresholds send a point to each of the three leaves. Add points that differ.")
    best = least(errors)
    if data.is_real:
        outcome = "the least squared error"
    else:
        outcome = {0: "no errors", 1: "one error, the fewest possible"}.get(int(errors[best[0]]), "the fewest errors")

    def best_beta(alpha: Like) -> Expr:
        roots = [given(value) for value in data.column(data.first)]
        deeper = [value <= alpha if data.branch == "left" else value > alpha for value in roots]
        return call("best_threshold", data.column(data.inner), data.labels(), deeper)

    inner = work.value(best_beta(best[0].low))
    slips = {ON_THE_POINT: best[0].high, WRONG_AXIS: inner.midpoint}
    alpha = work.step(
        "alpha",
        any_gap(best),
        symbol=r"\alpha",
        prompt=r"The threshold $\alpha$",
        why=f"A cut across $x_{data.first}$ in this gap sets one leaf apart, and lets the tree reach {outcome}.",
        mistakes={mistake: value for mistake, value in slips.items() if data.error_at(value) is not None},
        weight=2,
    )
    beta = work.step(
        "beta",
        best_beta(alpha),
        symbol=r"\beta",
        prompt=r"The threshold $\beta$",
        why=f"Only the points that go {data.branch} at the root meet this test. Among them, a cut across "
        f"$x_{data.inner}$ in this gap leaves {'the least squared error' if data.is_real else 'the fewest errors'}.",
        weight=2,
        tex=value_tex(inner),
    )
    if len(best) > 1 or len(work.valid["beta"]) > 1:
        work.warn("Thresholds in several gaps are equally good, so each of them is marked right.")
    return alpha, beta


def _where(data: Data, leaf: int) -> str:
    alpha, beta = (r"\alpha", r"\beta") if data.alpha is None else (value_tex(data.alpha), value_tex(data.beta))
    paths = (
        [(r"\le", r"\le"), (r"\le", ">"), (">",)] if data.branch == "left" else [(r"\le",), (">", r"\le"), (">", ">")]
    )
    tests = zip((data.first, data.inner), paths[leaf - 1], (alpha, beta), strict=False)
    return " and ".join(f"$x_{feature} {relation} {threshold}$" for feature, relation, threshold in tests)


def _leaves(data: Data, members: dict[int, list[Expr]], reached: list[int], work: Work) -> list[Expr]:
    labels = data.labels()
    sizes = {leaf: result_of(total(members[leaf])) for leaf in LEAVES}

    def summed(leaf: int) -> Expr:
        return result_of(total(member * y for member, y in zip(members[leaf], labels, strict=True)))

    def share(leaf: int, name: str) -> Expr:
        return result_of(total(each for each, y in zip(members[leaf], labels, strict=True) if y == name)) / sizes[leaf]

    def prediction(leaf: int) -> Expr:
        if data.is_real:
            return named(rf"\frac{{1}}{{|R_{leaf}|}} \sum_{{i \in R_{leaf}}} y_i", summed(leaf) / sizes[leaf])
        return named(r"\operatorname{argmax}_c p_c", argmax({name: share(leaf, name) for name in sorted(set(labels))}))

    sibling = {1: 2, 2: 1} if data.branch == "left" else {2: 3, 3: 2}
    steps = []
    for leaf in LEAVES:
        held = [label for label, each in zip(labels, reached, strict=True) if each == leaf]
        mistakes = {SWAPPED: prediction(sibling[leaf])} if leaf in sibling else {}
        if data.is_real:
            mistakes[SUM_NOT_MEAN] = summed(leaf)
            why = f"The region $R_{leaf}$ holds {listing(list(map(maths, held)))}. Their mean has the least error."
        else:
            why = f"The region holds {census(held)}. The class with the largest share $p_c$ makes the fewest errors."
        steps.append(
            work.step(
                f"leaf.{leaf}",
                prediction(leaf),
                symbol=rf"\hat y_{leaf}",
                prompt=f"The {'value' if data.is_real else 'class'} at leaf {leaf}, where {_where(data, leaf)}",
                why=why,
                mistakes=mistakes,
                **({} if data.is_real else {"options": sorted(set(labels))}),  # type: ignore[arg-type]
            )
        )
        if len(tied := work.valid[f"leaf.{leaf}"]) > 1:
            work.warn(f"{listing(tied)} tie at leaf {leaf}, so each of them is marked right.")
    return steps


def _mse(errors: list[Expr], work: Work) -> None:
    squares = total(worked(error**2) for error in errors)
    mse = call("div", 1, len(errors)) * squares
    work.step(
        "mse",
        named(r"\frac{1}{N} \sum_i (y_i - \hat y_i)^2", mse),
        symbol=r"\mathrm{MSE}",
        prompt="The tree's mean squared error on these points",
        why="Each point is compared with the value at its own leaf.",
        mistakes={NOT_AVERAGED: squares, ROOT: sqrt(mse), ABSOLUTE: total(map(abs, errors)) / len(errors)},
        weight=2,
    )


def fit(data: Data, options: Options, work: Work) -> None:
    predictions = {work.valid[f"leaf.{leaf}"][0] for leaf in LEAVES}
    work.prefer(len(predictions) == len(LEAVES), "a different prediction at each leaf")


FAMILY = Family("A tree's regions", Data, Fields, Options, draw, solve, fit=fit)
