"""Formulas that come from a step's name or from text, and back to text."""

from collections.abc import Mapping

from autograder.core.formula.build import substitute
from autograder.core.formula.plain import plain
from autograder.core.formula.reader import Unreadable, read_condition, read_formula
from autograder.core.formula.tree import Expr, Like, tree_of


def earlier(name: str) -> Expr:
    """The reference that `work.step` returned for the step of this name."""
    return Expr(["ref", name])


def parse(text: str, values: Mapping[str, Like], condition: bool = False) -> Expr:
    """Read a typed formula or condition, with `values` in place of its variables. Raises `ValueError`.

    >>> as_typed(parse("2*x + 1", {"x": 5}))
    '2*5 + 1'
    """
    try:
        return substitute((read_condition if condition else read_formula)(text, variables=list(values)), values)
    except Unreadable as reason:
        raise ValueError(str(reason)) from None


def as_typed(formula: Like) -> str:
    """A formula as plain text, for a message."""
    return plain(tree_of(formula))
