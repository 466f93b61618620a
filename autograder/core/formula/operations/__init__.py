"""The operations of a formula. Each is one record: what it computes, how it is printed and who may type it.

Issued sheets name operations, so one is never renamed or given a new meaning.
"""

from autograder.core.formula.operations import (  # noqa: F401 - importing each defines its operations
    arrays,
    closed,
    conditions,
    eigen,
    grouping,
    numbers,
    selecting,
    sets,
    structure,
)
from autograder.core.formula.operations.record import OPERATIONS
from autograder.core.formula.tree import Tree, walk

__all__ = ["CALCULATIONS", "OPERATIONS", "effort"]

CALCULATIONS = frozenset(name for name, operation in OPERATIONS.items() if operation.is_work)


def effort(tree: Tree) -> int:
    """Count the calculations that a formula takes by hand."""
    return sum(node[0] in CALCULATIONS for node in walk(tree))
