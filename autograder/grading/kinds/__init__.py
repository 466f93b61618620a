"""The answer kinds, by the name that a step gives."""

from autograder.grading.kinds.arrays import MatrixKind, VectorKind
from autograder.grading.kinds.base import Kind
from autograder.grading.kinds.choices import ChoiceKind
from autograder.grading.kinds.expressions import ExpressionKind
from autograder.grading.kinds.feature_maps import FeatureMapKind
from autograder.grading.kinds.lettered import MatchingKind, OrderKind, SelectionKind
from autograder.grading.kinds.lines import LineKind
from autograder.grading.kinds.multipliers import MultipliersKind, SupportKind
from autograder.grading.kinds.numbers import CountKind, NumberKind
from autograder.grading.kinds.sets import SetKind
from autograder.grading.kinds.trees import TreeKind

KINDS: dict[str, Kind] = {
    "number": NumberKind(),
    "count": CountKind(),
    "vector": VectorKind(),
    "matrix": MatrixKind(),
    "set": SetKind(),
    "choice": ChoiceKind(),
    "tree": TreeKind(),
    "line": LineKind(),
    "expression": ExpressionKind(),
    "feature-map": FeatureMapKind(),
    "multipliers": MultipliersKind(),
    "support": SupportKind(),
    "selection": SelectionKind(),
    "matching": MatchingKind(),
    "order": OrderKind(),
}
