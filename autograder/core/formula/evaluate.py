"""Evaluate a tree."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache

from autograder.core.formula.arithmetic import FAST, TOO_LARGE, Arithmetic
from autograder.core.formula.operations import OPERATIONS
from autograder.core.formula.tree import Symbolic, Tree
from autograder.core.formula.values import Undefined, Value, shortened

NOTHING: Mapping[str, Value] = {}
_fraction = lru_cache(maxsize=4096)(Fraction)


def evaluate(
    tree: Tree,
    steps: Mapping[str, Value] = NOTHING,
    variables: Mapping[str, Value] = NOTHING,
    maths: Arithmetic = FAST,
) -> Value:
    """Compute a tree's value, given the values of earlier steps. A variable with no value stays free.

    Raises `Undefined` where there is no value.
    """

    if maths is FAST:  # most keys are one number
        if type(tree) is float:
            return tree
        if type(tree) is int:
            return _fraction(tree)
        if type(tree) is list and tree[0] == "num":
            return _fraction(tree[1])

    def value(node: Tree) -> Value:
        if type(node) is not list:
            return node if type(node) is str else maths.number(node if type(node) is float else _fraction(node))
        name = node[0]
        if name == "num":
            return maths.number(_fraction(node[1]))
        if name == "ref":
            return shortened(steps[node[1]])
        if name == "var":
            return variables[node[1]] if node[1] in variables else maths.variable(node[1])
        if name == "at":
            inner, point = value(node[1]), dict(zip(value(node[2]), value(node[3]), strict=True))
            return evaluate(inner.tree, steps, point) if isinstance(inner, Symbolic) else maths.substitute(inner, point)
        operation = OPERATIONS[name]
        if operation.lazy:
            return operation.compute(maths, value, *node[1:])
        return operation.compute(maths, *map(value, node[1:]))

    try:
        return value(tree)
    except OverflowError:
        raise Undefined(TOO_LARGE) from None
    except ZeroDivisionError:
        raise Undefined("it divides by zero") from None
