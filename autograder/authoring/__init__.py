"""Everything that a family is written with. docs/new-family.md is the tutorial, and docs/authoring.md the reference."""

from autograder.authoring import algorithms, drawings, linalg, plots, spelling, tex
from autograder.authoring.fields import Dataset, Id, Label, Rows, Sign, Text, Vector, bank_data, check_distinct
from autograder.authoring.fields import as_list
from autograder.authoring.formulas import as_typed, earlier, parse
from autograder.authoring.wording import feature_names, maths, point_numbers, points_table, scoring, signed_column
from autograder.core.errors import AuthorError, InputError
from autograder.core.formula.build import E, any_of, argmax, argmax_rows, argmin, argmin_rows, ascending, at, ceil
from autograder.core.formula.build import descending, dot, eigenvalues, eigenvector, equation, exp, floor, gap, given
from autograder.core.formula.build import has, intersection, is_subset, item, largest, log, mean, named, norm, outer
from autograder.core.formula.build import pick, ratio, relu, renamed, result_of, set_of, sigmoid, sign, size_of
from autograder.core.formula.build import smallest, softmax, sqrt, subsets, such_that, tanh, total, transpose, union
from autograder.core.formula.build import numerically, variable, vector, when, without, worked
from autograder.core.formula.build import product as product_of
from autograder.core.formula.text import listing, literal
from autograder.core.formula.tree import Expr, Like, constant
from autograder.core.formula.values import Gap, Number, Undefined, decimal_text, number_text
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Circle, Diagram, Edge, Figure, Line, Mark, Node, Plot, Point, Points, Region
from autograder.core.problem.figure import Path as Polyline
from autograder.core.problem.figure import Vertex
from autograder.core.problem.model import Cell, Hint, Mistake, Roles
from autograder.solver.dice import Dice
from autograder.solver.family import Exact, Family, Fields, Lesson, Redraw, Template, Topic, Word
from autograder.solver.reuse import Reuse
from autograder.solver.settings import NotNegative, Positive
from autograder.solver.work import Work

# Each name is promised for ever. None may hide a common one, such as `Path` or `product`, from `import *`.
__all__ = [
    "AuthorError", "Cell", "Circle", "Dataset", "Diagram", "Dice", "E", "Edge", "Exact", "Expr", "Family", "Fields",
    "Figure", "Gap", "Hint", "Id", "InputError", "Label", "Lesson", "Like", "Line", "Mark", "Mistake", "Node",
    "NotNegative", "Number", "Plot", "Point", "Points", "Polyline", "Positive", "Redraw", "Region", "Reuse", "Roles",
    "Rows", "Sign", "Table", "Template", "Text", "Topic", "Undefined", "Vector", "Vertex", "Word", "Work", "algorithms",
    "any_of", "argmax", "argmax_rows", "argmin", "argmin_rows", "as_list", "as_typed", "ascending", "at", "bank_data",
    "ceil", "check_distinct", "constant", "decimal_text", "descending", "dot", "drawings", "earlier", "eigenvalues",
    "eigenvector", "equation", "exp", "feature_names", "floor", "gap", "given", "has", "intersection", "is_subset",
    "item", "largest", "linalg", "listing", "literal", "log", "maths", "mean", "named", "norm", "number_text",
    "numerically", "outer", "parse", "pick", "plots", "point_numbers", "points_table", "product_of", "ratio", "relu",
    "renamed", "result_of", "scoring", "set_of", "sigmoid", "sign", "signed_column", "size_of", "smallest", "softmax",
    "spelling", "sqrt", "subsets", "such_that", "tanh", "tex", "total", "transpose", "union", "variable", "vector",
    "when", "without", "worked",
]  # fmt: skip
