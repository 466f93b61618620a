"""The working that takes the support vectors' equations to the weight vector, as inline Markdown."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from autograder.core.formula.linear_system import Row, inner
from autograder.core.formula.polynomial import polynomial_tree
from autograder.core.formula.tex import formula_tex, value_tex
from autograder.core.formula.text import listing
from autograder.core.formula.tree import Expr

MOST_EQUATIONS_SHOWN = 5

Equation = Sequence[Fraction]  # the coefficients, then the right side


def sum_tex(coefficients: Row, names: Sequence[str]) -> str:
    terms = {tuple(int(each == name) for each in names): c for name, c in zip(names, coefficients, strict=True) if c}
    return formula_tex(Expr(polynomial_tree(terms, names)))  # type: ignore[arg-type]


def equations_text(equations: Sequence[Equation], names: Sequence[str]) -> str:
    return listing([f"${sum_tex(left, names)} = {value_tex(right)}$" for *left, right in equations])


def weight_names(features: int) -> list[str]:
    return [f"w{index + 1}" for index in range(features)] if features > 1 else ["w"]


def shortest_solution(equations: Sequence[Equation]) -> str:
    """Sentences that solve consistent equations for the shortest w."""
    kept, _ = _eliminated(equations)
    features = len(kept[0]) - 1
    if len(kept) == features:
        return _solved(kept, weight_names(features))
    names = [f"c{index + 1}" for index in range(len(kept))] if len(kept) > 1 else ["c"]
    rows = [tuple(each[:-1]) for each in kept]
    mix = " + ".join(rf"{sum_tex([1], [name])}\,{value_tex(row)}" for name, row in zip(names, rows, strict=True))
    in_mix = [[*(inner(row, other) for other in rows), each[-1]] for row, each in zip(rows, kept, strict=True)]
    return (
        rf"The shortest solution is built from the coefficients on the left: $\mathbf{{w}} = {mix}$. "
        f"Putting that in gives {equations_text(in_mix, names)}. {_solved(in_mix, names)}"
    )


def _eliminated(equations: Sequence[Equation]) -> tuple[list[Equation], dict[int, Equation]]:
    """The independent equations; and the same with the earlier ones' unknowns taken out, by their first unknown."""
    kept: list[Equation] = []
    reduced: dict[int, Equation] = {}
    for equation in equations:
        rest = equation
        for column, pivot in reduced.items():
            rest = [a - b * rest[column] / pivot[column] for a, b in zip(rest, pivot, strict=True)]
        if any(rest[:-1]):
            kept.append(equation)
            reduced[next(column for column, entry in enumerate(rest) if entry)] = rest
    return kept, reduced


def _solved(equations: Sequence[Equation], names: Sequence[str]) -> str:
    _, reduced = _eliminated(equations)
    values: dict[int, Fraction] = {}
    for column, row in reversed(reduced.items()):
        values[column] = (row[-1] - sum(row[each] * value for each, value in values.items())) / row[column]
    results = listing([f"${sum_tex([1], [names[column]])} = {value_tex(value)}$" for column, value in values.items()])
    if new := [row for row in reduced.values() if list(row) not in map(list, equations)]:
        return f"Elimination leaves {equations_text(new, names)}. Working back, {results}."
    return f"So {results}."
