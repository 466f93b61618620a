"""`svm-alphas` with a kernel: `w` is never written down, and every score is a sum over the support vectors."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from autograder.core.errors import InputError
from autograder.core.formula.build import given, named, result_of, total
from autograder.core.formula.tree import Expr
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Points
from autograder.core.problem.model import Mistake
from autograder.families.points import maths, plane, point_symbol
from autograder.families.svm.alphas_data import Data
from autograder.families.svm.contour import with_contours
from autograder.families.svm.dual_steps import bias_step, dual_step, prediction_steps, slack_steps, support_step
from autograder.families.svm.kernels import Kernel, Polynomial
from autograder.families.svm.margin import Conventions, W, margin_step, scatter
from autograder.families.svm.optimum import check_optimum
from autograder.solver.work import Work

NO_LABELS = Mistake("no-labels", "Each term is multiplied by its label, so negative points are subtracted.", True)
NO_ALPHAS = Mistake("no-alphas", "Weight each support vector by its alpha.", occasional=True)

SUM = r"\sum_i \alpha_i\, y^{{(i)}} K(\mathbf{{x}}^{{(i)}}, {})"
MOST_TABULATED = 8


def solve_through_kernel(data: Data, kernel: Kernel, conventions: Conventions, work: Work) -> None:
    points = [given(point, point_symbol(row)) for row, point in enumerate(data.x)]
    alpha, y, support = list(map(given, data.alpha)), list(map(given, data.y)), data.support

    @cache
    def gram(i: int, j: int) -> Expr:
        """A step of its own, so that a student may round it."""
        if i > j:
            return gram(j, i)
        pair = points[i], points[j]
        return work.aside(f"gram.{i + 1}.{j + 1}", kernel.of(*pair), mistakes=kernel.mistakes(*pair))

    def weighted(values: Sequence[Expr]) -> Expr:
        return total(alpha[row] * y[row] * value for row, value in zip(support, values, strict=True))

    products = [weighted([gram(row, other) for row in support]) for other in range(len(points))]
    optimum = check_optimum(data, list(map(work.value, products)), work, rounded=not isinstance(kernel, Polynomial))
    support_step(data, optimum, work)
    b = bias_step(data, products, SUM.format(r"\mathbf{x}^{(s)}"), optimum, work)

    double_sum = r"\sum_j \alpha_j\, y^{(j)} " + SUM.format(r"\mathbf{x}^{(j)}")
    square = work.aside(
        "square",
        named(double_sum, weighted([result_of(products[row]) for row in support])),
        symbol=rf"\|{W}\|^2",
        why=f"The kernel gives the length of ${W}$ without ${W}$ itself. Each inner sum is a score less the bias.",
    )
    if work.value(square) > 0:
        margin_step(square, conventions.margin, work, is_squared=True)
    elif isinstance(kernel, Polynomial) and kernel.c >= 0:
        raise InputError("data.alpha: these alphas give w = 0, so there is no boundary. Check them against the labels.")
    else:
        work.warn("With this kernel the squared length of w is not positive, so there is no margin to ask for.")
    hinge = None if data.C is None else slack_steps(data, [each + b for each in products], optimum, work)
    dual_step(data, square, hinge, optimum, work)

    if data.query is not None:
        every = [
            _query_step(kernel, point, given(data.query, r"\mathbf{q}"), row, work) for row, point in enumerate(points)
        ]
        values = [every[row] for row in support]
        mistakes = {
            NO_LABELS: total(alpha[row] * every[row] for row in support) + b,
            NO_ALPHAS: total(y[row] * every[row] for row in support) + b,
        }
        prediction_steps(named(SUM.format(r"\mathbf{q}"), weighted(values)), b, mistakes, work)

    if len(support) <= MOST_TABULATED:
        rows = tuple((str(i + 1), *(maths(work.value(gram(i, j))) for j in support)) for i in support)
        header = ("$K$", *(str(row + 1) for row in support))
        work.explain(Table(header, rows, "c" + "r" * len(support), "The kernel on each pair of support vectors."))
    if data.features == 2:
        rings = Points(tuple(plane(data.x[row]) for row in support), legend="support vector", style="ring")
        figure = scatter(data.x, data.y, data.query, "The points, with the curved boundary and margins.", [rings])
        terms = [(float(data.alpha[row] * data.y[row]), plane(data.x[row])) for row in support]
        work.explain(with_contours(figure, kernel, terms, float(work.value(b))))


def _query_step(kernel: Kernel, point: Expr, query: Expr, row: int, work: Work) -> Expr:
    symbol = rf"K({point_symbol(row)}, \mathbf{{q}})"
    mistakes = kernel.mistakes(point, query)
    return work.step(
        f"k.{row + 1}.query", kernel.of(point, query), symbol=symbol, prompt=f"${symbol}$", mistakes=mistakes
    )
