"""Evaluate a tree."""

from __future__ import annotations

from collections.abc import Mapping

from autograder.core.formula.arithmetic import FAST, TOO_LARGE, Arithmetic
from autograder.core.formula.operations import OPERATIONS
from autograder.core.formula.tree import Symbolic, Tree
from autograder.core.formula.values import Undefined, Value, fraction, shortened

NOTHING: Mapping[str, Value] = {}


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
            return fraction(tree)
        if type(tree) is list and tree[0] == "num":
            return fraction(tree[1])
    try:
        return _Evaluation(steps, variables, maths).value(tree)
    except OverflowError:
        raise Undefined(TOO_LARGE) from None
    except ZeroDivisionError:
        raise Undefined("it divides by zero") from None


class _Evaluation:
    __slots__ = ("maths", "shortened", "steps", "variables")

    def __init__(self, steps: Mapping[str, Value], variables: Mapping[str, Value], maths: Arithmetic) -> None:
        self.steps, self.variables, self.maths = steps, variables, maths
        self.shortened: dict[str, Value] = {}  # a formula may take each entry of one long vector in turn

    def value(self, node: Tree) -> Value:
        maths = self.maths
        if type(node) is not list:
            if type(node) is str:
                return node
            number = node if type(node) is float else fraction(node)
            return number if maths is FAST else maths.number(number)
        name = node[0]
        if name == "given" or name == "as":
            return self.value(node[2])
        if name == "ref":
            if node[1] not in self.shortened:
                self.shortened[node[1]] = shortened(self.steps[node[1]])
            return self.shortened[node[1]]
        if name == "num":
            return maths.number(fraction(node[1]))
        if name == "var":
            return self.variables[node[1]] if node[1] in self.variables else maths.variable(node[1])
        if name == "at":
            inner, point = self.value(node[1]), dict(zip(self.value(node[2]), self.value(node[3]), strict=True))
            is_tree = isinstance(inner, Symbolic)
            return evaluate(inner.tree, self.steps, point) if is_tree else maths.substitute(inner, point)
        operation = OPERATIONS[name]
        if operation.lazy:
            return operation.compute(maths, self.value, *node[1:])
        if len(node) == 3:  # the usual case, in which a plain call is quicker
            return operation.compute(maths, self.value(node[1]), self.value(node[2]))
        return operation.compute(maths, *map(self.value, node[1:]))
