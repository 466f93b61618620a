"""The answer kinds, by the name that a step gives."""

from autograder.core.kinds.arrays import MatrixKind, VectorKind
from autograder.core.kinds.base import Kind
from autograder.core.kinds.choices import ChoiceKind
from autograder.core.kinds.expressions import ExpressionKind
from autograder.core.kinds.feature_maps import FeatureMapKind
from autograder.core.kinds.lettered import MatchingKind, OrderKind, SelectionKind
from autograder.core.kinds.lines import LineKind
from autograder.core.kinds.multipliers import MultipliersKind, SupportKind
from autograder.core.kinds.numbers import CountKind, NumberKind
from autograder.core.kinds.sets import SetKind
from autograder.core.kinds.trees import TreeKind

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
