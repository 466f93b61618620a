"""The answer kinds, by the name that a step gives."""

from autograder.grading.kinds.arrays import MatrixKind, VectorKind
from autograder.grading.kinds.base import Kind
from autograder.grading.kinds.choices import ChoiceKind
from autograder.grading.kinds.expressions import ExpressionKind
from autograder.grading.kinds.lines import LineKind
from autograder.grading.kinds.numbers import CountKind, NumberKind
from autograder.grading.kinds.sets import SetKind

KINDS: dict[str, Kind] = {
    "number": NumberKind(),
    "count": CountKind(),
    "vector": VectorKind(),
    "matrix": MatrixKind(),
    "set": SetKind(),
    "choice": ChoiceKind(),
    "line": LineKind(),
    "expression": ExpressionKind(),
}
