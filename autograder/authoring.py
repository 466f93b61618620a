"""Everything that a new family is written with. docs/new-family.md is the tutorial and the reference."""

from autograder.core.errors import InputError
from autograder.core.formula.build import (
    any_of,
    argmax,
    argmin,
    dot,
    equation,
    exp,
    given,
    largest,
    log,
    mean,
    norm,
    smallest,
    sqrt,
    total,
    variable,
    vector,
    when,
)
from autograder.core.formula.text import literal
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Figure, Line, Plot, Points
from autograder.core.problem.model import Mistake
from autograder.solver.dice import Dice
from autograder.solver.family import Exact, Family, Fields, Lesson, Redraw, Word
from autograder.solver.work import Work

__all__ = [
    "Dice",
    "Exact",
    "Family",
    "Fields",
    "Figure",
    "InputError",
    "Lesson",
    "Line",
    "Mistake",
    "Plot",
    "Points",
    "Redraw",
    "Table",
    "Word",
    "Work",
    "any_of",
    "argmax",
    "argmin",
    "dot",
    "equation",
    "exp",
    "given",
    "largest",
    "literal",
    "log",
    "mean",
    "norm",
    "smallest",
    "sqrt",
    "total",
    "variable",
    "vector",
    "when",
]
