"""The nine operations that serve one family each. The list is closed: a new family uses the general ones."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autograder.core.formula.algorithms import id3, neighbours, perceptron, thresholds
from autograder.core.formula.linear_system import inverse_times
from autograder.core.formula.notation import PRODUCT, Printed
from autograder.core.formula.operations.record import Operation, define
from autograder.core.formula.tree import Tree

if TYPE_CHECKING:
    from autograder.core.formula.tex import Printer


def _average_tex(printer: Printer, *arguments: Tree) -> Printed:
    return printer.printed(neighbours.average_written_out(*map(printer.evaluated, arguments)))


def _inverse_times_tex(printer: Printer, matrix: Tree, vector: Tree) -> Printed:
    column = ["vec", *(["vec", entry] for entry in printer.entries(vector))]
    return f"{printer.tex(matrix)}^{{-1}} {printer.tex(column)}", PRODUCT


define("perceptron", Operation(perceptron.perceptron))
define("nearest", Operation(neighbours.nearest))
define("vote", Operation(neighbours.vote))
define("average", Operation(neighbours.average, _average_tex))
define("overlap", Operation(neighbours.overlap))
define("inverse_times", Operation(inverse_times, _inverse_times_tex))
define("id3", Operation(id3.id3))
define("classify", Operation(id3.classify))
define("best_threshold", Operation(thresholds.best_threshold))
